//! Schemas that others wrote. One may be built to exhaust its checker, so the product calls these
//! functions only in the process of [`checker`](crate::checker).

use moratus_core::problem::Detail;
use moratus_core::text::shorten;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Schema;
use crate::inline::inlined;
use crate::mend::mend;
use crate::weight::is_too_heavy;

const MAX_BYTES: usize = 64 * 1024;
const MAX_REASON_CHARS: usize = 300;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Unfit {
    /// Nothing can be checked against it, for this reason.
    Schema(String),
    Arguments(Vec<Detail>),
}

/// Why the schema cannot be used, if it cannot.
pub fn flaw_of(schema: &Value) -> Option<String> {
    compiled(schema).err()
}

/// The arguments to run with. Valid ones are never changed; others are mended where that is safe.
/// `on_refusal` is called before the problems are listed, which can cost far more than the verdict.
pub fn judge(schema: &Value, mut arguments: Value, on_refusal: fn()) -> Result<Value, Unfit> {
    let checker = compiled(schema).map_err(Unfit::Schema)?;
    if checker.accepts(&arguments) {
        return Ok(arguments);
    }
    mend(&mut arguments, &inlined(schema));
    if checker.accepts(&arguments) {
        return Ok(arguments);
    }
    on_refusal();
    Err(Unfit::Arguments(checker.problems(&arguments)))
}

fn compiled(schema: &Value) -> Result<Schema, String> {
    if schema.to_string().len() > MAX_BYTES {
        return Err(format!("it is larger than {MAX_BYTES} bytes"));
    }
    if is_too_heavy(schema) {
        return Err("its `$ref`s multiply into too many checks".to_owned());
    }
    Schema::new(schema.clone()).map_err(|error| shorten(&error.to_string(), MAX_REASON_CHARS))
}
