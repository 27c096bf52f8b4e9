//! An app that is changed, while a run is under way too.

use moratus_tests::client::outcomes;
use moratus_tests::model::{Asked, call, say};

use super::*;

#[tokio::test]
async fn what_a_put_leaves_out_is_kept_and_a_key_in_the_address_is_encrypted() {
    let (world, app) = connected().await;
    let url = format!("{}?key=a-key-in-the-address", app.url());
    for (body, approval) in [
        (json!({"approval": "always"}), "always"),
        (json!({"token": TOKEN}), "always"),
        (json!({"url": app.url()}), "always"),
        (json!({"url": url, "token": TOKEN}), "writes"),
    ] {
        assert_eq!(
            put(&world, "mail", body).await.expect(200)["approval"],
            approval
        );
    }
    let view = &listed(&world).await[0];
    assert_eq!([&view["url"], &view["status"]], [&url, "connected"]);
    assert!(!world.table().await.concat().contains("a-key-in"));
}

#[tokio::test]
async fn a_stricter_rule_holds_for_a_run_that_is_under_way() {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    // The first step is tried again until the rule has changed.
    let is_changed = std::sync::Arc::new(std::sync::OnceLock::new());
    let changed = is_changed.clone();
    let script = move |asked: &Asked| match (changed.get(), asked.step()) {
        (None, _) => moratus_tests::model::refuse(503, json!("soon")),
        (_, 0) => call("mail__send", json!({"to": "team@example.com"})),
        _ => say("Sent."),
    };
    let world = allowing(&app)
        .set("MORATUS_WAIT_SECONDS", "")
        .start(script)
        .await;
    let loose = json!({"url": app.url(), "token": TOKEN, "approval": "never"});
    put(&world, "mail", loose).await.expect(200);
    let run = world.start(json!({"input": "Send it"})).await;
    put(&world, "mail", json!({"approval": "writes"}))
        .await
        .expect(200);
    is_changed.set(()).unwrap();
    let run = world.until(&run, |run| run["status"] == "waiting").await;
    assert_eq!(
        (app.acted().len(), &run["items"][0]["arguments"]["to"]),
        (0, &json!("team@example.com"))
    );
    answer(&world, &run, json!({"approve": true}))
        .await
        .expect(200);
    assert_eq!(
        (outcomes(&world.finished(&run).await), app.acted().len()),
        (vec!["done"], 1)
    );
}

#[tokio::test]
async fn a_call_that_waited_while_the_token_changed_is_denied() {
    let app = MockApp::start(Revision::Stateless, Access::Open).await;
    let world = connect(allowing(&app), &app).await;
    for (token, outcome) in [(TOKEN, "done"), ("another-account", "denied")] {
        let run = waiting(&world, mail()).await;
        put(&world, "mail", json!({"token": token}))
            .await
            .expect(200);
        answer(&world, &run, json!({"approve": true})).await;
        assert_eq!(outcomes(&world.finished(&run).await), [outcome]);
    }
    assert_eq!(app.acted().len(), 1);
}

#[tokio::test]
async fn an_app_s_instructions_reach_the_model_once_as_its_own_words() {
    for revision in [Revision::Stateless, Revision::Handshake] {
        let app = MockApp::start(revision, Access::Token).await;
        let world = connect(allowing(&app), &app).await;
        world.run(using("mail__read", json!({}))).await;
        let system = world.model.requests()[0].messages()[0].to_string();
        assert_eq!(
            system.matches("Read before you send").count(),
            1,
            "{revision:?}"
        );
        assert!(system.contains("app mail says"));
    }
}

#[tokio::test]
async fn a_stream_ends_when_its_run_sleeps() {
    let (world, _app) = connected().await;
    let run = waiting(&world, mail()).await;
    let stream = world.request(Method::GET, &path(&run, "/stream")).send();
    let sent = stream.await.unwrap().text().await.unwrap();
    assert!(
        sent.contains(r#""state":"waiting""#) && sent.ends_with("retry: 10000\n\n"),
        "{sent}"
    );
}
