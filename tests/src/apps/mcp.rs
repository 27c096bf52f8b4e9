//! The mock app's MCP endpoint, in either revision.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response, Sse};
use futures::channel::mpsc;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::{Access, Mishap, Revision, Shared, TOKEN};
use crate::client::text;

const INSTRUCTIONS: &str = "Read before you send.";
const STATELESS: &str = "2026-07-28";
const TOOLS_PER_PAGE: usize = 3;

pub async fn end_session(State(state): State<Shared>) {
    state.lock().unwrap().open_sessions -= 1;
}

pub async fn listen(State(state): State<Shared>) -> Response {
    let Some(delay) = state.lock().unwrap().listens_after else {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    };
    tokio::time::sleep(delay).await;
    let (listener, messages) = mpsc::unbounded();
    state.lock().unwrap().listener = Some(listener);
    Sse::new(messages.map(event)).into_response()
}

pub async fn handle(
    State(state): State<Shared>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let mut app = state.lock().unwrap();
    let header = |name| {
        headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    };
    let token = header("authorization").trim_start_matches("Bearer ");
    let (method, params) = (text(&request["method"]), &request["params"]);
    if app.is_down {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    let is_let_in = match app.access {
        Access::Open => true,
        Access::Token => token == TOKEN,
        Access::OAuth => app.authority.takes(token),
    };
    if !is_let_in {
        let challenge = format!(r#"Bearer resource_metadata="{}/resource""#, app.base);
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]).into_response();
    }
    app.methods.push(method.to_owned());
    let revision = app.revision;
    let answer = |mut result: Value| {
        if revision == Revision::Stateless {
            result["resultType"] = "complete".into();
        }
        json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
    };
    let error = |code: i32, message: &str| {
        Json(
            json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": code, "message": message}}),
        )
    };
    let is_well_formed = match revision {
        Revision::Stateless => {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] == STATELESS
                && header("mcp-protocol-version") == STATELESS
                && header("mcp-method") == method
        }
        Revision::Handshake => method == "initialize" || header("mcp-session-id") == "session",
    };
    if !is_well_formed {
        return (StatusCode::BAD_REQUEST, error(-32000, "Bad request")).into_response();
    }
    match method {
        "server/discover" => Json(answer(json!({
            "supportedVersions": [STATELESS], "capabilities": {"tools": {}}, "ttlMs": 0, "cacheScope": "private",
            "instructions": INSTRUCTIONS,
        })))
        .into_response(),
        "initialize" => {
            app.open_sessions += 1;
            let info = json!({"name": "mock", "version": "1"});
            let result = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info, "instructions": INSTRUCTIONS});
            ([("mcp-session-id", "session")], Json(answer(result))).into_response()
        }
        "tools/list" => {
            let page = text(&params["cursor"]).parse().unwrap_or(0);
            let mut pages = app.tools.chunks(TOOLS_PER_PAGE).skip(page);
            let mut result = json!({"tools": pages.next().unwrap_or_default(), "ttlMs": 0, "cacheScope": "private"});
            if pages.next().is_some() {
                result["nextCursor"] = (page + 1).to_string().into();
            }
            Json(answer(result)).into_response()
        }
        "tools/call" => {
            let mishap = app.mishaps.pop_front();
            if let Some(Mishap::TurnedAway(status)) = mishap {
                return StatusCode::from_u16(status).unwrap().into_response();
            }
            if let Some(Mishap::WantsScope) = mishap {
                let challenge = [("www-authenticate", r#"Bearer error="insufficient_scope", scope="mail.send""#)];
                return (StatusCode::FORBIDDEN, challenge).into_response();
            }
            let (name, arguments) = (text(&params["name"]), &params["arguments"]);
            app.acted.push((name.to_owned(), arguments.clone()));
app.metas.push(params["_meta"].clone());
            let said = |text: String| answer(json!({"content": [{"type": "text", "text": text}]}));
            let progress = |done: u32| {
                let token = &params["_meta"]["progressToken"];
                let params = json!({"progressToken": token, "progress": done, "total": 4, "message": format!("Part {done}")});
                json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})
            };
            match (mishap, name) {
                (Some(Mishap::ActsThenStatus(status)), _) => {
                    StatusCode::from_u16(status).unwrap().into_response()
                }
                (Some(Mishap::ActsThenBreaksOff), _) => events(vec![progress(1)], 0),
                (Some(_), _) => events(vec![progress(1), said("Late".into())], 3600),
                (_, "reply") => Json(answer(arguments["result"].clone())).into_response(),
                (_, "read") if arguments["order"].is_number() => {
                    Json(said(format!("Order {}: helmet 249.90, lock 37.50", arguments["order"]))).into_response()
                }
                (_, "slow") if app.listens_after.is_some() => {
                    if let Some(listener) = &app.listener {
                        listener.unbounded_send(progress(1)).ok();
                    }
                    let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "BatchStart"}});
                    events(vec![log, said("Done".into())], 2)
                }
                (_, "slow") => events(vec![progress(1), said("Done".into())], 2),
                (_, "leak") if arguments["fail"] == true => error(-32603, token).into_response(),
                (_, "leak") => Json(said(format!("You sent {token}."))).into_response(),
                _ => Json(said(format!("Did {name}: {arguments}"))).into_response(),
            }
        }
        _ => StatusCode::ACCEPTED.into_response(),
    }
}

fn events(messages: Vec<Value>, seconds_between: u64) -> Response {
    let paced = stream::iter(messages)
        .enumerate()
        .then(move |(index, message)| async move {
            tokio::time::sleep(Duration::from_secs(seconds_between * index.min(1) as u64)).await;
            event(message)
        });
    Sse::new(paced).into_response()
}

fn event(message: Value) -> Result<Event, Infallible> {
    Ok(Event::default().data(message.to_string()))
}
