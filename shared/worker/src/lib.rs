//! How queued work is done: claim it, keep the lease, append the result, send the next messages,
//! and only then acknowledge.
//!
//! An executor implements [`Tool`]. `turn` and `validate` implement [`Worker`], as each tool does
//! underneath. A function that works on no run's log implements [`Consumer`].

mod attempt;
mod consumer;
mod context;
mod error;
mod harness;
pub mod lambda;
mod output;
pub mod secrets;
mod storing;
mod tool;

pub use attempt::Attempt;
pub use consumer::{Consumer, Delivery, consume_event};
pub use context::ToolContext;
pub use error::WorkError;
pub use harness::{Worker, worker};
pub use output::{NewFile, NewImage, ToolOutput, ToolResult, UploadedFile, WholeText};
pub use tool::{Checked, Tool, executor};
