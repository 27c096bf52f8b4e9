//! The Chat Completions route. One request is served at a time, and the rest wait their turn.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::{DefaultBodyLimit, State};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures::stream;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::{Mutex, OnceCell};
use tokio::task::spawn_blocking;

use crate::action;
use crate::conversation::Request;
use crate::engine::Engine;
use crate::library::Library;

/// A prompt that leaves less room than this for the reply does not fit.
const MIN_REPLY_TOKENS: usize = 256;
const DEFAULT_MAX_TOKENS: usize = 2048;
const MAX_REQUEST_BYTES: usize = 16 << 20;

pub struct LocalModel {
    library: Library,
    names: Vec<String>,
    context: usize,
    engine: OnceCell<Arc<Mutex<Engine>>>,
}

impl LocalModel {
    /// Of `names`, the first that can be had is used. Nothing is fetched until it is needed.
    pub fn new(library: Library, names: Vec<String>, context: usize) -> Arc<LocalModel> {
        let engine = OnceCell::new();
        Arc::new(LocalModel {
            library,
            names,
            context,
            engine,
        })
    }

    pub async fn prepare(&self) -> Result<()> {
        self.engine().await.map(drop)
    }

    /// Returns the base URL. `secret` is part of it, which keeps other programs and web pages out.
    pub async fn serve(self: &Arc<Self>, secret: &str) -> Result<String> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let base = format!("http://{}/{secret}", listener.local_addr()?);
        let routes = Router::new()
            .route(&format!("/{secret}/chat/completions"), post(complete))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .with_state(self.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(base)
    }

    async fn engine(&self) -> Result<Arc<Mutex<Engine>>> {
        let loading = self.engine.get_or_try_init(async || {
            let (files, context) = (self.library.fetch(&self.names).await?, self.context);
            let engine = spawn_blocking(move || Engine::load(&files, context)).await??;
            anyhow::Ok(Arc::new(Mutex::new(engine)))
        });
        loading
            .await
            .cloned()
            .context("the local model cannot be used")
    }
}

async fn complete(State(model): State<Arc<LocalModel>>, Json(request): Json<Request>) -> Response {
    let (chunks, mut received) = unbounded_channel();
    // A task of its own, so that a download outlives the request that began it.
    tokio::spawn(async move {
        let sender = chunks.clone();
        let answering = async {
            let mut engine = model.engine().await?.lock_owned().await;
            spawn_blocking(move || answer(&mut engine, &request, &sender)).await?
        };
        if let Err(error) = answering.await {
            chunks
                .send(json!({"error": {"code": 400, "message": format!("{error:#}")}}))
                .ok();
        }
    });
    let events = stream::poll_fn(move |context| {
        let event = |chunk: Value| Ok::<_, Infallible>(Event::default().data(chunk.to_string()));
        received.poll_recv(context).map(|chunk| chunk.map(event))
    });
    Sse::new(events)
        .keep_alive(KeepAlive::default())
        .into_response()
}

fn answer(engine: &mut Engine, request: &Request, chunks: &UnboundedSender<Value>) -> Result<()> {
    let prompt = request.tokens(&engine.vocabulary);
    anyhow::ensure!(
        prompt.len() + MIN_REPLY_TOKENS <= engine.context,
        "the prompt is longer than the context window"
    );
    let send = |delta: Value, finish_reason: Option<&str>| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        chunks.send(json!({"choices": [choice]})).ok();
    };
    let (schema, mut shown) = (request.schema(), 0);
    let has_tools = schema.is_some();
    let mut show = |bytes: &[u8]| {
        let text = match has_tools {
            true => action::reply_so_far(whole_characters(bytes)).unwrap_or_default(),
            false => whole_characters(bytes).to_owned(),
        };
        if text.len() > shown {
            send(json!({"content": text[shown..]}), None);
            shown = text.len();
        }
        !chunks.is_closed()
    };
    let max_tokens = request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
    let turn = engine.write(&prompt, schema, max_tokens, &mut show)?;
    show(&turn.bytes);
    let call = action::call_in(whole_characters(&turn.bytes), turn.is_complete);
    let (delta, reason) = match call.filter(|_| has_tools) {
        Some((name, arguments)) => {
            let function = json!({"name": name, "arguments": arguments});
            let id = format!("local_{}", prompt.len());
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"tool_calls": [call]}), "tool_calls")
        }
        None => (json!({}), "stop"),
    };
    send(
        delta,
        Some(if turn.is_complete { reason } else { "length" }),
    );
    let usage = json!({
        "prompt_tokens": prompt.len(),
        "prompt_tokens_details": {"cached_tokens": turn.reused},
        "completion_tokens": turn.tokens,
    });
    chunks.send(json!({"choices": [], "usage": usage})).ok();
    Ok(())
}

/// A token can end in the middle of a character.
fn whole_characters(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
