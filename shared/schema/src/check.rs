//! Checks arguments against a JSON Schema, and words each problem so that a model can fix it.

use std::error::Error;

use anyhow::anyhow;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Retrieve, Uri, ValidationError, Validator};
use moratus_core::json::{pointer_to, would_be_rounded};
use moratus_core::problem::Detail;
use moratus_core::text::shorten;
use serde_json::Value;

use crate::mend::mend;

/// Far more than a model can act on; it bounds the reply to a huge list of bad items.
const MAX_PROBLEMS: usize = 50;
const MAX_PATH_CHARS: usize = 200;

pub struct Schema {
    json: Value,
    validator: Validator,
}

impl Schema {
    pub fn new(json: Value) -> anyhow::Result<Schema> {
        let built = jsonschema::options().with_retriever(Nowhere).build(&json);
        let validator = built.map_err(|error| anyhow!("{}", error.masked_with("a part")))?;
        Ok(Schema { json, validator })
    }

    pub fn mend(&self, arguments: &mut Value) {
        mend(arguments, &self.json);
    }

    pub fn accepts(&self, arguments: &Value) -> bool {
        self.validator.is_valid(arguments)
    }

    pub fn problems(&self, arguments: &Value) -> Vec<Detail> {
        let errors = self.validator.iter_errors(arguments);
        errors
            .flat_map(|error| describe(&error))
            .take(MAX_PROBLEMS)
            .collect()
    }
}

/// Stated, so that no feature that another crate turns on can make a `$ref` open a file or a socket.
struct Nowhere;

impl Retrieve for Nowhere {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        Err("a `$ref` may not lead outside its schema".into())
    }
}

/// The path of a missing or unknown property is its own, not that of the object around it.
fn describe(error: &ValidationError) -> Vec<Detail> {
    let path = error.instance_path().as_str();
    let child = |name: &str| shorten(&pointer_to(path, name), MAX_PATH_CHARS);
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            vec![Detail::new(
                child(property.as_str().unwrap_or_default()),
                "is required",
            )]
        }
        ValidationErrorKind::AdditionalProperties { unexpected } => unexpected
            .iter()
            .map(|name| Detail::new(child(name), "is not an argument of this tool"))
            .collect(),
        ValidationErrorKind::Pattern { pattern } if pattern == r"\S" => {
            vec![Detail::new(path, "must not be blank")]
        }
        ValidationErrorKind::Enum { options } => {
            vec![Detail::new(path, format!("must be one of {options}"))]
        }
        // It was written as a number, and read as a string so that it would keep its digits.
        ValidationErrorKind::Type { .. }
            if error.instance().as_str().is_some_and(would_be_rounded) =>
        {
            let message = "has more digits than a number can hold, so it cannot be sent unchanged";
            vec![Detail::new(path, message)]
        }
        // Masked, because the value may be a whole document.
        _ => vec![Detail::new(
            path,
            error.masked_with("the value").to_string(),
        )],
    }
}
