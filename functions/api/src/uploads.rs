//! `POST /v1/files`, and deleting an upload.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_admission::{NewUpload, idempotency};
use moratus_core::output::File;
use moratus_core::problem::{Code, Detail};
use moratus_core::time::DateTime;
use moratus_http::{ApiError, Caller, Path, body, form};
use moratus_store::clock;
use moratus_store::links::LINK_LIFE;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Api;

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
    let new = NewUpload {
        name: request.name,
        size: request.size,
        bytes,
        purpose: None,
        idempotency_key: idempotency::key(&headers)?,
    };
    let upload = api.admission.upload(&owner, new).await?;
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
    if !form.parts.is_empty() {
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

pub async fn delete(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    api.admission.delete_upload(&owner, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
