//! What `POST /v1/runs` has beside its options.

use moratus_admission::take_fields;
use moratus_core::problem::Detail;
use moratus_http::ApiError;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
pub struct RunRequest {
    pub input: Option<String>,
    pub tool_call: Option<DirectCall>,
    pub conversation_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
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
