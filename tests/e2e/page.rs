//! How the chat page is served. What it does in a browser is in `tests/checks/page`.

use std::fs;
use std::path::Path;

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
    let assets = html.split('"').find_map(|at| at.strip_suffix("/icon.svg"));
    let assets = assets.unwrap();

    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../functions/api/page");
    for folder in ["css", "js", "js/dialect", "vendor"] {
        for entry in fs::read_dir(page.join(folder)).unwrap() {
            let name = format!("{folder}/{}", entry.unwrap().file_name().display());
            if name.ends_with(".d.ts") || name == "js/dialect" {
                continue;
            }
            let reply = get(&format!("{assets}/{name}")).await;
            assert_eq!(reply.status(), 200, "{name}");
            let cache = reply.headers()["cache-control"].to_str().unwrap();
            assert!(cache.contains("immutable"));
            let source = fs::read_to_string(page.join(&name)).unwrap();
            assert_eq!(reply.text().await.unwrap(), source);
        }
    }
    for path in ["page/older/js/app.js", &format!("{assets}/..%2FCargo.toml")] {
        assert_eq!(get(path).await.status(), 404);
    }
}
