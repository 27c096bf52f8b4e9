//! From a request's JSON to its type, with the path of whatever is wrong.

use moratus_core::json::{parse, pointer_to};
use moratus_core::problem::Detail;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use crate::ApiError;

pub fn fields<T: DeserializeOwned>(value: Value) -> Result<T, ApiError> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error
            .path()
            .iter()
            .fold(String::new(), |path, segment| match segment {
                Segment::Seq { index } => format!("{path}/{index}"),
                Segment::Map { key } => pointer_to(&path, key),
                Segment::Enum { .. } | Segment::Unknown => path,
            });
        ApiError::invalid_fields(vec![Detail::new(path, error.inner().to_string())])
    })
}

/// Reads the fields of these names, and leaves the others in `json`.
pub fn take_fields<T: DeserializeOwned>(
    json: &mut Map<String, Value>,
    names: &[&str],
) -> Result<T, ApiError> {
    fields(
        names
            .iter()
            .filter_map(|name| json.shift_remove_entry(*name))
            .collect::<Map<_, _>>()
            .into(),
    )
}

/// `what` names the bytes in an error.
pub fn object(bytes: &[u8], what: &str) -> Result<Map<String, Value>, ApiError> {
    // Windows editors start a saved file with a byte-order mark.
    match parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(ApiError::invalid(format!("{what} must be a JSON object."))),
        Err(error) => Err(ApiError::invalid(format!(
            "{what} cannot be read as JSON: {error}."
        ))),
    }
}
