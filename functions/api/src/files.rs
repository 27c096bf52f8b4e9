//! An owner's files, and fresh links to one.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use futures::future::try_join_all;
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
/// How often a page reads on past rows that are not shown.
const MAX_READS: usize = 10;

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
    let mut after = paging.after_time(|id| Some(id).filter(is_file).map(str::to_owned))?;
    let Ok(listed) = timeout(TIME_FOR_EARLIER_FILES, store.list_earlier_files(&owner)).await else {
        let message = "The files of earlier chats are still being listed. Repeat the request.";
        return Err(ApiError::new(Code::Unavailable, message).retry_after(Duration::from_secs(1)));
    };
    listed?;
    let mut items = Vec::new();
    for _ in 0..MAX_READS {
        let (room, from) = (
            limit - items.len(),
            after.as_ref().map(|(at, id)| (*at, id.as_str())),
        );
        let mut rows = store.files(&owner, from, room + 1).await?;
        let has_more = rows.len() > room;
        rows.truncate(room);
        after = rows
            .last()
            .filter(|_| has_more)
            .map(|it| (it.created_at, it.file.id.clone()));
        let are_there = try_join_all(rows.iter().map(|row| store.is_there(row))).await?;
        items.extend(
            rows.into_iter()
                .zip(are_there)
                .filter(|it| it.1)
                .map(|(row, _)| FileItem {
                    file: row.file,
                    created_at: row.created_at.into(),
                    conversation_id: row.chat.map(|it| it.to_string()),
                }),
        );
        if !has_more || items.len() == limit {
            break;
        }
    }
    Ok(page(items, after.map(|(at, id)| time_cursor(at, &id))))
}
