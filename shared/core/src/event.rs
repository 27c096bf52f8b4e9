//! The public events of a run, stored as they are sent so that none can change later.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{StopReason, Usage};
use crate::output::{File, Output, Warning};
use crate::problem::Problem;

/// Events shorten longer strings in a call's arguments.
pub const MAX_ARGUMENT_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    RunStarted {
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool_call: Option<Value>,
    },
    Text {
        message_id: String,
        delta: String,
    },
    TextDiscarded {
        message_id: String,
    },
    ToolCall {
        call_id: String,
        name: String,
        arguments: Value,
    },
    ToolProgress {
        call_id: String,
        row: Row,
    },
    ToolResult {
        call_id: String,
        name: String,
        row: Row,
        #[serde(flatten)]
        output: Output,
    },
    RunFinished(Ending),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NumberedEvent {
    pub seq: u64,
    #[serde(flatten)]
    pub event: Event,
    pub at: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub status: Status,
    pub stop_reason: Option<StopReason>,
    pub error: Option<Problem>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    /// For an approval.
    Waiting,
    Completed,
    Failed,
    Cancelled,
}

/// A call as an app draws it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "tool")]
pub struct Row {
    pub call_id: String,
    pub name: String,
    pub state: RowState,
    pub label: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<f64>,
    /// What a waiting call will run with, whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<Warning>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
}

impl Row {
    pub(crate) fn new(call_id: &str, name: &str, state: RowState) -> Row {
        Row {
            call_id: call_id.to_owned(),
            name: name.to_owned(),
            state,
            label: String::new(),
            detail: String::new(),
            progress: None,
            arguments: None,
            expires_at: None,
            files: None,
            warnings: None,
            error: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowState {
    Queued,
    Waiting,
    Running,
    Done,
    Failed,
    Cancelled,
}
