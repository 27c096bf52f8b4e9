//! A form with a file, and perhaps options for it.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use futures::stream;
use moratus_admission::object;
use moratus_core::problem::Code;
use moratus_http::ApiError;
use multer::{Multipart, parse_boundary};
use serde_json::{Map, Value};

use crate::body;

const WRAPPING_BYTES: usize = 16 << 10;

pub struct Form {
    pub options: Option<Map<String, Value>>,
    pub name: String,
    pub bytes: Bytes,
}

/// `None` for a request that is no form.
pub fn boundary(headers: &HeaderMap) -> Option<String> {
    parse_boundary(headers.get(CONTENT_TYPE)?.to_str().ok()?).ok()
}

pub async fn read(boundary: String, body: Body) -> Result<Form, ApiError> {
    let bytes = body::read_bytes(body, WRAPPING_BYTES).await?;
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
                file = Some((name, part.bytes().await.map_err(broken)?));
            }
            _ => return Err(misshapen()),
        }
    }
    let (name, bytes) = file.ok_or_else(misshapen)?;
    if bytes.len() > body::MAX_BYTES {
        return Err(ApiError::new(
            Code::TooLarge,
            "A form's file may be at most 4 MB.",
        ));
    }
    Ok(Form {
        options,
        name,
        bytes,
    })
}

fn misshapen() -> ApiError {
    ApiError::invalid(
        "The form must have one part `file`, with a file name. A batch's may have one part `options` too.",
    )
}
