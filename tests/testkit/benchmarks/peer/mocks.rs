//! An instant model and search service. The model counts its requests and parses none while a run
//! lasts, so that its own cost does not grow with the chat.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query};
use axum::routing::{get, post};
use axum::{Json, Router};
use moratus_core::text::one_line;
use moratus_tests::client::{eventually, list, text};
use moratus_tests::measure::data_folder;
use moratus_tests::server::Server;
use serde_json::{Value, json};

pub const QUESTION: &str = "Research the news, and sum it up.";
const RESULTS: usize = 8;
const SNIPPET_CHARS: usize = 300;
const TITLE_CHARS: usize = 60;

#[derive(Default)]
struct Script {
    steps: AtomicUsize,
    requests: Mutex<Vec<Instant>>,
    last_request: Mutex<Bytes>,
}

pub struct Mocks {
    pub server: Server,
    script: Arc<Script>,
}

impl Mocks {
    pub async fn start() -> Mocks {
        let (script, prose) = (Arc::<Script>::default(), prose());
        let (whole, streamed) = (script.clone(), script.clone());
        let routes = Router::new()
            .route(
                "/whole/chat/completions",
                post(async move |request: Bytes| Json(whole.reply(request, "message"))),
            )
            .route(
                "/streamed/chat/completions",
                post(async move |request: Bytes| {
                    let reply = streamed.reply(request, "delta");
                    let events = format!("data: {reply}\n\ndata: [DONE]\n\n");
                    ([("content-type", "text/event-stream")], events)
                }),
            )
            .route(
                "/search",
                get(async move |Query(query): Query<HashMap<String, String>>| {
                    Json(results(&prose, query["q"].parse().unwrap()))
                }),
            );
        let server = Server::start(routes.layer(DefaultBodyLimit::disable())).await;
        Mocks { server, script }
    }

    pub fn plan(&self, steps: usize) {
        self.script.steps.store(steps, Ordering::SeqCst);
        self.script.requests.lock().unwrap().clear();
    }

    pub async fn answered(&self) {
        eventually("the model has answered", async || {
            self.script.requests.lock().unwrap().len() > self.script.steps.load(Ordering::SeqCst)
        })
        .await;
    }

    /// The last request must hold every result of every search, or the agent cut a corner.
    pub fn checked_requests(&self) -> Vec<Instant> {
        let steps = self.script.steps.load(Ordering::SeqCst);
        let last: Value =
            serde_json::from_slice(&self.script.last_request.lock().unwrap()).unwrap();
        let results = list(&last["messages"]).iter();
        let results = results.filter(|message| message["role"] == "tool");
        let hits = results.map(|result| text(&result["content"]).matches("/story/").count());
        assert_eq!(Vec::from_iter(hits), vec![RESULTS; steps]);
        let requests = self.script.requests.lock().unwrap().clone();
        assert_eq!(requests.len(), steps + 1);
        requests
    }
}

impl Script {
    fn reply(&self, request: Bytes, field: &str) -> Value {
        let mut requests = self.requests.lock().unwrap();
        let step = requests.len();
        requests.push(Instant::now());
        *self.last_request.lock().unwrap() = request;
        let arguments = json!({"query": step.to_string()}).to_string();
        let call = json!({"index": 0, "id": format!("call_{step}"), "type": "function",
            "function": {"name": "web_search", "arguments": arguments}});
        let (message, reason) = match step < self.steps.load(Ordering::SeqCst) {
            true => (
                json!({"role": "assistant", "tool_calls": [call]}),
                "tool_calls",
            ),
            false => (json!({"role": "assistant", "content": "Done."}), "stop"),
        };
        json!({
            "id": format!("reply_{step}"),
            "model": "scripted",
            "choices": [{"index": 0, field: message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        })
    }
}

/// Pieces of real articles, since repeated text would flatter compression.
fn prose() -> Arc<Vec<String>> {
    let truth = std::fs::read(data_folder().join("aeb/ground-truth.json")).unwrap();
    let truth: BTreeMap<String, Value> = serde_json::from_slice(&truth).unwrap();
    let articles = truth.values().map(|page| text(&page["articleBody"]));
    let all = Vec::from_iter(one_line(&Vec::from_iter(articles).join(" "), usize::MAX).chars());
    let pieces = all.chunks_exact(TITLE_CHARS + SNIPPET_CHARS);
    Arc::new(pieces.map(String::from_iter).collect())
}

fn results(prose: &[String], step: usize) -> Value {
    let results = (step * RESULTS..(step + 1) * RESULTS).map(|number| {
        let piece = &prose[number];
        let (title, snippet) = piece.split_at(piece.floor_char_boundary(TITLE_CHARS));
        let url = format!("https://news-{number}.example.com/story/{number}");
        json!({"url": url, "title": title, "content": snippet})
    });
    json!({"results": Value::from_iter(results), "unresponsive_engines": []})
}
