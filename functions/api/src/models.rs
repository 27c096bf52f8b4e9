//! `GET /v1/models`.

use axum::Json;
use axum::extract::State;
use moratus_http::{ApiError, Caller, Query};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Api;
use crate::paging::{List, Paging};

#[derive(Serialize, JsonSchema)]
pub struct Model {
    name: String,
}

pub async fn list(
    State(api): State<Api>,
    _: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Model>>, ApiError> {
    let models = api
        .admission
        .offer
        .models
        .iter()
        .map(|name| Model { name: name.clone() });
    Ok(paging.page_by_name(models, |it| &it.name))
}
