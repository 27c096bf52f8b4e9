//! A segment as either route shows it. `reader` turns the log into changes, and a view draws those.
//!
//! A change depends only on the log up to its own event, so a replay gives the same.

mod calls;
mod chat;
mod citations;
mod reader;
mod response;

use bytes::Bytes;
use moratus_core::event::Ending;
use moratus_core::limits::{StopReason, Usage};
use moratus_core::output::{File, Output, Warning};
use moratus_core::problem::Problem;
use moratus_core::time::Time;
use serde_json::Value;

pub use calls::OWN_LABEL;
pub use chat::ChatView;
pub use reader::Reader;
pub use response::ResponseView;

pub trait View: Send + Sync + 'static {
    /// Whether a stream ends with `[DONE]`.
    const SAYS_DONE: bool;

    fn apply(&mut self, change: Change) -> Result<(), Problem>;

    /// The events since this was last asked.
    fn take_events(&mut self) -> Vec<Value>;

    /// What ends a stream that cannot go on.
    fn error_event(&self, problem: &Problem) -> Value;

    /// The reply to a request that is not streamed.
    fn result(&self) -> Result<Value, Problem>;
}

/// Each `part` is the number that ends the ids of what it concerns.
pub enum Change {
    Text {
        part: String,
        delta: String,
    },
    TextDiscarded,
    TextEnded {
        is_whole: bool,
        cited: Vec<Cited>,
        files: Vec<File>,
    },
    CallBegan(ServerCall),
    CallEnded {
        part: String,
        output: Box<Output>,
        image: Option<Bytes>,
    },
    Waits {
        part: String,
        name: String,
        arguments: Value,
        is_function: bool,
    },
    Ended(End),
}

#[derive(Clone)]
pub struct Cited {
    pub number: u32,
    pub title: String,
    pub url: String,
}

pub struct ServerCall {
    pub part: String,
    pub name: String,
    pub arguments: Value,
    pub was_approved: bool,
}

pub struct End {
    /// `None` for a pause.
    pub ending: Option<Ending>,
    pub at: Time,
    pub usage: Usage,
    pub warnings: Vec<Warning>,
    /// Each with its link, for Chat Completions.
    pub files: Vec<(File, String)>,
}

fn is_cut_off(ending: &Ending) -> bool {
    matches!(
        ending.stop_reason,
        Some(StopReason::MaxOutputTokens | StopReason::MaxTokens)
    )
}
