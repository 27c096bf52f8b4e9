//! Every error reply.

use std::time::Duration;

use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use moratus_core::locale::Locale;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_store::is_disk_full;
use schemars::JsonSchema;
use serde::Serialize;

use crate::preferred_locale;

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

    pub fn forbidden(message: impl Into<String>) -> ApiError {
        ApiError::new(Code::Forbidden, message)
    }

    pub fn invalid_field(path: &str, rule: impl Into<String>) -> ApiError {
        ApiError::invalid_fields(vec![Detail::new(path, rule)])
    }

    pub fn invalid_fields(details: Vec<Detail>) -> ApiError {
        let mut error = ApiError::invalid("The request is not valid: see the details.");
        error.problem.details = details;
        error
    }

    pub fn disk_full() -> ApiError {
        let message = "The disk of the server's data folder is full.";
        ApiError::new(Code::Unavailable, message).retry_after(Duration::from_secs(60))
    }

    /// For a request that names its locale, which outranks `Accept-Language`.
    pub fn in_locale(mut self, locale: Option<Locale>) -> ApiError {
        if let Some(locale) = locale {
            self.problem = self.problem.for_user(locale);
        }
        self
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub fn status(&self) -> StatusCode {
        match self.problem.code {
            Code::InvalidRequest | Code::BlockedAddress => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Code::IdempotencyConflict
            | Code::NothingToRetry
            | Code::BatchRunning
            | Code::UploadIncomplete
            | Code::ConversationBusy
            | Code::ApprovalClosed => StatusCode::CONFLICT,
            Code::SignInFailed => StatusCode::UNPROCESSABLE_ENTITY,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::RateLimited | Code::QuotaExceeded => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    pub fn problem_mut(&mut self) -> &mut Problem {
        &mut self.problem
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
        if is_disk_full(&error) {
            return ApiError::disk_full();
        }
        ApiError::new(
            Code::Unavailable,
            "The server could not do this just now. Try again.",
        )
        .retry_after(Duration::from_secs(1))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = self.status();
        let error = self.problem.clone().for_user(Locale::default());
        let mut response = (status, Json(ErrorReply { error })).into_response();
        response.extensions_mut().insert(self.problem);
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

/// Gives unknown routes and methods the same error shape as everything else, and words each error
/// in its caller's language.
pub fn with_json_errors(router: Router) -> Router {
    router
        .fallback(async || ApiError::not_found("route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                Code::MethodNotAllowed,
                "This route does not take that method.",
            )
        })
        .layer(from_fn(in_callers_language))
}

async fn in_callers_language(request: Request, next: Next) -> Response {
    let locale = preferred_locale(request.headers());
    let mut response = next.run(request).await;
    if let (Some(locale), Some(problem)) = (locale, response.extensions_mut().remove::<Problem>()) {
        let error = problem.for_user(locale);
        *response.body_mut() = Json(ErrorReply { error }).into_response().into_body();
        response.headers_mut().remove(CONTENT_LENGTH);
    }
    response
}
