//! A file and fresh links to it.

use axum::Json;
use axum::extract::State;
use moratus_core::output::File;
use moratus_core::time::DateTime;
use moratus_http::{ApiError, Caller, Path};
use moratus_store::clock;
use moratus_store::links::LINK_LIFE;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Api;

#[derive(Serialize, JsonSchema)]
pub struct LinkedFile {
    #[serde(flatten)]
    file: File,
    url_expires_at: DateTime,
    /// It supports `Range`.
    #[schemars(url)]
    url: String,
    /// A document as a web page.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(url)]
    preview_url: Option<String>,
}

pub async fn read(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<LinkedFile>, ApiError> {
    let (file, key, preview) = match api.batches.file(&owner, &id).await? {
        Some(result) => (result.file, result.key, None),
        None => {
            let found = api.services.store.file(&owner, &id).await?;
            let (file, stored) = found.ok_or_else(|| ApiError::not_found("file"))?;
            (file, stored.key, stored.preview)
        }
    };
    Ok(Json(LinkedFile {
        url_expires_at: (clock::now() + LINK_LIFE).into(),
        url: api.links.download(&key, &file).await?,
        preview_url: match &preview {
            Some(preview) => Some(api.links.page(preview).await?),
            None => None,
        },
        file,
    }))
}
