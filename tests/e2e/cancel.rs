use moratus_tests::client::{eventually, outcomes, path, text, texts};
use moratus_tests::model::{Asked, Trouble, call, fail, say};
use moratus_tests::world::setup;
use serde_json::json;

#[tokio::test]
async fn cancel_hangs_up_on_the_model_and_keeps_what_it_said() {
    let world = setup()
        .start(|asked| {
            if asked.number == 0 {
                say("So far").hang()
            } else {
                say("Again.")
            }
        })
        .await;
    let started = world.start(json!({"input": "Hi"})).await;
    world.until(&started, |run| texts(run) == ["So far"]).await;

    let run = world
        .post(&path(&started, "/cancel"), json!({}))
        .await
        .expect(200);
    assert_eq!(
        (text(&run["status"]), texts(&run)),
        ("cancelled", vec!["So far"])
    );
    eventually("the model's stream closes", async || {
        world.model.open_streams() == 0
    })
    .await;
    assert_eq!(
        world
            .post(&path(&run, "/cancel"), json!({}))
            .await
            .expect(200),
        run
    );
    assert_eq!(world.finished(&run).await, run);
    assert_eq!(world.get("/v1/me").await.json["usage"]["output_tokens"], 2);

    world
        .run(json!({"input": "Go on.", "conversation_id": run["conversation_id"]}))
        .await;
    assert_eq!(world.model.requests()[1].messages()[2]["content"], "So far");
}

#[tokio::test]
async fn cancel_closes_open_calls_and_the_chat_goes_on() {
    let world = setup()
        .start(|asked| match asked.question() {
            "Go on." => say("Fine."),
            url => call("read_webpage", json!({"urls": [url]}))
                .call("web_search", json!({"query": "a"})),
        })
        .await;
    let started = world.start(json!({"input": world.web.url("/hang")})).await;
    world
        .until(&started, |run| outcomes(run) == ["running", "done"])
        .await;

    let run = world
        .post(&path(&started, "/cancel"), json!({}))
        .await
        .expect(200);
    assert_eq!(
        (outcomes(&run), text(&run["items"][0]["state"])),
        (vec!["cancelled", "done"], "cancelled")
    );
    world.finished(&run).await;
    let next = world
        .run(json!({"input": "Go on.", "conversation_id": run["conversation_id"]}))
        .await;
    assert_eq!(texts(&next), ["Fine."]);
    assert_eq!(
        world.model.requests()[1].results()[0]["error"]["code"],
        "cancelled"
    );
}

#[tokio::test]
async fn the_model_is_told_that_an_unanswered_question_was_stopped_or_failed() {
    let script = |asked: &Asked| match asked.question() {
        "Send it" => say("").hang(),
        "Break" => fail(Trouble::Key),
        _ => say("Fine."),
    };
    let world = setup().start(script).await;
    let stopped = world.start(json!({"input": "Send it"})).await;
    world.post(&path(&stopped, "/cancel"), json!({})).await;
    world.go_on(&stopped, json!({"input": "Break"})).await;
    world.go_on(&stopped, json!({"input": "Hello"})).await;
    let sent = world.model.requests().pop().unwrap().sent.text;
    let places = ["Send it", "user stopped", "Break", "above failed", "Hello"];
    assert!(places.map(|words| sent.find(words).unwrap()).is_sorted());
}
