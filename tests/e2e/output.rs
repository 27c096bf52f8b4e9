//! `output_schema`.

use moratus_tests::client::{each, outcomes, text, texts};
use moratus_tests::model::{Asked, PROVIDERS, Say, call, say};
use moratus_tests::world::setup;
use serde_json::{Value, json};

fn request() -> Value {
    let properties = json!({
        "size": {"type": "integer", "minimum": 1},
        "kind": {"enum": ["car", "bus"]},
        "seat": {"$ref": "#/$defs/place"},
    });
    let place =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    let schema = json!({
        "type": "object", "properties": properties, "required": ["size", "kind", "seat"], "$defs": {"place": place},
    });
    json!({"input": "Togg", "output_schema": schema})
}

fn give(size: Value) -> Say {
    call(
        "submit_result",
        json!({"size": size, "kind": null, "seat": {"city": null}}),
    )
}

fn steps(asked: &Asked) -> usize {
    asked
        .roles()
        .iter()
        .filter(|role| **role == "assistant")
        .count()
}

#[tokio::test]
async fn the_result_passes_the_gate_and_may_hold_null() {
    for provider in PROVIDERS {
        let world = setup()
            .provider(provider)
            .start(|asked| match steps(asked) {
                0 => give(json!(0)),
                1 => give(json!("3")),
                _ => say("Three."),
            });
        let world = world.await;
        let run = world.run(request()).await;
        assert_eq!(outcomes(&run), ["invalid_arguments", "done"], "{provider}");
        assert_eq!(
            run["output"],
            json!({"size": 3, "kind": null, "seat": {"city": null}})
        );
        assert_eq!(
            (text(&run["stop_reason"]), texts(&run)),
            ("answered", vec!["Three."])
        );
        let asked = world.model.requests();
        assert_eq!(
            each(&asked[1].results()[0]["error"]["details"], "path"),
            json!(["/size"])
        );
        assert!(asked[2].messages().starts_with(asked[1].messages()));
    }
}

#[tokio::test]
async fn a_model_that_only_answers_is_reminded_and_at_last_fails() {
    let world = setup().start(|asked| match steps(asked) {
        0 => say("It has three."),
        _ => give(json!(3)),
    });
    let world = world.await;
    let run = world.run(request()).await;
    assert_eq!(
        (&run["output"]["size"], texts(&run)),
        (&json!(3), vec!["It has three."])
    );
    assert!(
        world.model.requests()[1]
            .question()
            .contains("submit_result")
    );

    let world = setup().start(|_| say("No.")).await;
    let run = world.run(request()).await;
    assert_eq!(
        (text(&run["error"]["code"]), texts(&run).len()),
        ("no_output", 3)
    );
}

#[tokio::test]
async fn at_a_limit_the_result_is_the_one_call_left() {
    let world = setup().start(|asked| match steps(asked) {
        0 => call("web_search", json!({"query": "q"})),
        _ => give(json!(null)).call("web_search", json!({"query": "more"})),
    });
    let (world, mut request) = (world.await, request());
    request["limits"] = json!({"max_steps": 1});
    let run = world.run(request).await;
    assert_eq!(outcomes(&run)[1..], ["done", "limit_reached"]);
    assert!(run["stop_reason"] == "max_steps" && run["output"].is_object());
    assert!(!world.model.requests()[1].must_answer());
}

#[tokio::test]
async fn a_bad_schema_is_refused_and_the_tool_is_not_there_without_one() {
    let world = setup().start_without_script().await;
    for schema in [
        json!({"type": "string"}),
        json!({"required": 1}),
        json!({"$ref": "other.json"}),
    ] {
        let refused = world
            .post("/v1/runs", json!({"input": "x", "output_schema": schema}))
            .await;
        assert_eq!(
            refused.expect(400)["error"]["details"][0]["path"],
            "/output_schema"
        );
    }
    assert_eq!(
        outcomes(&world.call("submit_result", json!({})).await),
        ["unknown_tool"]
    );
}
