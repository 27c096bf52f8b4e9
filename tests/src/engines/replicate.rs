use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::HeaderMap;
use axum::middleware::map_request;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Desk, Job, Stage, job, reply, unauthorized};

pub const MODELS: [&str; 3] = [
    "black-forest-labs/flux-2-pro",
    "bytedance/seedance-2.0-fast",
    "elevenlabs/music",
];

pub fn routes() -> Router<Arc<Desk>> {
    Router::new()
        .route("/v1/models/{owner}/{name}/predictions", post(of_model))
        .route("/v1/predictions", post(of_version))
        .route("/v1/predictions/{id}", get(look))
        .route("/v1/predictions/{id}/cancel", post(cancel))
        .layer(map_request(async |request: Request| {
            unauthorized(request.headers(), "Bearer").map_or(Ok(request), Err)
        }))
}

async fn of_model(
    State(desk): State<Arc<Desk>>,
    Path((owner, name)): Path<(String, String)>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let model = format!("{owner}/{name}");
    create(&desk, job(&model, body["input"].clone(), headers)).await
}

async fn of_version(
    State(desk): State<Arc<Desk>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let version = body["version"].as_str().unwrap();
    create(&desk, job(version, body["input"].clone(), headers)).await
}

async fn create(desk: &Desk, job: Job) -> Response {
    if let Some(field) = job.bad_input(Value::as_u64) {
        let detail = format!("- input.{field}: not an allowed value\n");
        return reply(
            422,
            json!({"title": "Input validation failed", "detail": detail}),
        );
    }
    match desk.take(job.clone()).await {
        Ok(id) => reply(201, prediction(desk, id, &job, Stage::Queued)),
        Err(refusal) => *refusal,
    }
}

async fn look(State(desk): State<Arc<Desk>>, Path(id): Path<usize>) -> Response {
    report(&desk, id, desk.look(id))
}

async fn cancel(State(desk): State<Arc<Desk>>, Path(id): Path<usize>) -> Response {
    report(&desk, id, desk.cancel(id))
}

fn report(desk: &Desk, id: usize, job: Option<Job>) -> Response {
    match job {
        Some(job) => reply(200, prediction(desk, id, &job, job.stage())),
        None => reply(503, Value::Null),
    }
}

fn prediction(desk: &Desk, id: usize, job: &Job, stage: Stage) -> Value {
    let (status, error) = match stage {
        Stage::Queued => ("starting", None),
        Stage::Running => ("processing", None),
        Stage::Done => ("succeeded", None),
        Stage::Refused => ("failed", Some("The input was flagged as sensitive. (E005)")),
        Stage::Failed => ("failed", Some("CUDA ran out of memory")),
        Stage::Cancelled => ("canceled", None),
    };
    let url = desk.own_url(&format!("/replicate/v1/predictions/{id}"));
    json!({
        "id": id.to_string(),
        "model": job.model,
        "version": "hidden",
        "status": status,
        "input": job.input,
        "output": (stage == Stage::Done).then(|| desk.outside_url(&format!("/files/{id}"))),
        "error": error,
        "logs": if stage == Stage::Running { "Seed 7\n 40%|████      | 4/10 [00:02<00:03]\n" } else { "" },
        "urls": {"get": url, "cancel": format!("{url}/cancel")},
    })
}
