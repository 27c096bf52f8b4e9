//! An owner's files, and fresh links to one.

use std::time::Duration;

use axum::Json;
use axum::extract::State;

use moratus_core::ids::{RunId, UploadId};
use moratus_core::output::File;
use moratus_core::problem::Code;
use moratus_core::time::DateTime;
use moratus_http::{ApiError, Caller, Path, Query};
use moratus_store::clock;
use moratus_store::links::LINK_LIFE;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::timeout;

use crate::Api;
use crate::paging::{List, Paging, page, time_cursor};

/// API Gateway ends a request at 29 seconds.
const TIME_FOR_EARLIER_FILES: Duration = Duration::from_secs(20);

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ListedFile")]
pub struct FileItem {
    #[serde(flatten)]
    file: File,
    created_at: DateTime,
    /// The chat that made it. Null for an upload.
    conversation_id: Option<String>,
}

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
            let (file, stored) = api.services.store.file(&owner, &id).await??;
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

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<List<FileItem>>, ApiError> {
    let is_file =
        |id: &&str| UploadId::parse(&owner, id).is_some() || RunId::of_file(&owner, id).is_some();
    let (store, limit) = (&api.services.store, paging.limit());
    let after = paging.after_time(|id| Some(id).filter(is_file).map(str::to_owned))?;
    let Ok(listed) = timeout(TIME_FOR_EARLIER_FILES, store.list_earlier_files(&owner)).await else {
        let message = "The files of earlier chats are still being listed. Repeat the request.";
        return Err(ApiError::new(Code::Unavailable, message).retry_after(Duration::from_secs(1)));
    };
    listed?;
    let (files, after) = store.files(&owner, after, limit).await?;
    let items = Vec::from_iter(files.into_iter().map(|it| FileItem {
        file: it.file,
        created_at: it.created_at.into(),
        conversation_id: it.chat.map(|chat| chat.to_string()),
    }));
    Ok(page(items, after.map(|(at, id)| time_cursor(at, &id))))
}
