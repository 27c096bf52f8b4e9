//! Every error reply.

use std::time::Duration;

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use moratus_core::problem::{Code, Detail, Problem};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct ErrorReply {
    error: Problem,
}

#[derive(Debug)]
pub struct ApiError {
    problem: Problem,
    retry_after: Option<Duration>,
}

impl ApiError {
    pub fn new(code: Code, message: impl Into<String>) -> ApiError {
        ApiError {
            problem: Problem::new(code, message),
            retry_after: None,
        }
    }

    /// Also the answer to another owner's id.
    pub fn not_found(thing: &str) -> ApiError {
        ApiError::new(Code::NotFound, format!("There is no such {thing}."))
    }

    pub fn invalid(message: impl Into<String>) -> ApiError {
        ApiError::new(Code::InvalidRequest, message)
    }

    pub fn invalid_fields(details: Vec<Detail>) -> ApiError {
        let mut error = ApiError::invalid("The request is not valid: see the details.");
        error.problem.details = details;
        error
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub fn retry_after(mut self, wait: Duration) -> ApiError {
        self.retry_after = Some(wait);
        self
    }
}

impl From<Problem> for ApiError {
    fn from(problem: Problem) -> ApiError {
        ApiError {
            problem,
            retry_after: None,
        }
    }
}

impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> ApiError {
        tracing::error!(error = format!("{error:#}"), "a request failed");
        ApiError::new(
            Code::Unavailable,
            "The server could not do this just now. Try again.",
        )
        .retry_after(Duration::from_secs(1))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match self.problem.code {
            Code::InvalidRequest | Code::BlockedAddress => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Code::IdempotencyConflict
            | Code::NothingToRetry
            | Code::ConversationBusy
            | Code::ApprovalClosed => StatusCode::CONFLICT,
            Code::SignInFailed => StatusCode::UNPROCESSABLE_ENTITY,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::RateLimited | Code::QuotaExceeded => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        let error = self.problem;
        let mut response = (status, Json(ErrorReply { error })).into_response();
        let headers = response.headers_mut();
        if let Some(wait) = self.retry_after {
            headers.insert(RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).into());
        }
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// Gives unknown routes and methods the same error shape as everything else.
pub fn with_json_errors(router: Router) -> Router {
    router
        .fallback(async || ApiError::not_found("route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                Code::MethodNotAllowed,
                "This route does not take that method.",
            )
        })
}
