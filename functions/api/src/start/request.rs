//! What `POST /v1/runs` has beside its options.

use moratus_admission::take_fields;
use moratus_core::problem::Detail;
use moratus_http::ApiError;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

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
        take_fields(json, &["input", "tool_call", "conversation_id"])
    }

    pub fn problem(&self) -> Option<Detail> {
        let rule = match (&self.input, &self.tool_call) {
            (Some(input), None) if input.trim().is_empty() => "must not be empty",
            (Some(_), None) | (None, Some(_)) => return None,
            _ => "give exactly one of `input` and `tool_call`",
        };
        Some(Detail::new("/input", rule))
    }
}
