//! `GET /openapi.json`. The description is kept as YAML, which people can read.

use axum::Json;
use moratus_http::ApiError;
use serde_json::Value;

pub async fn read() -> Result<Json<Value>, ApiError> {
    let description = serde_saphyr::from_str(include_str!("../openapi.yaml"));
    let mut description: Value = description.map_err(anyhow::Error::from)?;
    description["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    Ok(Json(description))
}
