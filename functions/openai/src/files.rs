//! `/files`: the same files, with the same ids, as `/v1/files` has.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use moratus_admission::{NewUpload, idempotency};
use moratus_core::ids::{Owner, UploadId, is_users_file};
use moratus_core::output::File;
use moratus_core::time::Time;
use moratus_http::{ApiError, Caller, Path, Query, form};
use moratus_store::links::attachment;
use moratus_store::no_such_file;
use moratus_store::uploads::Upload;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Openai;
use crate::error::invalid;
use crate::paging::{Order, Paging, page};

const PURPOSES: [&str; 3] = ["user_data", "assistants", "vision"];

fn object(owner: &Owner, file: &File, created_at: Time, upload: Option<&Upload>) -> Value {
    let unsaid = if is_users_file(owner, &file.id) {
        PURPOSES[0]
    } else {
        "assistants_output"
    };
    json!({
        "id": file.id,
        "object": "file",
        "bytes": file.size,
        "created_at": created_at.seconds(),
        "filename": file.name,
        "purpose": upload.and_then(|it| it.purpose.as_deref()).unwrap_or(unsaid),
        "status": "processed",
    })
}

pub async fn create(
    State(api): State<Openai>,
    Caller(owner): Caller,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, ApiError> {
    let boundary = form::boundary(&headers)
        .ok_or_else(|| invalid("file", "must be sent as multipart/form-data"))?;
    let mut form = form::read(boundary, body).await?;
    let purpose = form.parts.remove("purpose").unwrap_or(PURPOSES[0].into());
    let purpose = PURPOSES.into_iter().find(|it| *it == purpose);
    let purpose = purpose
        .ok_or_else(|| invalid("purpose", format!("must be one of {}", PURPOSES.join(", "))))?;
    if let Some(name) = form.parts.keys().next() {
        return Err(invalid(
            name.split('[').next().unwrap_or(name),
            "is not supported by this server",
        ));
    }
    if form.bytes.is_empty() {
        return Err(invalid("file", "is empty"));
    }
    let new = NewUpload {
        name: form.name,
        size: form.bytes.len() as u64,
        bytes: Some(form.bytes),
        purpose: Some(purpose.to_owned()),
        idempotency_key: idempotency::key(&headers)?,
    };
    let upload = api.admission.upload(&owner, new).await?;
    Ok(Json(object(
        &owner,
        &upload.file,
        upload.created_at,
        Some(&upload),
    )))
}

#[derive(Deserialize)]
pub struct Filter {
    purpose: Option<String>,
}

pub async fn list(
    State(api): State<Openai>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
    Query(filter): Query<Filter>,
) -> Result<Json<Value>, ApiError> {
    if paging.order == Order::Asc {
        return Err(invalid("order", "is not supported, other than as desc"));
    }
    let (store, mut after) = (&api.services.store, None);
    if let Some(id) = paging.after.clone() {
        let time = store.file_time(&owner, &id).await?;
        after = Some((time.ok_or_else(|| invalid("after", "is no file"))?, id));
    }
    store.list_earlier_files(&owner).await?;
    // The SDKs stop at an empty page.
    loop {
        let (files, next) = store.files(&owner, after, paging.limit(usize::MAX)).await?;
        let objects = files
            .iter()
            .map(|it| object(&owner, &it.file, it.created_at, it.upload.as_ref()));
        let wanted = Vec::from_iter(objects.filter(|it| {
            filter
                .purpose
                .as_ref()
                .is_none_or(|purpose| it["purpose"] == *purpose)
        }));
        if !wanted.is_empty() || next.is_none() {
            return Ok(page(wanted, next.is_some()));
        }
        after = next;
    }
}

pub async fn retrieve(
    State(api): State<Openai>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let store = &api.services.store;
    let (file, _) = store.file(&owner, &id).await??;
    let upload = match UploadId::parse(&owner, &id) {
        Some(id) => store.upload(&id).await?,
        None => None,
    };
    let created_at = store
        .file_time(&owner, &id)
        .await?
        .ok_or_else(no_such_file)?;
    Ok(Json(object(&owner, &file, created_at, upload.as_ref())))
}

/// The bytes themselves, since not every client follows a redirect.
pub async fn content(
    State(api): State<Openai>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Response, ApiError> {
    let (file, stored) = api.services.store.file(&owner, &id).await??;
    // Lambda is reported never to end a streamed reply that has no body.
    if file.size == 0 {
        return Err(ApiError::invalid("The file is empty."));
    }
    let object = api.services.bucket.stream(&stored.key).await?;
    let pieces = stream::unfold(object, |mut object| async {
        Some((object.next().await?, object))
    });
    let headers = [
        (CONTENT_DISPOSITION, attachment(&file.name)),
        (CONTENT_TYPE, file.media_type),
    ];
    // A compressor asks again after the end.
    Ok((headers, Body::from_stream(pieces.fuse())).into_response())
}

pub async fn delete(
    State(api): State<Openai>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, ApiError> {
    api.admission.delete_upload(&owner, &id).await?;
    Ok(Json(json!({"id": id, "object": "file", "deleted": true})))
}
