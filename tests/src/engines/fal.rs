use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use axum::routing::any;
use serde_json::{Value, json};

use super::{Desk, Job, Stage, job, reply, unauthorized};

pub const MODELS: [&str; 3] = [
    "fal-ai/flux-2-pro",
    "bytedance/seedance-2.0/fast/text-to-video",
    "fal-ai/elevenlabs/music",
];

pub fn routes() -> Router<Arc<Desk>> {
    Router::new().route("/{*path}", any(answer))
}

async fn answer(
    State(desk): State<Arc<Desk>>,
    Path(path): Path<String>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if let Some(refusal) = unauthorized(&headers, "Key") {
        return refusal;
    }
    let outage = || reply(503, Value::Null);
    match (method.as_str(), &Vec::from_iter(path.split('/'))[..]) {
        ("GET", [_, _, "requests", id, "status"]) => {
            desk.look(id.parse().unwrap()).map_or_else(outage, status)
        }
        ("GET", [_, _, "requests", id]) => result(&desk, id.parse().unwrap()),
        ("PUT", [_, _, "requests", id, "cancel"]) => {
            let accepted = |_| reply(202, json!({"status": "CANCELLATION_REQUESTED"}));
            desk.cancel(id.parse().unwrap())
                .map_or_else(outage, accepted)
        }
        ("POST", [owner, app, ..]) => {
            let job = job(&path, serde_json::from_slice(&body).unwrap(), headers);
            let is_foreign = job.word(0) == "Foreign";
            let id = match desk.take(job).await {
                Ok(id) => id,
                Err(refusal) => return *refusal,
            };
            // A job's addresses leave out the rest of its model's path.
            let path = format!("/{owner}/{app}/requests/{id}");
            let url = match is_foreign {
                true => desk.outside_url(&path),
                false => desk.own_url(&format!("/fal{path}")),
            };
            let ticket = json!({
                "status": "IN_QUEUE",
                "request_id": id.to_string(),
                "queue_position": 5,
                "response_url": url,
                "status_url": format!("{url}/status"),
                "cancel_url": format!("{url}/cancel"),
            });
            reply(200, ticket)
        }
        _ => reply(405, json!({"detail": "Method not allowed"})),
    }
}

fn status(job: Job) -> Response {
    let mut completed = json!({"status": "COMPLETED", "logs": null, "metrics": {}});
    match job.stage() {
        Stage::Queued => reply(202, json!({"status": "IN_QUEUE", "queue_position": 3})),
        Stage::Running => reply(202, json!({"status": "IN_PROGRESS", "logs": null})),
        Stage::Failed | Stage::Cancelled => {
            completed["error"] = "The runner ran out of memory".into();
            completed["error_type"] = "runner_server_error".into();
            reply(200, completed)
        }
        Stage::Done | Stage::Refused => reply(200, completed),
    }
}

/// The queue takes any input. The model's own verdict on it is the result.
fn result(desk: &Desk, id: usize) -> Response {
    let job = desk.jobs()[id].clone();
    let invalid = |field: &str, kind: &str, message: &str| {
        let detail =
            json!({"loc": ["body", field], "type": kind, "msg": message, "input": job.input});
        reply(422, json!({"detail": [detail]}))
    };
    if let Some(field) = job.bad_input(|seconds| seconds.as_str()?.parse().ok()) {
        return invalid(field, "literal_error", "Input is not an allowed value");
    }
    let file = json!({"url": desk.outside_url(&format!("/files/{id}"))});
    let is_filtered = job.word(0) == "Filtered";
    match (job.stage(), job.medium().0) {
        (Stage::Queued | Stage::Running, _) => reply(400, json!({"detail": "Still in progress"})),
        (Stage::Refused, _) => invalid("prompt", "content_policy_violation", "It was flagged"),
        (Stage::Failed | Stage::Cancelled, _) => reply(500, json!({"detail": "Internal error"})),
        (Stage::Done, "image") => {
            let count = job.input["num_images"].as_u64().unwrap_or(1) as usize;
            reply(
                200,
                json!({"images": vec![file; count], "has_nsfw_concepts": [is_filtered]}),
            )
        }
        (Stage::Done, field) => reply(200, json!({field: file})),
    }
}
