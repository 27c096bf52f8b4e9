//! A file and fresh links to it.

use axum::Json;
use axum::extract::State;
use moratus_http::{ApiError, Caller, Path};
use moratus_store::bucket::LINK_LIFE;
use moratus_store::{Services, clock};
use serde_json::{Value, json};

use crate::Api;

pub async fn read(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let Services { store, bucket, .. } = &api.services;
    let (file, key, preview) = match api.batches.file(&owner, &id).await? {
        Some(result) => (result.file, result.key, None),
        None => {
            let found = store.file(&owner, &id).await?;
            let (file, stored) = found.ok_or_else(|| ApiError::not_found("file"))?;
            (file, stored.key, stored.preview)
        }
    };
    let mut view = json!(file);
    view["url_expires_at"] = (clock::now() + LINK_LIFE).to_string().into();
    view["url"] = bucket.download_url(&key, &file).await?.into();
    if let Some(preview) = &preview {
        view["preview_url"] = bucket.page_url(preview).await?.into();
    }
    Ok(Json(view))
}
