//! Sorts a server's errors into those worth a retry and those that name a setting to fix.

use std::fmt::Debug;
use std::time::Duration;

use moratus_core::decide::Failure;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::one_line;
use serde_json::{Value, json};

use super::{MAX_STREAMED_CALLS, text};

const MAX_REASON_CHARS: usize = 300;
const BILLING_SIGNS: [&str; 4] = [
    "insufficient_quota",
    "billing_not_active",
    "billing_error",
    "credit balance",
];
const OVERFLOW_SIGNS: [&str; 9] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "input is too long",
    "input token count",
    "too many input tokens",
];

pub fn unreachable(error: impl Debug) -> Failure {
    tracing::warn!(?error, "the model server did not answer");
    unavailable("The model server did not answer. Check MORATUS_MODEL_URL.")
}

pub fn broke_off() -> Failure {
    unavailable(
        "The model's reply broke off, or was not in the format of the provider in MORATUS_MODEL.",
    )
}

pub fn too_many_calls() -> Failure {
    let message = format!("The model made more than {MAX_STREAMED_CALLS} calls in one step.");
    Failure::Final(Problem::new(Code::ModelUnavailable, message))
}

fn unavailable(message: impl Into<String>) -> Failure {
    Failure::retryable(Problem::new(Code::ModelUnavailable, message))
}

pub fn overflow() -> Failure {
    let message = "The message does not fit the model's context, even with the rest of the chat summarised. Shorten it, or check MORATUS_MODEL_CONTEXT.";
    Failure::Final(Problem::new(Code::ContextOverflow, message))
}

/// Reads any provider's reason for stopping. Calls count whatever it says, since some servers say
/// `stop` with them.
pub fn is_cut_off(stop_reason: Option<&str>) -> Result<bool, Failure> {
    match stop_reason {
        None | Some("error") => Err(broke_off()),
        Some("content_filter" | "content_filtered" | "guardrail_intervened" | "refusal") => {
            let message = "The model's provider filtered the reply.";
            Err(Failure::Final(Problem::new(Code::ContentFiltered, message)))
        }
        Some("malformed_model_output" | "malformed_tool_use" | "schema_enforcement_failed") => {
            Err(unavailable("The model's reply was malformed."))
        }
        Some("model_context_window_exceeded") => Err(overflow()),
        Some(reason) => Ok(matches!(reason, "length" | "max_tokens")),
    }
}

/// An error that came after the status 200, so only its type or code says what kind it is.
pub fn in_stream(error: &Value) -> Failure {
    let named = |name: &str| match name {
        "invalid_request_error" | "context_length_exceeded" | "invalid_prompt" => Some(400),
        "authentication_error" | "permission_error" => Some(401),
        "not_found_error" => Some(404),
        _ if name.contains("policy") => Some(400),
        _ => None,
    };
    let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
    let status = status
        .or(named(text(&error["code"])))
        .or(named(text(&error["type"])));
    refusal(
        status.unwrap_or(500),
        &json!({"error": error}),
        Duration::ZERO,
    )
}

/// Follows a server's own word on whether to retry, where its status left that open.
pub fn advised(failure: Failure, should_retry: Option<bool>, retry_after: Duration) -> Failure {
    match (failure, should_retry) {
        (Failure::Retryable { problem, .. }, Some(false)) => {
            Failure::Final(Problem::new(Code::ModelUnavailable, problem.message))
        }
        (Failure::Final(problem), Some(true)) if problem.code == Code::ModelRejected => {
            Failure::Retryable {
                problem,
                retry_after,
            }
        }
        (failure, _) => failure,
    }
}

pub fn refusal(status: u16, body: &Value, retry_after: Duration) -> Failure {
    // Gemini wraps its error in a list, and some servers give a bare message.
    let error = &body.get(0).unwrap_or(body)["error"];
    let reason = error["message"]
        .as_str()
        .or(error.as_str())
        .or(body["message"].as_str());
    let reason = one_line(reason.unwrap_or("no reason given"), MAX_REASON_CHARS);
    let signs = format!("{} {} {reason}", error["type"], error["code"]).to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| signs.contains(word));
    let (code, message) = match status {
        _ if status == 402 || says(&BILLING_SIGNS) => (
            Code::ModelBilling,
            "The account of MORATUS_MODEL_KEY is out of credit or over its spending limit."
                .to_owned(),
        ),
        // The reason is left out because it may quote the key.
        401 | 403 => (
            Code::ModelUnauthorized,
            "The model server refused MORATUS_MODEL_KEY.".to_owned(),
        ),
        400 | 413 if status == 413 || says(&OVERFLOW_SIGNS) => return overflow(),
        408 | 409 | 429 | 500.. => {
            let message = format!("The model server is unavailable (HTTP {status}).");
            // The reason is not logged, since it may quote the prompt.
            tracing::warn!(status, "the model server failed");
            // A batch slows down for the first. The run's own error is always the second.
            let code = if status == 429 {
                Code::RateLimited
            } else {
                Code::ModelUnavailable
            };
            let problem = Problem::new(code, message);
            return Failure::Retryable {
                problem,
                retry_after,
            };
        }
        _ => (
            Code::ModelRejected,
            format!(
                "The model server refused the request (HTTP {status}: {reason}). Check MORATUS_MODEL and MORATUS_MODEL_URL."
            ),
        ),
    };
    Failure::Final(Problem::new(code, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passing_errors_are_retried() {
        for (status, error, expected) in [
            (429, json!({"type": "rate_limit_error"}), None),
            (503, json!("overloaded"), None),
            (
                429,
                json!({"type": "insufficient_quota"}),
                Some(Code::ModelBilling),
            ),
            (
                429,
                json!({"code": "insufficient_quota"}),
                Some(Code::ModelBilling),
            ),
            (
                401,
                json!({"message": "bad key"}),
                Some(Code::ModelUnauthorized),
            ),
            (
                400,
                json!({"code": "context_length_exceeded"}),
                Some(Code::ContextOverflow),
            ),
            (
                404,
                json!({"message": "no such model"}),
                Some(Code::ModelRejected),
            ),
        ] {
            let code = match refusal(status, &json!({"error": error}), Duration::ZERO) {
                Failure::Final(problem) => Some(problem.code),
                Failure::Retryable { .. } => None,
            };
            assert_eq!(code, expected, "{status} {error}");
        }
    }
}
