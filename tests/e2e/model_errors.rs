//! A model that fails.

use moratus_tests::client::{outcomes, text, texts};
use moratus_tests::model::{Asked, Say, call, refuse, say};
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

fn pieces(pieces: &[&str]) -> Say {
    let delta = |say: Say, piece| say.delta(json!({"content": piece})).pause(200);
    pieces.iter().fold(say(""), delta)
}

#[tokio::test]
async fn a_reply_that_is_cut_filtered_or_malformed_is_never_the_answer() {
    let script = |asked: &Asked| match (asked.question(), asked.number) {
        (_, 1..) => say("It is 412."),
        ("as text", _) => pieces(&["I will look.\n<func", "tion=web_search>\n</function>"]),
        ("tool_use_failed", _) => refuse(400, json!({"code": "tool_use_failed"})),
        (reason, _) => pieces(&["It is 4"]).finish(reason.to_owned().leak()),
    };
    let cases = [
        ("function_call_filter: MALFORMED_FUNCTION_CALL", None),
        ("insufficient_system_resource", None),
        ("a reason of tomorrow", None),
        ("as text", None),
        ("tool_use_failed", None),
        ("content_filter: RECITATION", Some("content_filtered")),
        ("SAFETY", Some("content_filtered")),
    ];
    let runs = cases.map(async |(case, error)| {
        let world = setup().start(script).await;
        let run = world.run(json!({"input": case})).await;
        let answer = Vec::from_iter(error.is_none().then_some("It is 412."));
        assert_eq!(
            (run["error"]["code"].as_str(), texts(&run)),
            (error, answer),
            "{case}"
        );
        assert!(
            !json!(world.events(&run).await)
                .to_string()
                .contains("<func")
        );
    });
    futures::future::join_all(runs).await;
}

#[tokio::test]
async fn reasoning_in_the_text_does_not_reach_the_user() {
    let script = |asked: &Asked| match asked.question() {
        "tags" => pieces(&["<th", "ink>\nMaybe 300?\n</thi", "nk>\n\n", "412."]),
        _ => pieces(&["Maybe 300?\n", "</think>", "\n\n412."]),
    };
    let world = setup().start(script).await;
    // The first reply with no opening tag can only be taken back. The next is held.
    for (input, is_hidden) in [("tags", true), ("unopened", false), ("unopened", true)] {
        let run = world.run(json!({"input": input})).await;
        assert_eq!(texts(&run), ["412."]);
        let events = json!(world.events(&run).await).to_string();
        assert!(!is_hidden || !events.contains("Maybe"), "{events}");
    }
}

#[tokio::test]
async fn a_server_that_gives_no_finish_reason_has_finished_once_it_counts_and_says_done() {
    let world = setup().start(|_| say("In May.").finish("")).await;
    let run = world.run(json!({"input": "When?"})).await;
    assert_eq!(
        (text(&run["stop_reason"]), texts(&run)),
        ("answered", vec!["In May."])
    );
}

#[tokio::test]
async fn silence_after_a_result_is_asked_about_once_and_does_not_fail_the_run() {
    let script = |asked: &Asked| match asked.results().last() {
        _ if asked.step() == 0 => call("web_search", json!({"query": "1"})),
        Some(last) if asked.question() == "Shy" && last["server_note"].is_string() => say("Here."),
        _ => say(""),
    };
    let world = setup().start(script).await;
    for (input, answer) in [("Shy", vec!["Here."]), ("Mute", vec![])] {
        let run = world.run(json!({"input": input})).await;
        assert_eq!(
            (text(&run["status"]), outcomes(&run)),
            ("completed", vec!["done"])
        );
        assert_eq!(texts(&run), answer);
    }
    assert_eq!(world.model.requests().len(), 6);
}
