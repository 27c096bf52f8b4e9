//! The gate, and calls as real models send them.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use moratus_tests::client::{each, outcomes, path, text};
use moratus_tests::model::{Say, call, say};
use moratus_tests::world::{World, setup};
use serde_json::{Value, json};
use tokio::sync::Barrier;

/// Runs one step of calls, then an answer.
async fn one_step(step: fn() -> Say) -> (World, Value) {
    let world = setup()
        .start(move |asked| {
            if asked.step() == 0 {
                step()
            } else {
                say("Done.")
            }
        })
        .await;
    let run = world.run(json!({"input": "Go."})).await;
    assert_eq!(run["status"], "completed", "{run}");
    (world, run)
}

fn replayed_calls(world: &World) -> Value {
    world.model.requests()[1].messages()[2]["tool_calls"].clone()
}

#[tokio::test]
async fn a_refused_call_reaches_no_executor_s_queue_and_the_corrected_one_runs() {
    let world = setup()
        .start(|asked| match asked.step() {
            0 => call("web_search", json!({"q": "togg", "max_results": 99})),
            1 => call("web_search", json!({"query": "togg", "max_results": 3})),
            _ => say("Done."),
        })
        .await;
    let run = world.run(json!({"input": "Search."})).await;

    assert_eq!(outcomes(&run), ["invalid_arguments", "done"]);
    let told = &world.model.requests()[1].results()[0]["error"];
    let mut paths: Vec<String> = serde_json::from_value(each(&told["details"], "path")).unwrap();
    paths.sort();
    assert_eq!(paths, ["/max_results", "/q", "/query"]);
    let sends = world
        .sends()
        .into_iter()
        .filter(|(_, queue, _)| queue != "turn" && queue != "validate");
    let sends: Vec<_> = sends
        .map(|(from, queue, message)| (from, queue, message["work"].clone()))
        .collect();
    assert_eq!(
        sends,
        [(
            "validate",
            "web-search".to_owned(),
            json!({"call": "call_1_2"})
        )]
    );
    assert_eq!(world.web.requests("/search").len(), 1);
}

#[tokio::test]
async fn the_calls_of_a_step_run_side_by_side() {
    // No search is answered until all three have arrived.
    let barrier = Arc::new(Barrier::new(3));
    let search = async move || {
        barrier.wait().await;
        r#"{"results": [{"url": "https://example.org/"}]}"#
    };
    let world = setup()
        .web(Router::new().route("/search", get(search)))
        .start(|asked| match asked.step() {
            0 => ["a", "b", "c"].iter().fold(say(""), |step, query| {
                step.call("web_search", json!({"query": query}))
            }),
            _ => say("Done."),
        })
        .await;
    let run = world.run(json!({"input": "Search."})).await;
    assert_eq!(outcomes(&run), ["done"; 3]);
    assert_eq!(each(&run["sources"], "source"), json!([1]));
    assert_eq!(world.model.requests().len(), 2);
}

#[tokio::test]
async fn calls_at_one_index_or_none_are_told_apart_and_a_placeholder_is_dropped() {
    let (world, run) = one_step(|| {
        let named = |arguments: &str| json!({"name": "web_search", "arguments": arguments});
        say("")
            .delta(json!({"tool_calls": [{"index": 0, "id": "a", "function": named("{}")}]}))
            .delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": r#"{"query":"1"}"#}}]}))
            .delta(json!({"tool_calls": [{"index": 0, "id": "b", "function": named(r#"{"query":"2"}"#)}]}))
            .delta(json!({"tool_calls": [{"function": named(r#"{"query":"3"}"#)}]}))
    })
    .await;
    assert_eq!(outcomes(&run), ["done"; 3]);
    assert_eq!(
        each(&replayed_calls(&world), "id"),
        json!(["a", "b", "27d83fb3b"])
    );
    assert_eq!(world.web.requests("/search").len(), 3);
}

#[tokio::test]
async fn a_cut_off_call_never_runs_and_history_holds_only_valid_json() {
    let (world, run) = one_step(|| {
        call("web_search", json!({"query": "whole"}))
            .raw_call("web_search", r#"{"query":"cut","domains":["a.org","b.org""#)
            .finish("length")
    })
    .await;
    assert_eq!(outcomes(&run), ["done", "truncated_call"]);
    assert_eq!(replayed_calls(&world)[1]["function"]["arguments"], "{}");
    assert_eq!(world.web.requests("/search").len(), 1);
}

#[tokio::test]
async fn empty_arguments_mean_an_empty_object_and_odd_names_are_answered() {
    let (world, run) = one_step(|| {
        say("")
            .raw_call("web_search", "")
            .raw_call("Get Weather (v2)", "{}")
            .raw_call("web_search", "query=a")
    })
    .await;
    assert_eq!(
        outcomes(&run),
        ["invalid_arguments", "unknown_tool", "invalid_arguments"]
    );
    assert_eq!(
        run["items"][0]["error"]["details"],
        json!([{"path": "/query", "message": "is required"}])
    );
    assert_eq!(
        each(&each(&replayed_calls(&world), "function"), "arguments"),
        json!(["{}", "{}", "{}"])
    );
    assert_eq!(world.web.requests(""), [""; 0]);
}

#[tokio::test]
async fn mended_arguments_run_while_the_event_shows_what_was_sent() {
    let (world, run) = one_step(|| {
        call(
            "web_search",
            json!({"query": "a", "max_results": "2", "freshness": null}),
        )
    })
    .await;
    assert_eq!(run["items"][0]["detail"], "2 sources");
    assert_eq!(world.events(&run).await[1]["arguments"]["max_results"], "2");
}

#[tokio::test]
async fn signatures_and_reasoning_are_replayed_unchanged_even_when_the_prompt_changes() {
    let signature = json!({"google": {"thought_signature": "s".repeat(5000)}});
    let sent = signature.clone();
    let world = setup()
        .start(move |asked| match asked.number {
            0 => say("")
                .delta(json!({"reasoning_content": "Let me "}))
                .delta(json!({"reasoning_content": "look."}))
                .call("web_search", json!({"query": "a"}))
                .delta(json!({"tool_calls": [{"extra_content": sent}]}))
                .finish("stop"),
            _ => say("Done."),
        })
        .await;
    let run = world.run(json!({"input": "Go."})).await;
    world.run(json!({"input": "More.", "conversation_id": run["conversation_id"], "instructions": "Be brief."})).await;

    let steps: Vec<Value> = world.model.requests()[1..]
        .iter()
        .map(|asked| asked.messages()[2].clone())
        .collect();
    assert_eq!(steps[0]["reasoning_content"], "Let me look.");
    assert_eq!(steps[0]["tool_calls"][0]["extra_content"], signature);
    assert_eq!(steps[1], steps[0]);
}

#[tokio::test]
async fn a_direct_call_passes_the_same_gate() {
    let world = setup().start_without_script().await;
    let markdown = "Uzun ğ. ".repeat(1000);
    let run = world
        .call(
            "create_document",
            json!({"title": "a/b", "markdown": markdown}),
        )
        .await;
    assert_eq!(
        (text(&run["status"]), &run["input"]),
        ("completed", &Value::Null)
    );
    assert!(!text(&run["files"][0]["name"]).contains('/'));
    let events = world.events(&run).await;
    assert_eq!(events[0]["tool_call"]["name"], "create_document");
    assert_eq!(
        text(&events[1]["arguments"]["markdown"]).chars().count(),
        2000
    );
    let whole = world.get(&path(&run, "/calls/call_1_1")).await.expect(200);
    assert_eq!(whole["call"]["arguments"]["markdown"], markdown);

    for (name, code) in [
        ("create_document", "invalid_arguments"),
        ("nothing", "unknown_tool"),
    ] {
        let run = world.call(name, json!({"title": "a"})).await;
        assert_eq!(
            (text(&run["status"]), text(&run["error"]["code"])),
            ("failed", code)
        );
    }
}

#[tokio::test]
async fn a_tool_that_the_run_does_not_offer_is_neither_declared_nor_run() {
    let world = setup()
        .start(|asked| {
            if asked.step() == 0 {
                call("web_search", json!({"query": "a"}))
            } else {
                say("Done.")
            }
        })
        .await;
    let run = world.run(json!({"input": "Go.", "tools": []})).await;
    assert_eq!(outcomes(&run), ["unknown_tool"]);
    assert!(world.model.requests()[0].body["tools"].is_null());
}

#[tokio::test]
async fn a_bad_url_costs_only_its_own_page() {
    let world = setup().start_without_script().await;
    let urls = [
        world.web.url("/missing"),
        "ftp://files.invalid/a".into(),
        world.web.url("/haber/1"),
    ];
    let run = world.call("read_webpage", json!({"urls": urls})).await;
    let pages = &world.last_result(&run).await["pages"];
    assert_eq!(
        run["items"][0]["detail"],
        format!("1 of {} pages", urls.len())
    );
    assert_eq!(
        each(&each(pages, "error"), "code"),
        json!(["fetch_failed", "blocked_address", null])
    );

    let run = world.call("read_webpage", json!({"urls": urls[..2]})).await;
    assert_eq!(run["error"]["code"], "fetch_failed");
}
