//! A connected app, written from the protocol's text and not with the library under test.

mod mcp;
mod oauth;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Router;
use axum::routing::post;
use futures::channel::mpsc::UnboundedSender;
use serde_json::{Value, json};

use crate::server::Server;
pub use oauth::Authority;

pub const TOKEN: &str = "the-apps-secret-token";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Revision {
    #[default]
    Stateless,
    Handshake,
}

#[derive(Clone, Copy, Default)]
pub enum Access {
    #[default]
    Open,
    Token,
    OAuth,
}

/// What goes wrong with one call.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    TurnedAway(u16),
    WantsScope,
    ActsThenStatus(u16),
    ActsThenBreaksOff,
    ActsThenHangs,
}

#[derive(Default)]
pub struct State {
    pub base: String,
    pub revision: Revision,
    pub access: Access,
    pub tools: Vec<Value>,
    pub is_down: bool,
    pub mishaps: VecDeque<Mishap>,
    /// The name and arguments of each call that it acted on.
    pub acted: Vec<(String, Value)>,
    /// The `_meta` of each of those.
    pub metas: Vec<Value>,
    pub methods: Vec<String>,
    pub open_sessions: usize,
    /// How long a listening stream takes to open. Without this, it is refused.
    pub listens_after: Option<Duration>,
    /// The open stream, on which `slow` then reports.
    listener: Option<UnboundedSender<Value>>,
    pub authority: Authority,
}

type Shared = Arc<Mutex<State>>;

pub struct MockApp {
    pub server: Server,
    state: Shared,
}

impl MockApp {
    pub async fn start(revision: Revision, access: Access) -> MockApp {
        let state = Shared::default();
        let routes = Router::new()
            .route(
                "/mcp",
                post(mcp::handle).get(mcp::listen).delete(mcp::end_session),
            )
            .merge(oauth::routes());
        let server = Server::start(routes.with_state(state.clone())).await;
        *state.lock().unwrap() = State {
            base: server.url(""),
            revision,
            access,
            tools: tools(),
            ..State::default()
        };
        MockApp { server, state }
    }

    pub fn url(&self) -> String {
        self.server.url("/mcp")
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn acted(&self) -> Vec<Value> {
        self.state()
            .acted
            .iter()
            .map(|(_, sent)| sent.clone())
            .collect()
    }
}

pub fn read_only(name: &str, schema: Value) -> Value {
    json!({"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": true}})
}

/// `reply` answers with its `result` argument, `slow` shows progress, and `leak` quotes its token.
fn tools() -> Vec<Value> {
    let any = json!({"type": "object"});
    let message = json!({
        "type": "object",
        "properties": {"to": {"type": "string"}, "body": {"type": "string"}, "copies": {"type": "integer"}},
        "required": ["to"],
        "additionalProperties": false,
    });
    let mut tools =
        vec![json!({"name": "send", "description": "Sends a message.", "inputSchema": message})];
    tools.extend(["read", "reply", "slow", "leak"].map(|name| read_only(name, any.clone())));
    tools
}
