//! `POST /v1/runs/{id}/calls/{call_id}/result`: what the caller's own function gave.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use moratus_core::decide::Command;
use moratus_core::event::WaitsFor;
use moratus_core::fact::Answer;
use moratus_core::output::Output;
use moratus_core::problem::{Code, Problem};
use moratus_http::{ApiError, Caller, Path, body, run_id, visible_run};
use moratus_store::Services;
use moratus_tools::MAX_RESULT_BYTES;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::run_view::{RunView, run_view};

const MAX_ERROR_CHARS: usize = 10_000;

/// Has exactly one of the two.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FunctionResult {
    /// What the model reads. At most 1 MB.
    content: Option<String>,
    /// Fails the call, and the model reads this.
    #[schemars(length(max = MAX_ERROR_CHARS))]
    error: Option<String>,
}

impl FunctionResult {
    fn into_output(self) -> Result<Output, ApiError> {
        match (self.content, self.error) {
            (Some(text), None) if text.len() > MAX_RESULT_BYTES => Err(ApiError::new(
                Code::TooLarge,
                "A function's result may be at most 1 MB.",
            )),
            (Some(text), None) => Ok(Output::of_text(text)),
            (None, Some(error)) if error.chars().count() > MAX_ERROR_CHARS => {
                Err(ApiError::invalid_field(
                    "/error",
                    format!("may be at most {MAX_ERROR_CHARS} characters"),
                ))
            }
            (None, Some(error)) => Ok(Problem::new(Code::ToolError, error).into()),
            _ => Err(ApiError::invalid_field(
                "/content",
                "give exactly one of `content` and `error`",
            )),
        }
    }
}

/// Not counted as a write, since each call takes one result only.
pub async fn post(
    State(services): State<Services>,
    Caller(owner): Caller,
    Path((id, call_id)): Path<(String, String)>,
    body: Body,
) -> Result<Json<RunView>, ApiError> {
    let Services { store, bucket, .. } = &services;
    let sent = body::read::<FunctionResult>(body).await?.into_output()?;
    let mut run = visible_run(store, &run_id(&owner, &id)?).await?;
    let missing = || ApiError::not_found("call");
    if run.call(&call_id).ok_or_else(missing)?.waits_for() == Some(WaitsFor::Result) {
        let (output, stored) = bucket.put_returned(&run.id.chat, sent.clone()).await?;
        let call_id = call_id.clone();
        run = store
            .update(
                run,
                &Command::Return {
                    call_id,
                    output,
                    stored,
                },
            )
            .await?;
    }
    services.announce_change(&run).await;
    let call = run.call(&call_id).ok_or_else(missing)?;
    let why_not = match call.answer.filter(|_| call.is_function()) {
        Some(Answer::Returned) => {
            let mut first = store.whole_result(&owner, call).await?.unwrap_or_default();
            first.remove_user_messages();
            if first == sent {
                return Ok(Json(run_view(&run)));
            }
            "This call already has another result."
        }
        Some(_) => "The time to give this call's result has passed.",
        None => "This call is not waiting for a result.",
    };
    Err(ApiError::new(Code::ApprovalClosed, why_not))
}
