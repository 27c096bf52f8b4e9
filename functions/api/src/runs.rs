//! One call of a run, its approval, and cancelling.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use moratus_core::decide::Command;
use moratus_core::event::{Event, NumberedEvent};
use moratus_core::fact::Answer;
use moratus_core::problem::{Code, Detail};
use moratus_http::{ApiError, Caller, Path, body, run_id, visible_run};
use moratus_store::Services;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::run_view::{RunView, run_view};

const MAX_REASON_CHARS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ApprovalRequest")]
pub struct Decision {
    approve: bool,
    /// The model reads it with a denial.
    #[schemars(length(max = MAX_REASON_CHARS))]
    reason: Option<String>,
}

pub async fn call(
    State(Services { store, bucket, .. }): State<Services>,
    Caller(owner): Caller,
    Path((id, call_id)): Path<(String, String)>,
) -> Result<Json<Value>, ApiError> {
    let run = visible_run(&store, &run_id(&owner, &id)?).await?;
    let call = run
        .call(&call_id)
        .ok_or_else(|| ApiError::not_found("call"))?;
    let (whole_arguments, whole_result) = tokio::try_join!(
        bucket.whole_arguments(call),
        store.whole_result(&owner, call)
    )?;
    let mut reply = json!({"call": null, "result": null});
    for numbered in &run.events {
        match &numbered.event {
            Event::ToolCall { call_id, .. } if *call_id == call.id => {
                reply["call"] = json!(numbered);
                reply["call"]["arguments"] = whole_arguments.clone();
            }
            Event::ToolResult {
                call_id, name, row, ..
            } if *call_id == call.id => {
                let mut output = whole_result.clone().unwrap_or_default();
                output.error = output.error.map(|it| it.for_user(run.options.locale));
                let (call_id, name, row) = (call_id.clone(), name.clone(), row.clone());
                let event = Event::ToolResult {
                    call_id,
                    name,
                    row,
                    output,
                };
                reply["result"] = json!(NumberedEvent {
                    event,
                    at: numbered.at.clone(),
                    seq: numbered.seq
                });
            }
            _ => {}
        }
    }
    Ok(Json(reply))
}

/// Not counted as a write, since each call takes one answer only.
pub async fn approval(
    State(services): State<Services>,
    Caller(owner): Caller,
    Path((id, call_id)): Path<(String, String)>,
    body: Body,
) -> Result<Json<RunView>, ApiError> {
    let Decision { approve, reason } = body::read(body).await?;
    if reason
        .as_ref()
        .is_some_and(|it| it.chars().count() > MAX_REASON_CHARS)
    {
        let rule = format!("may be at most {MAX_REASON_CHARS} characters");
        return Err(ApiError::invalid_fields(vec![Detail::new("/reason", rule)]));
    }
    let run = visible_run(&services.store, &run_id(&owner, &id)?).await?;
    run.call(&call_id)
        .ok_or_else(|| ApiError::not_found("call"))?;
    let answer = Command::Answer {
        call_id: call_id.clone(),
        approve,
        reason,
    };
    let run = services.store.update(run, &answer).await?;
    services.announce_change(&run).await;
    let call = run.call(&call_id).filter(|call| !call.is_function());
    let why_not = match (call.and_then(|call| call.answer), approve) {
        (Some(Answer::Approved), true) | (Some(Answer::Denied | Answer::Expired), false) => {
            return Ok(Json(run_view(&run)));
        }
        (Some(Answer::Approved), _) => "This call has already been approved.",
        (Some(Answer::Denied), _) => "This call has already been denied.",
        (Some(Answer::Expired), _) => "The time to approve this call has passed.",
        (None | Some(Answer::Returned), _) => "This call is not waiting for approval.",
    };
    Err(ApiError::new(Code::ApprovalClosed, why_not))
}

/// Not counted as a write: stopping must work when an owner is over every limit.
pub async fn cancel(
    State(services): State<Services>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<RunView>, ApiError> {
    let run = visible_run(&services.store, &run_id(&owner, &id)?).await?;
    Ok(Json(run_view(&*services.cancel(run).await?)))
}
