//! `GET /health`.

use axum::Json;
use axum::extract::State;
use moratus_http::ApiError;
use moratus_store::Services;
use serde_json::{Value, json};

/// Every request begins by looking up a key, so this does the same.
pub async fn read(State(services): State<Services>) -> Result<Json<Value>, ApiError> {
    services.store.owner_of("health").await?;
    Ok(Json(json!({"status": "ok"})))
}
