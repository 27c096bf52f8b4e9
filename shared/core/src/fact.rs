//! What the log stores. A change to these types is a change to the stored format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::Event;
use crate::limits::{Limits, StopReason, Usage, Used};
use crate::options::{DEFAULT, Options};
use crate::output::{Body, Source, StoredText, Warning};
use crate::price::Price;
use crate::problem::Problem;
use crate::time::Time;
use crate::work::Work;

/// One append: its facts become true together or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Time,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// Always a log's first fact.
    Opened(Options),
    Event(Event),
    /// For a call that may run only once, this is also the record of intent.
    Claimed {
        work: Work,
        attempt: String,
        until: Time,
    },
    /// An attempt failed, and the next may start at `until`.
    Released {
        work: Work,
        until: Time,
    },
    /// A provider is rate-limited or down. That is a wait until then, and no failure.
    Throttled {
        work: Work,
        until: Time,
    },
    /// A batch's item waits for room under a daily cap, with its clock stopped.
    Deferred {
        work: Work,
        until: Time,
    },
    /// An attempt at a call ended well, with no result yet, and the next starts at `until`. If the
    /// call has never had a ticket, it has certainly had no effect so far.
    Parked {
        call_id: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        ticket: Option<Value>,
        until: Time,
    },
    /// The whole deployment was down. Every claim is void, and none counts as a failure.
    Resumed,
    /// The machine slept for this long since the entry before.
    Slept {
        millis: u64,
    },
    /// The model is being sent about this many tokens, which count even if no reply is logged.
    Prompted {
        input_tokens: u64,
        /// All that is spent until the next prompt is this model's.
        #[serde(default, skip_serializing_if = "ModelUsed::is_default")]
        model: ModelUsed,
    },
    /// What the provider has counted of that request so far, which stands in for the estimate.
    Counted(Usage),
    /// What a request that gave no step took.
    Spent(Usage),
    /// The next model step is the last.
    LimitReached(StopReason),
    /// `usage` is what writing the summary took.
    Compacted {
        compaction: Compaction,
        usage: Usage,
    },
    /// A model step is complete. Its calls follow.
    Replied {
        usage: Usage,
        #[serde(skip_serializing_if = "Option::is_none")]
        opaque: Option<Opaque>,
    },
    /// What the `tool_call` event before it does not show.
    Called(CallDetails),
    Passed {
        call_id: String,
        permit: Permit,
    },
    /// A call that has passed waits for its owner's approval, or for the caller's result, until then.
    Asked {
        call_id: String,
        until: Time,
    },
    Answered {
        call_id: String,
        answer: Answer,
    },
    /// One request answers all the calls that wait. It may bring other instructions and tools.
    Continued {
        request: Body,
        #[serde(skip_serializing_if = "Option::is_none")]
        options: Option<Box<Options>>,
    },
    /// What each child of this step may use. Its time is set when it starts.
    Allotted(Limits),
    /// The child's own log has been opened.
    ChildStarted {
        call_id: String,
    },
    /// What the child used, which now counts as this run's.
    ChildEnded {
        call_id: String,
        used: Used,
        millis: u64,
    },
    /// Where the large parts of the `tool_result` event after it are.
    #[serde(rename = "kept")]
    ResultStored {
        call_id: String,
        #[serde(rename = "kept")]
        stored: StoredResult,
    },
    /// Sources of an earlier run, or of its parent, that this one finds, reads or cites again.
    #[serde(rename = "recalled")]
    SourcesImported(Vec<Source>),
    /// Sources as they are after a result of one of its children.
    SourcesShared(Vec<Source>),
    Cited(Vec<u32>),
    /// The result that passed the run's `output_schema`.
    Output(Value),
    /// A result that fits the schema and was sent back for its figures. It stands if no other comes.
    OutputDoubted(Value),
    /// Of the result before it.
    OutputChecked(Checked),
    /// Of the text of the step before it.
    AnswerChecked(Checked),
}

/// A model by the operator's name for it, at its price of the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelUsed {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

impl Default for ModelUsed {
    fn default() -> ModelUsed {
        ModelUsed {
            name: DEFAULT.to_owned(),
            price: None,
        }
    }
}

impl ModelUsed {
    fn is_default(&self) -> bool {
        *self == ModelUsed::default()
    }

    pub fn priced(&self, usage: Usage) -> Usage {
        Usage {
            cost: self.price.map(|price| price.of(usage)),
            ..usage
        }
    }
}

/// What came of holding figures against their sources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// A list of them all.
    pub figures: Body,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Approved,
    Denied,
    Expired,
    /// The caller gave its function's result.
    Returned,
}

/// What the model is shown of a long chat. It holds for later runs too, until there is another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub from: ChatPosition,
    /// Stands in for all that `from` does not keep.
    pub summary: Option<Body>,
    pub window: Option<Window>,
}

/// Step 0 is the run's question, and run 0 is an imported history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChatPosition {
    pub run: u32,
    pub step: usize,
}

impl ChatPosition {
    /// A view that starts in the middle of a run keeps that run's question too.
    pub fn keeps(self, part: ChatPosition) -> bool {
        part >= self || part == ChatPosition { step: 0, ..self }
    }
}

/// What fits a model that has refused a prompt as too long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub model: String,
    pub bytes: usize,
}

/// A provider's reasoning or signature, which it wants back unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opaque {
    /// A digest of what it is valid with: the model, system prompt and tools, and for some
    /// providers the messages before it.
    pub binding: String,
    pub body: Body,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallDetails {
    /// The model's own id for the call, which may be empty or repeated.
    pub model_id: String,
    /// Equal for calls with the same name and arguments.
    pub digest: String,
    /// The arguments, where the event shortened them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<Body>,
    /// Why the arguments could not be read as a JSON object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flaw: Option<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Opaque>,
    /// The server made it, for an attachment. It needs no tool on offer, and counts toward no limit
    /// of the run's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_server: bool,
    /// What its row names in every state, such as a file that may turn out to be unreadable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

/// The record that a call has passed the gate, and how it is to be run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Permit {
    /// The executor's. The caller's own function has none, and a child run's is that of `turn`.
    pub queue: Option<String>,
    pub retry: Retry,
    /// It only reads, and often ends at once. Its row runs from the gate on, and its claim can wait for its first report.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_short: bool,
    /// The checked arguments, where they differ from those sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mended: Option<Body>,
    /// Items of the call's list, by index, that must be answered with this error and not run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<(usize, Problem)>,
}

/// What happens to a call whose outcome was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    /// It has no outside effect and no price worth guarding, so it is run again.
    Redo,
    /// It may have had its effect, so it ends as `outcome_unknown`.
    Never,
    /// It is a paid job that outlasts any function. As `Never` until the provider's ticket is
    /// logged; from then on the same job is followed, and its wait is not the run's time.
    Follow,
}

/// The parts of a result that are in the bucket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredResult {
    /// The key of a JSON list with the `text` and `tables` of each page that was read, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texts: Option<String>,
    /// The whole text of each of those pages, which may be longer than what was returned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<StoredText>,
    /// An app's whole `content` and `structured_content`, where the event has only their start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Body>,
    /// One for each of the result's `files`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<StoredFile>,
    /// What the model is shown of a picture or a scan.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<StoredImage>,
    /// The key of a query's rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<String>,
    /// If the result is a source itself. Its text is the first of `copies`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calculation: Option<Calculation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredImage {
    pub key: String,
    pub media_type: String,
    /// Of a PDF.
    pub page: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calculation {
    pub title: String,
    /// The sources of its inputs.
    pub inputs: Vec<u32>,
    /// Cells of the source that it returned unchanged, and that may hold an address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quoted: Vec<String>,
}

/// Keys in the bucket. Only a document has a preview, and the source that it was written from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredFile {
    pub key: String,
    pub preview: Option<String>,
    #[serde(rename = "draft")]
    pub source: Option<String>,
    /// The list of its figures, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figures: Option<String>,
}
