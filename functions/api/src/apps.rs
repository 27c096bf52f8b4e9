//! `/v1/apps`.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use moratus_apps::{AppError, SignIn, View};
use moratus_http::{ApiError, Caller, Path, Query, body, preferred_locale};
use moratus_tools::is_app_name;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Api;
use crate::paging::{List, Paging, page};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "SignInReturn")]
pub struct Return {
    /// The whole address that the browser came back to.
    returned_to: String,
}

#[derive(Deserialize)]
pub struct Check {
    check: Option<bool>,
}

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
    Query(Check { check }): Query<Check>,
    headers: HeaderMap,
) -> Result<Json<List<View>>, ApiError> {
    let after = paging.after(|name| is_app_name(name).then(|| name.to_owned()))?;
    let after = after.unwrap_or_default();
    let (views, has_more) = api
        .admission
        .apps
        .views(&owner, &after, paging.limit(), check.unwrap_or(true))
        .await?;
    let next = views
        .last()
        .filter(|_| has_more)
        .map(|last| last.name.clone());
    let views = views
        .into_iter()
        .map(|view| view.for_user(preferred_locale(&headers)));
    Ok(page(views.collect(), next))
}

pub async fn put(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<View>, ApiError> {
    let wish = body::read(body).await?;
    api.admission.admit_write(&owner).await?;
    api.admission
        .apps
        .put(&owner, &name, wish)
        .await
        .map(|view| Json(view.for_user(preferred_locale(&headers))))
        .map_err(refusal)
}

/// Not counted as a write: taking access away must work when an owner is over every limit.
pub async fn remove(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
) -> Result<StatusCode, ApiError> {
    api.admission
        .apps
        .remove(&owner, &name)
        .await
        .map_err(refusal)?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn begin_sign_in(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
    body: Body,
) -> Result<Json<SignIn>, ApiError> {
    let request = body::read(body).await?;
    api.admission.admit_write(&owner).await?;
    let begun = api
        .admission
        .apps
        .begin_sign_in(&owner, &name, request)
        .await;
    begun.map(Json).map_err(refusal)
}

pub async fn finish_sign_in(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<View>, ApiError> {
    let Return { returned_to } = body::read(body).await?;
    api.admission.admit_write(&owner).await?;
    let finished = api
        .admission
        .apps
        .finish_sign_in(&owner, &name, &returned_to)
        .await;
    finished
        .map(|view| Json(view.for_user(preferred_locale(&headers))))
        .map_err(refusal)
}

fn refusal(failure: AppError) -> ApiError {
    match failure {
        AppError::Storage(error) => error.into(),
        other => other.into_problem().into(),
    }
}
