//! A form with a file, and perhaps other parts.

use std::collections::BTreeMap;
use std::convert::Infallible;

use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use futures::stream;
use moratus_core::problem::Code;
use multer::{Multipart, parse_boundary};
use serde_json::{Map, Value};

use crate::{ApiError, body, object};

const WRAPPING_BYTES: usize = 16 << 10;

pub struct Form {
    /// All but the file.
    pub parts: BTreeMap<String, Bytes>,
    pub name: String,
    pub bytes: Bytes,
}

impl Form {
    /// For a form that may have no other part.
    pub fn options(&self) -> Result<Option<Map<String, Value>>, ApiError> {
        if self.parts.keys().any(|name| name != "options") {
            return Err(misshapen());
        }
        let options = self.parts.get("options");
        options
            .map(|it| object(it, "The part `options`"))
            .transpose()
    }
}

/// `None` for a request that is no form.
pub fn boundary(headers: &HeaderMap) -> Option<String> {
    parse_boundary(headers.get(CONTENT_TYPE)?.to_str().ok()?).ok()
}

pub async fn read(boundary: String, body: Body) -> Result<Form, ApiError> {
    let bytes = body::read_bytes(body, WRAPPING_BYTES).await?;
    let mut form = Multipart::new(stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let broken = |_| ApiError::invalid("The body cannot be read as multipart/form-data.");
    let (mut parts, mut file) = (BTreeMap::new(), None);
    while let Some(part) = form.next_field().await.map_err(broken)? {
        match (part.name(), part.file_name()) {
            (Some("file"), Some(path)) if file.is_none() => {
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned();
                file = Some((name, part.bytes().await.map_err(broken)?));
            }
            (Some(name), _) if name != "file" && !parts.contains_key(name) => {
                parts.insert(name.to_owned(), part.bytes().await.map_err(broken)?);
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
    Ok(Form { parts, name, bytes })
}

fn misshapen() -> ApiError {
    ApiError::invalid(
        "The form must have one part `file`, with a file name. A batch's may have one part `options` too.",
    )
}
