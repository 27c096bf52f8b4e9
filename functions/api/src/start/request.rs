//! What `POST /v1/runs` has beside its options.

use moratus_admission::take_fields;
use moratus_core::problem::Detail;
use moratus_http::ApiError;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

const MAX_ATTACHMENTS: usize = 20;

/// Has exactly one of `input` and `tool_call`. A null counts as left out.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("oneOf" = [
    {"required": ["input"], "properties": {"input": {"type": "string"}}},
    {"required": ["tool_call"], "properties": {"tool_call": {"type": "object"}}},
]))]
pub struct RunRequest {
    #[schemars(length(min = 1), pattern(r"\S"))]
    pub input: Option<String>,
    /// Runs one tool through the gate, with no model.
    pub tool_call: Option<DirectCall>,
    /// Ids of files, uploaded or made in any chat, to read with `input`.
    #[schemars(length(max = MAX_ATTACHMENTS))]
    pub attachments: Option<Vec<String>>,
    /// A chat to go on with.
    pub conversation_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct DirectCall {
    pub name: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

impl RunRequest {
    pub fn take_from(json: &mut Map<String, Value>) -> Result<RunRequest, ApiError> {
        take_fields(
            json,
            &["input", "tool_call", "attachments", "conversation_id"],
        )
    }

    pub fn problem(&self) -> Option<Detail> {
        let attached = self.attachments.as_ref().map_or(0, Vec::len);
        if attached > MAX_ATTACHMENTS || (attached > 0 && self.tool_call.is_some()) {
            let rule = format!("may have at most {MAX_ATTACHMENTS} files, and needs `input`");
            return Some(Detail::new("/attachments", rule));
        }
        let rule = match (&self.input, &self.tool_call) {
            (Some(input), None) if input.trim().is_empty() => "must not be empty",
            (Some(_), None) | (None, Some(_)) => return None,
            _ => "give exactly one of `input` and `tool_call`",
        };
        Some(Detail::new("/input", rule))
    }
}
