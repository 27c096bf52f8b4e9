//! Inside someone's product: their users, assistants, models and functions, and a chat's branches.

mod assistants;
mod branches;
mod crashes;
mod functions;
mod models;
mod usage;
mod users;

use moratus_tests::client::{Client, Reply, each, list, outcomes, path, text, texts, tool_items};
use moratus_tests::model::{Asked, Say, call, say};
use moratus_tests::scenes;
use moratus_tests::world::setup;
use serde_json::{Value, json};

fn find_order() -> Value {
    let schema = json!({"properties": {"number": {"type": "string"}, "items": {"type": "integer"}}, "required": ["number"]});
    json!({"name": "find_order", "description": "Finds an order.", "input_schema": schema})
}

async fn waiting(client: &Client, run: &Value) -> Value {
    client.until(run, |run| run["status"] == "waiting").await
}

async fn give(client: &Client, run: &Value, row: usize, kind: &str, body: Value) -> Reply {
    let call = text(&tool_items(run)[row]["call_id"]);
    client
        .post(&path(run, &format!("/calls/{call}/{kind}")), body)
        .await
}

fn tool_names(asked: &Asked) -> Vec<&str> {
    Vec::from_iter(
        list(&asked.body["tools"])
            .iter()
            .map(|it| text(&it["function"]["name"])),
    )
}

fn first_detail(reply: Reply, status: u16) -> Value {
    reply.expect(status)["error"]["details"][0]["path"].take()
}
