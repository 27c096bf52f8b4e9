//! Reads a request's body within the limits on size and nesting.

use axum::body::{Body, Bytes};
use futures::TryStreamExt;
use moratus_core::locale::Locale;
use moratus_core::problem::Code;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{ApiError, fields, object};

pub const MAX_BYTES: usize = 4 << 20;
/// Many clients finish sending before they read a reply, so some excess is read and dropped.
const MAX_DRAINED_BYTES: usize = 8 * MAX_BYTES;

/// `allowance` is for the wrapping of a file that may itself be as large as a body.
pub async fn read_bytes(body: Body, allowance: usize) -> Result<Bytes, ApiError> {
    let (mut bytes, mut length) = (Vec::new(), 0);
    let mut chunks = body.into_data_stream();
    let broken = |_| ApiError::invalid("The body could not be read to its end.");
    while length <= MAX_DRAINED_BYTES
        && let Some(chunk) = chunks.try_next().await.map_err(broken)?
    {
        length += chunk.len();
        if length <= MAX_BYTES + allowance {
            bytes.extend_from_slice(&chunk);
        }
    }
    if length > MAX_BYTES + allowance {
        return Err(ApiError::new(Code::TooLarge, "A body may be at most 4 MB."));
    }
    Ok(bytes.into())
}

pub async fn read_object(body: Body) -> Result<Map<String, Value>, ApiError> {
    object(&read_bytes(body, 0).await?, "The body")
}

pub async fn read<T: DeserializeOwned>(body: Body) -> Result<T, ApiError> {
    fields(read_object(body).await?.into())
}

pub fn named_locale(json: &Map<String, Value>) -> Option<Locale> {
    Locale::from_tag(json.get("locale")?.as_str()?)
}
