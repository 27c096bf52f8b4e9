//! A scripted model that speaks every provider's protocol, and refuses what that provider would.

mod anthropic;
mod asked;
mod bedrock;
mod chat;
mod openai;
mod protocol;
mod say;

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::server::Server;
pub use asked::{Asked, Sent};
use protocol::{Frame, Protocol, Refusal};
pub use say::{Say, Trouble, call, fail, refuse, say};

/// Input and output tokens of every reply, and the part of the input that a cache hit covers.
pub const USAGE: (u64, u64) = (100, 20);
pub const CACHED: u64 = 60;
pub const PROVIDERS: [&str; 4] = ["anthropic", "bedrock", "chat", "openai"];
pub const MODEL_KEY: &str = "mock-model-key";

/// Counts a reply for as long as its client is connected.
struct Open(Arc<AtomicUsize>);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

pub struct MockModel {
    pub server: Server,
    requests: Arc<Mutex<Vec<Asked>>>,
    open: Arc<AtomicUsize>,
}

impl MockModel {
    pub async fn start(script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> MockModel {
        let (requests, open) = (
            Arc::<Mutex<Vec<Asked>>>::default(),
            Arc::<AtomicUsize>::default(),
        );
        let (script, log) = (Arc::new(script), requests.clone());
        let route = |protocol: &'static dyn Protocol| {
            let state = (script.clone(), requests.clone(), open.clone());
            post(async move |uri: Uri, headers: HeaderMap, text: String| {
                let (script, requests, open) = state;
                let (path, json) = (uri.path().to_owned(), text.parse().unwrap());
                let sent = Sent {
                    path,
                    headers,
                    text,
                    json,
                };
                let body = match protocol.read(&sent) {
                    Ok(body) => body,
                    Err(rule) if rule.ends_with("key is required") => {
                        return refused(protocol.refusal(Trouble::Key));
                    }
                    Err(rule) => return refused(protocol.invalid(rule)),
                };
                let asked = {
                    let mut requests = requests.lock().unwrap();
                    let number = requests.len();
                    requests.push(Asked { body, sent, number });
                    requests[number].clone()
                };
                match asked.broken_rule() {
                    Some(rule) => refused(protocol.invalid(rule)),
                    None => respond(protocol, &asked.sent, script(&asked), open),
                }
            })
        };
        let routes = Router::new()
            .route("/v1/chat/completions", route(&chat::Chat))
            .route("/v1/messages", route(&anthropic::Anthropic))
            .route("/v1/responses", route(&openai::OpenAi))
            .route("/model/{id}/converse-stream", route(&bedrock::Bedrock))
            .route(
                "/requests",
                get(async move || Json(Value::from_iter(log.lock().unwrap().iter().map(recorded)))),
            );
        MockModel {
            server: Server::start(routes.layer(DefaultBodyLimit::disable())).await,
            requests,
            open,
        }
    }

    /// The settings that point this provider here.
    pub fn settings(&self, provider: &str) -> [(&'static str, String); 3] {
        let (model, base) = match provider {
            "anthropic" => ("claude-scripted", ""),
            "bedrock" => ("global.anthropic.claude-scripted-v1:0", ""),
            _ => ("org/scripted", "/v1"),
        };
        [
            ("MORATUS_MODEL", format!("{provider}/{model}")),
            ("MORATUS_MODEL_URL", self.server.url(base)),
            ("MORATUS_MODEL_KEY", MODEL_KEY.to_owned()),
        ]
    }

    pub fn requests(&self) -> Vec<Asked> {
        self.requests.lock().unwrap().clone()
    }

    pub fn open_streams(&self) -> usize {
        self.open.load(Ordering::SeqCst)
    }
}

fn recorded(Asked { sent, .. }: &Asked) -> Value {
    let headers = sent
        .headers
        .iter()
        .map(|(name, value)| (name.as_str(), value.to_str().unwrap()));
    json!({"path": sent.path, "headers": Value::from_iter(headers), "body": sent.text})
}

fn refused(Refusal { status, kind, body }: Refusal) -> Response {
    let headers = [
        ("retry-after", if status == 429 { "3" } else { "0" }),
        ("x-amzn-errortype", kind),
    ];
    (StatusCode::from_u16(status).unwrap(), headers, Json(body)).into_response()
}

fn respond(protocol: &dyn Protocol, sent: &Sent, say: Say, open: Arc<AtomicUsize>) -> Response {
    if let Some((status, error)) = say.error {
        let is_bedrock = sent.path.starts_with("/model/");
        let (kind, body) = (
            "",
            if is_bedrock {
                error
            } else {
                json!({"error": error})
            },
        );
        let mut response = refused(Refusal { status, kind, body });
        if say.names_no_wait {
            response.headers_mut().remove("retry-after");
        }
        return response;
    }
    if let Some(trouble) = say
        .trouble
        .filter(|trouble| *trouble != Trouble::Overloaded)
    {
        return refused(protocol.refusal(trouble));
    }
    open.fetch_add(1, Ordering::SeqCst);
    let open = Open(open);
    let frames = stream::iter(protocol.frames(sent, say)).filter_map(async |frame| match frame {
        Frame::Bytes(bytes) => Some(bytes),
        Frame::Live(make) => Some(make()),
        Frame::Pause(pause) => {
            tokio::time::sleep(pause).await;
            None
        }
    });
    let body = frames.map(move |bytes| {
        let _still_open = &open;
        Ok::<_, Infallible>(bytes)
    });
    (
        [("content-type", protocol.media_type())],
        Body::from_stream(body),
    )
        .into_response()
}
