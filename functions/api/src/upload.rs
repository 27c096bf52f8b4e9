//! The body of `POST /v1/batches`: JSON, or a form with a file.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use futures::stream;
use moratus_admission::{Source, object};
use moratus_http::ApiError;
use multer::{Multipart, parse_boundary};
use serde_json::{Map, Value};

use crate::body;

pub async fn read(
    headers: &HeaderMap,
    body: Body,
) -> Result<(Map<String, Value>, Source), ApiError> {
    let content_type = headers
        .get(CONTENT_TYPE)
        .and_then(|value| value.to_str().ok());
    let Some(boundary) = content_type.and_then(|value| parse_boundary(value).ok()) else {
        return Ok((body::read_object(body).await?, Source::Listed));
    };
    let bytes = body::read_bytes(body).await?;
    let mut form = Multipart::new(stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let broken = |_| ApiError::invalid("The body cannot be read as multipart/form-data.");
    let (mut options, mut file) = (None, None);
    while let Some(part) = form.next_field().await.map_err(broken)? {
        match (part.name(), part.file_name()) {
            (Some("options"), _) if options.is_none() => {
                options = Some(object(
                    &part.bytes().await.map_err(broken)?,
                    "The part `options`",
                )?);
            }
            (Some("file"), Some(path)) if file.is_none() => {
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned();
                let bytes = part.bytes().await.map_err(broken)?;
                file = Some(Source::File { name, bytes });
            }
            _ => return Err(misshapen()),
        }
    }
    Ok((options.unwrap_or_default(), file.ok_or_else(misshapen)?))
}

fn misshapen() -> ApiError {
    ApiError::invalid(
        "The form must have one part `file`, with a file name, and may have one part `options`.",
    )
}
