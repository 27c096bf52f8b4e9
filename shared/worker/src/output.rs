//! What an executor returns.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use bytes::Bytes;
use moratus_core::decide::Progress;
use moratus_core::fact::Calculation;
use moratus_core::output::{Output, StoredText};
use moratus_store::streaming::Streamed;
use moratus_tools::DocumentSource;
use serde_json::Value;

pub enum ToolResult {
    Done(ToolOutput),
    /// A provider is working on it. `run` is called again after `pause`.
    Wait {
        /// The job's id, given once, when the provider has taken it.
        ticket: Option<Value>,
        /// `None` leaves the row as it is.
        progress: Option<Progress>,
        pause: Duration,
    },
    /// It was not sent, since it has come to need approval. `run` is called again if it gets that.
    Ask {
        arguments: Value,
        wait: Duration,
    },
    /// It has certainly had no effect, so `run` is called again after `pause`.
    NotSent {
        pause: Duration,
    },
}

#[derive(Default)]
pub struct ToolOutput {
    /// Source numbers and `files` are filled in afterwards.
    pub output: Output,
    /// One for each page of `output` that was read, or for a calculation.
    pub whole_texts: Vec<WholeText>,
    pub images: Vec<NewImage>,
    /// Makes the result a source.
    pub calculation: Option<Calculation>,
    /// The key of the object that the texts, images and rows come from. If that is an upload's, they
    /// are deleted with it.
    pub made_from: Option<String>,
    pub files: Vec<NewFile>,
    pub uploads: Vec<UploadedFile>,
    pub cited: BTreeSet<u32>,
}

pub enum WholeText {
    New {
        /// `None` if the page's `text` is all of it.
        text: Option<String>,
        /// Its tables, as SQL has them.
        tables: Option<Bytes>,
        is_by_model: bool,
    },
    AlreadyStored(StoredText),
}

pub struct NewImage {
    pub media_type: &'static str,
    pub bytes: Bytes,
    pub page: Option<u32>,
}

#[derive(Default)]
pub struct NewFile {
    pub name: String,
    pub media_type: String,
    pub bytes: Bytes,
    /// A self-contained HTML page.
    pub preview: Option<String>,
    pub source: Option<DocumentSource>,
    pub pages: Option<u32>,
    /// The count of each status.
    pub figure_counts: Option<BTreeMap<String, u32>>,
    /// As a JSON list.
    pub figures: Option<String>,
}

pub struct UploadedFile {
    pub name: String,
    pub media_type: &'static str,
    pub upload: Streamed,
}

impl From<Output> for ToolOutput {
    fn from(output: Output) -> ToolOutput {
        ToolOutput {
            output,
            ..ToolOutput::default()
        }
    }
}
