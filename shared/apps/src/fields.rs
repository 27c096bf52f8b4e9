//! What an owner or the operator may say of an app.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const NAME_RULE: &str =
    "must have 1 to 32 letters, digits, `-` or `_`, with no `__` and no `_` at its end";
const MAX_TOKEN_BYTES: usize = 8192;

/// Strictest first.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Approval {
    Always,
    #[default]
    Writes,
    Never,
}

/// Whether it can be sent in a header.
pub fn is_token(text: &str) -> bool {
    (1..=MAX_TOKEN_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}
