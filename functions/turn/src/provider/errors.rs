//! Sorts a server's errors into those worth a retry and those that name a setting to fix.

use std::fmt::Debug;
use std::time::Duration;

use jiff::SignedDuration;
use moratus_core::decide::Failure;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::one_line;
use serde_json::{Value, json};

use super::{MAX_STREAMED_CALLS, text};

const MAX_REASON_CHARS: usize = 300;
const BILLING_SIGNS: [&str; 8] = [
    "insufficient_quota",
    "billing_not_active",
    "billing_error",
    "credit balance",
    "spending limit",
    "spend limit",
    "spend_limit",
    "specified api usage limit",
];
const RATE_SIGNS: [&str; 6] = [
    "rate_limit",
    "rate limit",
    "tokens per min",
    "resource_exhausted",
    "too_many_requests",
    "too many requests",
];
const OVERFLOW_SIGNS: [&str; 12] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "input is too long",
    "input token count",
    "too many input tokens",
    "maximum prompt length",
    "model token limit",
    "maximum model length",
];
const FILTER_SIGNS: [&str; 5] = [
    "content_filter",
    "content_policy",
    "content management policy",
    "data_inspection_failed",
    "was flagged",
];
/// Groq's, for a reply that it could not parse.
const MALFORMED_SIGNS: [&str; 2] = ["tool_use_failed", "output_parse_failed"];
const IMAGE_SIGNS: [&str; 3] = ["image", "multimodal", "mmproj"];
const TOO_MANY_BYTES: &str = "The request is larger than the model server takes (HTTP 413).";
const BEFORE_A_WAIT: [&str; 4] = [
    "try again in ",
    "retry in ",
    "retry after ",
    "\"retrydelay\":\"",
];

pub fn unreachable(error: impl Debug) -> Failure {
    tracing::warn!(?error, "the model server did not answer");
    outage("The model server did not answer. Check MORATUS_MODEL_URL.")
}

pub fn outage(message: &str) -> Failure {
    busy(
        Problem::new(Code::ModelUnavailable, message),
        Duration::ZERO,
    )
}

/// The step fills in its patience.
fn busy(problem: Problem, retry_after: Duration) -> Failure {
    Failure::Busy {
        problem,
        retry_after,
        patience: Duration::ZERO,
    }
}

pub fn broke_off() -> Failure {
    let message =
        "The model's reply broke off, or was not in the format of the provider in MORATUS_MODEL.";
    Failure::retryable(Problem::new(Code::ModelUnavailable, message))
}

pub fn malformed(how: &str) -> Failure {
    let message = format!("The model's reply could not be used: {how}.");
    Failure::retryable(Problem::new(Code::ModelUnavailable, message))
}

pub fn filtered(reason: &str) -> Failure {
    let message = format!("The model's provider filtered the request or the reply ({reason}).");
    Failure::Final(Problem::new(Code::ContentFiltered, message))
}

pub fn too_many_calls() -> Failure {
    let message = format!("The model made more than {MAX_STREAMED_CALLS} calls in one step.");
    Failure::Final(Problem::new(Code::ModelUnavailable, message))
}

pub fn overflow() -> Failure {
    let message = "The message does not fit the model's context, even with the rest of the chat summarised. Shorten it, or check MORATUS_MODEL_CONTEXT.";
    Failure::Final(Problem::new(Code::ContextOverflow, message))
}

/// Whether the server refused the request for a reason that has these words.
pub fn is_rejected_for(failure: &Failure, words: &str) -> bool {
    matches!(failure, Failure::Final(problem)
        if problem.code == Code::ModelRejected && problem.message.to_lowercase().contains(words))
}

/// The server's reason, if it may be about an image. Servers word that in too many ways to list, so
/// any refusal counts: if it is for something else, it comes again.
pub fn refusal_of_images(failure: &Failure) -> Option<String> {
    let (is_refusal, problem) = match failure {
        Failure::Final(it) => (
            [Code::ModelRejected, Code::ContentFiltered].contains(&it.code)
                || it.message.contains(TOO_MANY_BYTES),
            it,
        ),
        // llama.cpp and Ollama answer 500 for a model that cannot see.
        Failure::Busy { problem, .. } => (
            problem.code == Code::ModelUnavailable
                && IMAGE_SIGNS
                    .iter()
                    .any(|it| problem.message.to_lowercase().contains(it)),
            problem,
        ),
        Failure::Retryable { .. } | Failure::OverQuota { .. } => return None,
    };
    is_refusal.then(|| {
        format!(
            "The request with this image was refused. {}",
            problem.message
        )
    })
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
        (Failure::Busy { problem, .. }, Some(false)) => {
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
    // Gemini wraps its error in a list, and Mistral and Bedrock give its fields with no wrapper.
    let body = body.get(0).unwrap_or(body);
    let error = body.get("error").unwrap_or(body);
    let whole_reason = reason_of(error).or_else(|| reason_of(body));
    let whole_reason = whole_reason.unwrap_or_else(|| "no reason given".to_owned());
    let signs = format!(
        "{} {} {} {whole_reason}",
        error["type"], error["code"], error["status"]
    );
    let (signs, reason) = (
        signs.to_lowercase(),
        one_line(&whole_reason, MAX_REASON_CHARS),
    );
    let says = |words: &[&str]| words.iter().any(|word| signs.contains(word));
    let retry_after = retry_after.max(wait_in(&error.to_string().to_lowercase()));
    let (code, message) = match status {
        _ if status == 402 || says(&BILLING_SIGNS) => (
            Code::ModelBilling,
            format!(
                "The account of MORATUS_MODEL_KEY is out of credit or over its spending limit ({reason})."
            ),
        ),
        _ if status == 429 || says(&RATE_SIGNS) => {
            tracing::warn!(status, "the model is rate-limited");
            // A batch waits longer for this code. The run's own error is `model_unavailable`.
            let message = format!("The model server is rate-limited (HTTP {status}: {reason}).");
            return busy(Problem::new(Code::RateLimited, message), retry_after);
        }
        _ if says(&FILTER_SIGNS) => return filtered(&reason),
        _ if says(&MALFORMED_SIGNS) => return malformed("its server could not parse it"),
        // The reason is left out because it may quote the key.
        401 | 403 => (
            Code::ModelUnauthorized,
            "The model server refused MORATUS_MODEL_KEY.".to_owned(),
        ),
        400 | 413 | 422 if says(&OVERFLOW_SIGNS) => return overflow(),
        413 => (
            Code::ContextOverflow,
            format!("{TOO_MANY_BYTES} Shorten the message."),
        ),
        408 | 409 | 500.. => {
            // The reason is not logged, since it may quote the prompt.
            tracing::warn!(status, "the model server failed");
            let message = format!("The model server is unavailable (HTTP {status}: {reason}).");
            return busy(Problem::new(Code::ModelUnavailable, message), retry_after);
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

/// OpenRouter has the real provider's error in `metadata.raw`, and Mistral an object as its message.
fn reason_of(error: &Value) -> Option<String> {
    let raw = &error["metadata"]["raw"];
    let places = [raw, &error["message"], &error["detail"]];
    let found = places.into_iter().find(|place| !place.is_null());
    match found.or(error.is_string().then_some(error))? {
        Value::String(reason) => Some(reason.clone()),
        other => Some(other.to_string()),
    }
}

/// A wait that an error asks for in its own words, such as "try again in 1m4.5s".
fn wait_in(error: &str) -> Duration {
    let waits = BEFORE_A_WAIT.iter().filter_map(|before| {
        let rest = error.split_once(before)?.1;
        let mut words = rest
            .split([' ', '"', ','])
            .map(|word| word.trim_end_matches('.'));
        let (first, second) = (words.next()?, words.next().unwrap_or_default());
        let wait = first
            .parse()
            .or_else(|_| format!("{first} {second}").parse());
        wait.ok().map(SignedDuration::unsigned_abs)
    });
    waits.max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(status: u16, body: &str) -> String {
        match refusal(status, &body.parse().unwrap(), Duration::ZERO) {
            Failure::Final(problem) => format!("{:?}: {}", problem.code, problem.message),
            Failure::Busy {
                problem,
                retry_after,
                ..
            } => format!("wait {:?} {retry_after:?}", problem.code),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn each_provider_s_error_has_its_code_its_reason_and_its_wait() {
        #[rustfmt::skip]
        let cases = [
            (503, r#"{"error": "overloaded"}"#, "wait ModelUnavailable 0ns"),
            (429, r#"[{"error": {"message": "Check your plan and billing details.", "details": [{"retryDelay": "37s"}]}}]"#, "wait RateLimited 37s"),
            (429, r#"{"error": {"message": "Please try again in 1m4.5s. More?"}}"#, "wait RateLimited 64.5s"),
            (429, r#"{"error": {"message": "Please retry after 20 seconds."}}"#, "wait RateLimited 20s"),
            (413, r#"{"error": {"message": "Too large on tokens per minute (TPM)", "code": "rate_limit_exceeded"}}"#, "wait RateLimited"),
            (500, r#"{"error": {"code": "rate_limit_exceeded", "message": "Try again in 250ms."}}"#, "wait RateLimited 250ms"),
            (429, r#"{"error": {"type": "insufficient_quota"}}"#, "ModelBilling"),
            (403, r#"{"error": "Your team has reached its monthly spending limit."}"#, "ModelBilling"),
            (400, r#"{"error": {"message": "You have reached your specified API usage limits."}}"#, "ModelBilling"),
            (401, r#"{"error": {"message": "bad key"}}"#, "ModelUnauthorized"),
            (400, r#"{"error": {"code": "content_filter", "message": "Filtered."}}"#, "ContentFiltered"),
            (400, r#"{"error": {"code": "tool_use_failed"}}"#, "Retryable"),
            (413, "{}", "ContextOverflow"),
            (400, r#"{"error": {"code": "context_length_exceeded"}}"#, "ContextOverflow"),
            (400, r#"{"code": "Invalid", "error": "This model's maximum prompt length is 131072"}"#, "ContextOverflow"),
            (400, r#"{"error": {"message": "Your request exceeded model token limit: 8192"}}"#, "ContextOverflow"),
            (400, r#"{"error": {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}}"#, "ContextOverflow"),
            (400, r#"{"error": {"message": "Provider returned error", "metadata": {"raw": "bad signature"}}}"#, "bad signature"),
            (422, r#"{"object": "error", "message": {"detail": [{"msg": "Extra inputs"}]}}"#, "Extra inputs"),
            (404, r#"{"error": {"message": "no such model"}}"#, "ModelRejected"),
        ];
        for (status, body, expected) in cases {
            let sorted = sorted(status, body);
            assert!(sorted.contains(expected), "{body}: {sorted}");
        }
    }
}
