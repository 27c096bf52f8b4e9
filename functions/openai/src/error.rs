//! Errors in OpenAI's shape. The path of a problem's first detail is the parameter's name.

use axum::Json;
use axum::http::header::{CACHE_CONTROL, CONTENT_LENGTH, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::text::shorten;
use moratus_http::ApiError;
use serde_json::{Value, json};

const MAX_PARAM_CHARS: usize = 200;

/// `rule` is worded to follow the parameter's name.
pub fn about(code: Code, param: &str, rule: impl Into<String>) -> ApiError {
    let details = vec![Detail::new(shorten(param, MAX_PARAM_CHARS), rule)];
    Problem::new(code, "").with_details(details).into()
}

pub fn invalid(param: &str, rule: impl Into<String>) -> ApiError {
    about(Code::InvalidRequest, param, rule)
}

pub fn body(problem: &Problem) -> Value {
    let param = problem.details.first().map(|it| it.path.as_str());
    let (kind, code) = match (problem.code, param) {
        (Code::NotFound, Some("model")) => ("invalid_request_error", json!("model_not_found")),
        (Code::NotFound, Some("previous_response_id")) => (
            "invalid_request_error",
            json!("previous_response_not_found"),
        ),
        (Code::Unauthorized, _) => ("invalid_request_error", json!("invalid_api_key")),
        (Code::ContextOverflow, _) => ("invalid_request_error", json!("context_length_exceeded")),
        (Code::QuotaExceeded, _) => ("insufficient_quota", json!("insufficient_quota")),
        (Code::RateLimited, _) => ("rate_limit_error", json!("rate_limit_exceeded")),
        (code, _) if status_of(problem).is_server_error() => ("server_error", json!(code)),
        (code, _) => ("invalid_request_error", json!(code)),
    };
    json!({"error": {"message": message(problem), "type": kind, "param": param, "code": code}})
}

fn message(problem: &Problem) -> String {
    let is_said = problem.code != Code::InvalidRequest || problem.details.is_empty();
    let own = Some(problem.message.clone()).filter(|it| is_said && !it.is_empty());
    let details = problem
        .details
        .iter()
        .map(|it| format!("`{}` {}.", it.path, it.message));
    Vec::from_iter(own.into_iter().chain(details)).join(" ")
}

/// The run's own codes have no status in our API, where a failed run is no failed request.
fn status_of(problem: &Problem) -> StatusCode {
    match problem.code {
        Code::ContextOverflow | Code::ContentFiltered => StatusCode::BAD_REQUEST,
        Code::Cancelled => StatusCode::CONFLICT,
        _ => ApiError::from(problem.clone()).status(),
    }
}

pub async fn in_their_shape(mut response: Response) -> Response {
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        *response.status_mut() = status_of(&problem);
        *response.body_mut() = Json(body(&problem)).into_response().into_body();
        // The SDKs would repeat every 409, 429 and 5xx.
        let may_pass = matches!(
            problem.code,
            Code::Unavailable | Code::RateLimited | Code::ConversationBusy
        );
        let should_retry = HeaderValue::from_static(if may_pass { "true" } else { "false" });
        response
            .headers_mut()
            .insert("x-should-retry", should_retry);
        response.headers_mut().remove(CONTENT_LENGTH);
    }
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
