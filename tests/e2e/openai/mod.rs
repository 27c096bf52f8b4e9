//! The OpenAI API. `tests/checks/openai` tries it with the official clients.

mod access;
mod chat;
mod files;
mod functions;
mod parameters;
mod resent;
mod responses;

use std::collections::HashSet;

use futures::{Stream, StreamExt, future};
use moratus_store::clock;
use moratus_tests::client::{Client, Reply, each, eventually, list, send, text};
use moratus_tests::model::{call, say};
use moratus_tests::world::{World, setup};
use moratus_tests::{demo, scenes};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use sse_stream::SseStream;

const RESPONSES: &str = "/openai/v1/responses";
const CHAT: &str = "/openai/v1/chat/completions";

async fn respond(client: &Client, body: Value) -> Value {
    client.post(RESPONSES, body).await.expect(200)
}

fn route(response: &Value, rest: &str) -> String {
    format!("{RESPONSES}/{}{rest}", text(&response["id"]))
}

fn with(mut body: Value, more: Value) -> Value {
    body.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    body
}

fn after(previous: &Value, input: Value) -> Value {
    json!({"previous_response_id": previous["id"], "input": input})
}

fn find_order() -> Value {
    let parameters = json!({"type": "object", "properties": {"number": {"type": "string"}}, "required": ["number"]});
    json!({"type": "function", "name": "find_order", "parameters": parameters})
}

fn items<'a>(response: &'a Value, kind: &str) -> Vec<&'a Value> {
    list(&response["output"])
        .iter()
        .filter(|it| it["type"] == kind)
        .collect()
}

fn said(response: &Value) -> String {
    items(response, "message")
        .into_iter()
        .map(|it| text(&it["content"][0]["text"]))
        .collect()
}

fn output_for(call: &Value, output: &str) -> Value {
    json!({"type": "function_call_output", "call_id": call["call_id"], "output": output})
}

fn refusal(reply: &Reply) -> (u16, &str) {
    assert!(reply.json["error"]["type"].is_string(), "{reply:?}");
    (reply.status, text(&reply.json["error"]["param"]))
}

async fn events_of(request: RequestBuilder) -> impl Stream<Item = Value> {
    let response = request.send().await.unwrap().error_for_status().unwrap();
    SseStream::from_bytes_stream(response.bytes_stream()).filter_map(|sse| {
        let sse = sse.unwrap();
        let event = sse
            .data
            .map(|data| data.parse().unwrap_or(Value::String(data)));
        assert_eq!(
            (sse.id, sse.event.as_deref()),
            (
                None,
                event.as_ref().and_then(|it: &Value| it["type"].as_str())
            )
        );
        future::ready(event)
    })
}

async fn streamed(client: &Client, path: &str, body: Value) -> Vec<Value> {
    let request = client
        .request(Method::POST, path)
        .json(&with(body, json!({"stream": true})));
    events_of(request).await.collect().await
}

async fn replayed(client: &Client, response: &Value, query: &str) -> Vec<Value> {
    let request = client.request(
        Method::GET,
        &route(response, &format!("?stream=true{query}")),
    );
    events_of(request).await.collect().await
}

/// Holds a whole stream to the rules of order, to its replay and to the retrieved response, which it gives.
async fn checked(client: &Client, events: &[Value]) -> Value {
    let (mut open, mut added) = (HashSet::new(), 0);
    let response = &events.last().unwrap()["response"];
    for (number, event) in events.iter().enumerate() {
        assert_eq!(event["sequence_number"], number);
        assert_eq!(event["type"] == "response.created", number == 0);
        match (text(&event["type"]), event["output_index"].as_u64()) {
            ("response.output_item.added", index) => {
                assert_eq!(index, Some(added));
                open.insert(added);
                added += 1;
            }
            ("response.output_item.done", Some(index)) => {
                assert!(open.remove(&index));
                assert_eq!(event["item"], response["output"][index as usize]);
            }
            (_, index) => assert!(index.is_none_or(|it| open.contains(&it)), "{event}"),
        }
    }
    assert!(open.is_empty() && list(&response["output"]).len() as u64 == added);
    assert_eq!(replayed(client, response, "").await, events);
    assert_eq!(
        client.get(&route(response, "")).await.expect(200),
        *response
    );
    response.clone()
}

async fn stream(client: &Client, body: Value) -> Value {
    checked(client, &streamed(client, RESPONSES, body).await).await
}

async fn run_of(client: &Client, reply: &Value) -> Reply {
    client
        .get(&format!("/v1/runs/{}", text(&reply["moratus"]["run_id"])))
        .await
}

async fn chats(client: &Client) -> usize {
    list(&client.all_pages("/v1/conversations", 100).await).len()
}

fn offered(world: &World) -> Value {
    each(
        &each(
            &world.model.requests().pop().unwrap().body["tools"],
            "function",
        ),
        "name",
    )
}
