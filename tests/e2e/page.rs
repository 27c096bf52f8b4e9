//! How the chat page is served. What it does in a browser is in `tests/checks/page`.

use moratus_tests::world::setup;

#[tokio::test]
async fn every_file_of_the_page_is_served_without_a_key_under_a_strict_policy() {
    let world = setup().start_without_script().await;
    let get = async |path: &str| {
        let request = world.http.get(format!("{}/{path}", world.base));
        request.send().await.unwrap()
    };
    let index = get("").await;
    let policy = index.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';"));
    assert!(!policy.contains("unsafe") && !policy.contains('*'));
    let html = index.text().await.unwrap();
    let assets = Vec::from_iter(html.split('"').filter(|at| at.starts_with("page/")));
    assert_eq!(assets.len(), 1);
    for asset in &assets {
        let reply = get(asset).await.error_for_status().unwrap();
        let cache = reply.headers()["cache-control"].to_str().unwrap();
        assert!(cache.contains("immutable"));
        let text = reply.text().await.unwrap();
        assert!(!text.contains("\nimport ") && !text.contains("\nexport "));
    }
    let outside = assets[0].replace("app.js", "..%2FCargo.toml");
    for path in ["page/older/app.js", &outside] {
        assert_eq!(get(path).await.status(), 404);
    }
}
