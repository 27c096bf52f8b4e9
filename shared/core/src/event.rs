//! The public events of a run, stored as they are sent so that none can change later.

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::limits::{StopReason, Usage};
use crate::output::{File, Output, Warning};
use crate::problem::Problem;
use crate::time::DateTime;

/// Events shorten longer strings in a call's arguments.
pub const MAX_ARGUMENT_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    RunStarted {
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Map<String, Value>")]
        tool_call: Option<Value>,
    },
    Text {
        message_id: String,
        delta: String,
    },
    /// That step broke off and is being redone, so drop its text.
    TextDiscarded {
        message_id: String,
    },
    /// The model is busy, or a daily cap holds a batch's item back. The step is tried again then.
    Waiting {
        #[schemars(with = "DateTime")]
        until: String,
    },
    ToolCall {
        call_id: String,
        name: String,
        /// Events cut strings to 2,000 characters.
        #[schemars(with = "Map<String, Value>")]
        arguments: Value,
    },
    ToolProgress {
        call_id: String,
        row: Row,
    },
    /// Exactly one for each call. It has the tool's own fields, or `error`.
    ToolResult {
        call_id: String,
        name: String,
        row: Row,
        #[serde(flatten)]
        output: Output,
    },
    /// Always the last.
    RunFinished(Ending),
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Event")]
pub struct NumberedEvent {
    /// It has no gaps.
    #[schemars(range(min = 1))]
    pub seq: u64,
    #[serde(flatten)]
    pub event: Event,
    #[schemars(with = "DateTime")]
    pub at: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Ending {
    pub status: Status,
    pub stop_reason: Option<StopReason>,
    pub error: Option<Problem>,
    pub usage: Usage,
}

/// `waiting` is for a call that needs approval, or a function's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Waiting,
    Completed,
    Failed,
    Cancelled,
}

/// A call as an app draws it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename = "tool")]
#[schemars(rename = "Row", transform = add_row_type)]
pub struct Row {
    pub call_id: String,
    pub name: String,
    pub state: RowState,
    pub label: String,
    pub detail: String,
    /// Of a `research` call that has started: the run that shows its work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1))]
    pub progress: Option<f64>,
    /// While it is `waiting`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<WaitsFor>,
    /// While it is `waiting`: exactly what will run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Map<String, Value>")]
    pub arguments: Option<Value>,
    /// While it is `waiting`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "DateTime")]
    pub expires_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<Warning>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
}

/// `schemars` passes over the `tag` of a struct.
fn add_row_type(schema: &mut Schema) {
    let schema = schema.ensure_object();
    schema["properties"]["type"] = json!({"type": "string", "const": "tool"});
    if let Value::Array(required) = &mut schema["required"] {
        required.push("type".into());
    }
}

impl Row {
    pub(crate) fn new(call_id: &str, name: &str, state: RowState) -> Row {
        Row {
            call_id: call_id.to_owned(),
            name: name.to_owned(),
            state,
            label: String::new(),
            detail: String::new(),
            run_id: None,
            progress: None,
            waits_for: None,
            arguments: None,
            expires_at: None,
            files: None,
            warnings: None,
            error: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum RowState {
    Queued,
    Waiting,
    Running,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum WaitsFor {
    Approval,
    Result,
}
