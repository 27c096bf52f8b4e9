use axum::Router;
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use moratus_tests::client::each;
use moratus_tests::world::setup;
use serde_json::json;

use super::read;

#[tokio::test]
async fn a_refresh_is_followed_unless_the_page_only_reloads() {
    let page = |content: &str, text: &str| {
        get(Html(format!(
            "<meta http-equiv=refresh content='{content}'><p>{text}"
        )))
    };
    let web = Router::new()
        .route("/site/", page("0; url=tr/home", ""))
        .route("/site/tr/home", page("300", "Open until six."));
    let world = setup().web(web).start_without_script().await;
    let page = &read(&world, &["/site/"]).await[0];
    assert_eq!(
        json!([page["url"], page["final_url"], page["text"]]),
        json!([
            world.web.url("/site/"),
            world.web.url("/site/tr/home"),
            "Open until six."
        ])
    );
    assert_eq!(world.web.requests("/site/tr/home").len(), 1);
}

#[tokio::test]
async fn a_cookie_lives_for_the_read_of_one_url() {
    let door = async |headers: HeaderMap| match headers.get("cookie").map(|it| it.to_str().unwrap())
    {
        None => ([("set-cookie", "a=1; Path=/")], Redirect::to("/door")).into_response(),
        Some("a=1") => (
            [("set-cookie", "b=2")],
            Html("<meta http-equiv=refresh content=0>"),
        )
            .into_response(),
        Some(cookies) => format!("Got {cookies}").into_response(),
    };
    let other = async |headers: HeaderMap| format!("Got {:?}", headers.get("cookie"));
    let web = Router::new()
        .route("/door", get(door))
        .route("/other", get(other));
    let world = setup().web(web).start_without_script().await;
    for _ in 0..2 {
        let pages = read(&world, &["/door", "/other"]).await;
        assert_eq!(each(&pages, "text"), json!(["Got a=1; b=2", "Got None"]));
    }
    assert_eq!(world.web.requests("/door").len(), 6);
}
