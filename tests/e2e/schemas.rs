//! Others' schemas, checked in a process that can be stopped.

use moratus_tests::client::{outcomes, text};
use moratus_tests::model::{Asked, call, say};
use moratus_tests::world::setup;
use serde_json::{Map, Value, json};

/// Gives `first` as its result, and then `second`.
async fn submitted(schema: Value, first: Value, second: Value) -> Value {
    let script = move |asked: &Asked| match asked.step() {
        0 => call("submit_result", first.clone()),
        1 => call("submit_result", second.clone()),
        _ => say("Done."),
    };
    let world = setup().start(script).await;
    world
        .run(json!({"input": "Go", "output_schema": schema}))
        .await
}

#[tokio::test]
async fn a_check_that_would_never_end_is_stopped_and_the_run_goes_on() {
    let node = json!({"$ref": "#/$defs/node"});
    let kind = |name| {
        let properties = json!({"child": node, "kind": {"const": name}});
        json!({"type": "object", "properties": properties, "required": ["kind"]})
    };
    let schema = json!({
        "type": "object",
        "properties": {"tree": node},
        "$defs": {"node": {"anyOf": [kind("a"), kind("b"), kind("c")]}},
    });
    let tree = |depth, leaf| {
        let grow = |child, _| json!({"child": child, "kind": "c"});
        json!({"tree": (0..depth).fold(json!({"kind": leaf}), grow)})
    };
    let runs = [12, 40].map(|depth| submitted(schema.clone(), tree(depth, "wrong"), tree(3, "a")));
    for run in futures::future::join_all(runs).await {
        let [refused, "done"] = outcomes(&run)[..] else {
            panic!("{run}");
        };
        assert!(
            ["invalid_arguments", "tool_error"].contains(&refused),
            "{run}"
        );
        assert_eq!(run["output"], tree(3, "a"));
    }
}

#[tokio::test]
async fn the_longest_chain_of_references_is_still_checked() {
    let next = |n: usize| json!({"$ref": format!("#/$defs/{}", n + 1)});
    let mut defs = Map::from_iter((0..1800).map(|n| (n.to_string(), next(n))));
    defs.insert("1800".into(), json!({"type": "integer"}));
    let schema = json!({"properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": defs});
    let run = submitted(schema, json!({"a": []}), json!({"a": 1})).await;
    assert_eq!(outcomes(&run), ["invalid_arguments", "done"], "{run}");
    assert_eq!(text(&run["items"][0]["error"]["details"][0]["path"]), "/a");
}
