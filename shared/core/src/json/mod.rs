//! JSON that came from users and models.

mod numbers;
mod untrusted;

use serde_json::Value;
use sha2::{Digest, Sha256};

pub use numbers::would_be_rounded;
pub use untrusted::parse;

use crate::text::shorten;

/// Equal for equal values, whatever the order of their keys.
pub fn digest(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    hex::encode(&Sha256::digest(sorted.to_string())[..16])
}

/// A copy in which no string is longer than `count` characters.
pub fn with_short_strings(value: &Value, count: usize) -> Value {
    match value {
        Value::String(text) => shorten(text, count).into(),
        Value::Array(items) => items
            .iter()
            .map(|item| with_short_strings(item, count))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), with_short_strings(field, count)))
            .collect(),
        other => other.clone(),
    }
}

/// Extends a JSON pointer by one property name.
pub fn pointer_to(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}
