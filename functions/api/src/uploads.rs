//! `POST /v1/files`, and deleting an upload.

use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_admission::key_conflict;
use moratus_core::file_name::upload_name;
use moratus_core::ids::{ChatId, Owner, UploadId};
use moratus_core::json::digest;
use moratus_core::output::File;
use moratus_core::problem::{Code, Detail, Problem, Reason};
use moratus_core::time::DateTime;
use moratus_http::{ApiError, Caller, Path};
use moratus_store::links::LINK_LIFE;
use moratus_store::uploads::{Begun, Upload};
use moratus_store::{clock, random};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::start::idempotency;
use crate::{Api, body, form};

const MAX_BYTES: u64 = 50 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadRequest {
    #[schemars(length(min = 1), pattern(r"\S"))]
    name: String,
    /// In bytes.
    #[schemars(range(max = MAX_BYTES))]
    size: u64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Upload")]
pub struct UploadView {
    #[serde(flatten)]
    file: File,
    /// Where to `PUT` exactly `size` bytes, with no credential. Left out once they are fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(url)]
    upload_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upload_url_expires_at: Option<DateTime>,
}

pub async fn create(
    State(api): State<Api>,
    Caller(owner): Caller,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let (request, bytes) = read(&headers, body).await?;
    let id = UploadId(match idempotency::key(&headers)? {
        Some(key) => ChatId::derived(&owner, &json!(["upload", owner, key])),
        None => random::chat_id(&owner),
    });
    let content = bytes.as_ref().map(|it| hex::encode(Sha256::digest(it)));
    let request_digest = digest(&json!([request.name, request.size, content]));
    let name = upload_name(&request.name);
    let file = File {
        id: id.to_string(),
        media_type: mime_guess::from_path(&name)
            .first_or_octet_stream()
            .to_string(),
        name,
        size: request.size,
        ..File::default()
    };
    api.admission.admit_write(&owner).await?;
    let (upload, store) = (
        api.begin_upload(&owner, Upload::new(id, file, request_digest))
            .await?,
        &api.services.store,
    );
    let upload = match (&upload.key, bytes) {
        (Some(_), _) => Some(upload),
        (None, Some(bytes)) => store.fill_upload(&upload.id, bytes).await?,
        (None, None) => store.keep_upload_open(&upload.id).await?,
    };
    let upload = upload.ok_or_else(|| ApiError::not_found("file"))?;
    let upload_url = match upload.key {
        Some(_) => None,
        None => Some(
            api.links
                .upload(&upload.incoming_key(), upload.file.size)
                .await?,
        ),
    };
    let view = UploadView {
        upload_url_expires_at: upload_url
            .as_ref()
            .map(|_| (clock::now() + LINK_LIFE).into()),
        upload_url,
        file: upload.file,
    };
    Ok((
        StatusCode::CREATED,
        [(LOCATION, format!("files/{}", upload.id))],
        Json(view),
    )
        .into_response())
}

async fn read(headers: &HeaderMap, body: Body) -> Result<(UploadRequest, Option<Bytes>), ApiError> {
    let Some(boundary) = form::boundary(headers) else {
        let request: UploadRequest = body::read(body).await?;
        if request.name.trim().is_empty() {
            return Err(ApiError::invalid_fields(vec![Detail::new(
                "/name",
                "must not be empty",
            )]));
        }
        if request.size > MAX_BYTES {
            return Err(ApiError::new(
                Code::TooLarge,
                format!("A file may be at most {} MB.", MAX_BYTES >> 20),
            ));
        }
        return Ok((request, None));
    };
    let form = form::read(boundary, body).await?;
    if form.options.is_some() {
        return Err(ApiError::invalid(
            "An upload's form has only the part `file`.",
        ));
    }
    Ok((
        UploadRequest {
            name: form.name,
            size: form.bytes.len() as u64,
        },
        Some(form.bytes),
    ))
}

impl Api {
    /// Gives the upload that an earlier try of this request began, if there is one.
    async fn begin_upload(&self, owner: &Owner, new: Upload) -> Result<Upload, ApiError> {
        let (store, most) = (
            &self.services.store,
            self.admission.allowance.of(owner).max_upload_bytes,
        );
        match store.begin_upload(&new, most).await? {
            Begun::Yes => Ok(new),
            Begun::Taken => match store.upload(&new.id).await? {
                Some(first) if first.request_digest == new.request_digest => Ok(first),
                Some(_) => Err(key_conflict()),
                None => Err(ApiError::not_found("file")),
            },
            Begun::NoRoom => {
                let message = format!(
                    "At most {} MB of uploads may be kept. Delete some first.",
                    most >> 20
                );
                let problem =
                    Problem::new(Code::QuotaExceeded, message).because(Reason::StorageFull);
                // Uploads that never got their bytes give their room back by themselves.
                Err(ApiError::from(problem).retry_after(Duration::from_secs(60 * 60)))
            }
        }
    }
}

pub async fn delete(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    let store = &api.services.store;
    let Some(id) = UploadId::parse(&owner, &id) else {
        store.file(&owner, &id).await??;
        return Err(ApiError::invalid(
            "Only an upload can be deleted. A file that was made goes with its chat.",
        ));
    };
    store
        .upload(&id)
        .await?
        .ok_or_else(|| ApiError::not_found("file"))?;
    api.admission.admit_write(&owner).await?;
    store.delete_upload(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
