//! One call of a run, and cancelling.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use moratus_core::decide::Command;
use moratus_core::event::Event;
use moratus_core::run::Run;
use moratus_http::{ApiError, Caller, Path, run_id, visible_run};
use moratus_runtime::Services;
use serde_json::{Value, json};

pub async fn call(
    State(Services { store, bucket, .. }): State<Services>,
    Caller(owner): Caller,
    Path((id, call_id)): Path<(String, String)>,
) -> Result<Json<Value>, ApiError> {
    let run = visible_run(&store, &run_id(&owner, &id)?).await?;
    let call = run
        .call(&call_id)
        .ok_or_else(|| ApiError::not_found("call"))?;
    let (whole_arguments, whole_result) =
        tokio::try_join!(bucket.whole_arguments(call), bucket.whole_result(call))?;
    let mut reply = json!({"call": null, "result": null});
    for numbered in &run.events {
        match &numbered.event {
            Event::ToolCall { call_id, .. } if *call_id == call.id => {
                reply["call"] = json!(numbered);
                reply["call"]["arguments"] = whole_arguments.clone();
            }
            Event::ToolResult { call_id, .. } if *call_id == call.id => {
                reply["result"] = json!(numbered);
                if let Some(pages) = whole_result.as_ref().and_then(|whole| whole.pages.as_ref()) {
                    reply["result"]["pages"] = json!(pages);
                }
            }
            _ => {}
        }
    }
    Ok(Json(reply))
}

/// Not counted as a write: stopping must work when an owner is over every limit.
pub async fn cancel(
    State(services): State<Services>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let run = visible_run(&services.store, &run_id(&owner, &id)?).await?;
    Ok(Json(stop(&services, run).await?.view()))
}

/// Ends a run, and has the providers of its jobs told.
pub async fn stop(services: &Services, run: Arc<Run>) -> anyhow::Result<Arc<Run>> {
    let run = services.store.update(run, &Command::Cancel).await?;
    let reminders = run.abandoned_jobs().map(|call| run.reminder(call.work()));
    let reminders = Vec::from_iter(reminders);
    if let Err(error) = services.queues.send(reminders).await {
        tracing::warn!(error = format!("{error:#}"), "a recall is left to sweep");
    }
    Ok(run)
}
