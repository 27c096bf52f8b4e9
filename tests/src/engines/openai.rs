use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::post;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Desk, PNG, Stage, job, reply, unauthorized};

pub const MODEL: &str = "gpt-image-2.6-flare";
const PARAMETERS: [&str; 7] = [
    "model",
    "prompt",
    "n",
    "size",
    "quality",
    "output_format",
    "background",
];

pub fn routes() -> Router<Arc<Desk>> {
    Router::new().route("/images/generations", post(generate))
}

async fn generate(
    State(desk): State<Arc<Desk>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    if let Some(refusal) = unauthorized(&headers, "Bearer") {
        return refusal;
    }
    let refusal = |code: &str, message: &str| {
        let error = json!({"type": "invalid_request_error", "code": code, "message": message});
        reply(400, json!({"error": error}))
    };
    let mut names = body.as_object().unwrap().keys();
    let mut sides = body["size"].as_str().unwrap_or("1024x1024").split('x');
    if body["model"] != MODEL
        || names.any(|name| !PARAMETERS.contains(&name.as_str()))
        || sides.any(|side| !side.parse().is_ok_and(|side: u32| side.is_multiple_of(16)))
    {
        return refusal("invalid_value", "A parameter is not valid.");
    }
    let job = job(MODEL, body, headers);
    let stage = job.stage();
    if let Err(refusal) = desk.take(job).await {
        return *refusal;
    }
    let image = json!({"b64_json": BASE64_STANDARD.encode(PNG)});
    match stage {
        Stage::Refused => refusal("moderation_blocked", "Your request was rejected."),
        Stage::Running => std::future::pending().await,
        _ => reply(200, json!({"created": 1, "data": [image]})),
    }
}
