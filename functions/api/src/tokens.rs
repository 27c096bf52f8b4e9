//! `POST /v1/tokens`: a short-lived credential for one end user.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::CACHE_CONTROL;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_core::time::DateTime;
use moratus_http::{ApiError, Identity, MAX_USER_BYTES, USER_RULE, bearer, body, is_user_id};
use moratus_store::clock;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Api;

const DEFAULT_SECONDS: u64 = 60 * 60;
const MAX_SECONDS: u64 = 24 * DEFAULT_SECONDS;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TokenRequest {
    /// As in `Moratus-User`.
    #[schemars(length(min = 1, max = MAX_USER_BYTES), pattern("^[!-~]+$"))]
    user: String,
    /// The only one that the token may use.
    assistant: Option<String>,
    /// In seconds. An hour by default.
    #[schemars(range(min = 1, max = MAX_SECONDS))]
    expires_in: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Token {
    token: String,
    expires_at: DateTime,
}

pub async fn create(
    State(api): State<Api>,
    caller: Identity,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    caller.ensure_key_owner()?;
    let TokenRequest {
        user,
        assistant,
        expires_in,
    } = body::read(body).await?;
    if !is_user_id(&user) {
        return Err(ApiError::invalid_field("/user", USER_RULE));
    }
    let seconds = expires_in.unwrap_or(DEFAULT_SECONDS);
    if !(1..=MAX_SECONDS).contains(&seconds) {
        return Err(ApiError::invalid_field(
            "/expires_in",
            format!("must be from 1 to {MAX_SECONDS}"),
        ));
    }
    if let Some(name) = &assistant {
        api.assistant(&caller, name).await?;
    }
    let (user, key) = (
        caller.owner.user(&user),
        bearer(&headers).unwrap_or_default(),
    );
    api.admission.admit_write(&user).await?;
    let ends_at = clock::now() + Duration::from_secs(seconds);
    let token = Token {
        token: api
            .services
            .store
            .add_token(key, user, assistant, ends_at)
            .await?,
        expires_at: ends_at.into(),
    };
    Ok((
        StatusCode::CREATED,
        [(CACHE_CONTROL, "no-store")],
        Json(token),
    )
        .into_response())
}
