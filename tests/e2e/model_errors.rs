//! A model that fails.

use moratus_tests::client::texts;
use moratus_tests::model::{refuse, say};
use moratus_tests::world::setup;
use serde_json::json;

#[tokio::test]
async fn a_step_that_breaks_off_is_discarded_and_redone() {
    let world = setup()
        .start(|asked| match asked.number {
            0 => say("Half a ")
                .pause(1500)
                .call("web_search", json!({"query": "a"}))
                .break_off(),
            1 => refuse(503, json!("busy")),
            _ => say("A whole answer."),
        })
        .await;
    let run = world.run(json!({"input": "Hi"})).await;
    assert_eq!(texts(&run), ["A whole answer."]);
    let events = world.events(&run).await;
    let discarded = events
        .iter()
        .find(|event| event["type"] == "text_discarded")
        .unwrap();
    assert_eq!(discarded["message_id"], events[1]["message_id"]);
    assert_ne!(discarded["message_id"], run["items"][0]["message_id"]);
    assert_eq!(world.model.requests()[2].roles(), ["system", "user"]);
    assert_eq!(world.web.requests(""), [""; 0]);
}

#[tokio::test]
async fn a_model_that_keeps_failing_ends_in_a_visible_error() {
    let world = setup().start(|_| refuse(500, json!("down"))).await;
    let run = world.run(json!({"input": "Hi"})).await;
    assert_eq!(run["error"]["code"], "model_unavailable");
    assert_eq!(world.model.requests().len(), 5);
    let delays = world
        .aws
        .take()
        .into_iter()
        .filter(|call| call.function == "turn" && call.operation == "SendMessage");
    let delays: Vec<_> = delays
        .map(|call| call.body["DelaySeconds"].as_u64().unwrap())
        .collect();
    assert!(delays.is_sorted() && delays.last() > Some(&4), "{delays:?}");
}

#[tokio::test]
async fn text_may_come_as_parts_or_as_a_refusal() {
    let parts = json!({"content": [{"type": "thinking"}, {"type": "text", "text": "No, "}]});
    let world = setup()
        .start(move |_| {
            say("")
                .delta(parts.clone())
                .delta(json!({"refusal": "sorry."}))
        })
        .await;
    assert_eq!(
        texts(&world.run(json!({"input": "Hi"})).await),
        ["No, sorry."]
    );
}

#[tokio::test]
async fn with_no_model_a_run_names_the_setting() {
    let world = setup()
        .set("MORATUS_MODEL", "")
        .start_without_script()
        .await;
    assert_eq!(
        world.run(json!({"input": "Hi"})).await["error"]["code"],
        "model_not_configured"
    );
}
