//! Deep research: child runs, what they share with their parent, and how they end.

mod budget;
mod crashes;
mod evidence;
mod family;
mod stopping;

use moratus_tests::client::{each, eventually, list, outcomes, path, text, texts, tool_items};
use moratus_tests::model::{Asked, Say, USAGE, call, say};
use moratus_tests::research::{FINDING, GAP, PLAN, report, request, script, send_out, topic};
use moratus_tests::world::{World, setup};
use serde_json::{Value, json};

const STEP_TOKENS: u64 = USAGE.0 + USAGE.1;

async fn children(world: &World, run: &Value) -> Vec<Value> {
    let mut children = Vec::new();
    for id in tool_items(run)
        .iter()
        .filter_map(|it| it["run_id"].as_str())
    {
        children.push(world.get(&format!("/v1/runs/{id}")).await.expect(200));
    }
    children
}

async fn result(world: &World, run: &Value, nth: usize) -> Value {
    let route = format!("/calls/{}", text(&tool_items(run)[nth]["call_id"]));
    world.get(&path(run, &route)).await.expect(200)["result"].take()
}

fn tokens(usage: &Value) -> u64 {
    usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap()
}

fn offered(asked: &Asked) -> Vec<&str> {
    list(&asked.body["tools"])
        .iter()
        .map(|it| text(&it["function"]["name"]))
        .collect()
}

/// `researcher` answers for every child. The parent sends one for each topic, and repeats their notes.
async fn with_researcher(researcher: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> World {
    setup()
        .start(move |asked| topic(asked).map_or_else(|| script(asked), |_| researcher(asked)))
        .await
}
