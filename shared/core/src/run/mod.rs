//! A run's state: a fold of its log, and the source of every view of it.

mod announced;
mod bounds;
mod children;
mod digest;
mod fold;
mod notices;
mod pauses;
mod pending;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

pub use announced::ListedSource;
pub(crate) use bounds::limit_refusal;
pub use children::{INCOMPLETE, MAX_CHILDREN, MAX_CHILDREN_AT_ONCE};
pub use pauses::Pause;

use crate::event::{Ending, Event, NumberedEvent, Row, RowState, Status, WaitsFor};
use crate::fact::{
    Answer, CallDetails, Checked, Compaction, ModelUsed, Opaque, Permit, Retry, StoredFile,
    StoredResult,
};
use crate::ids::RunId;
use crate::limits::{Limits, StopReason, Usage, Used};
use crate::options::{Options, RESULT_TOOL};
use crate::output::{File, Output, Source, Warning};
use crate::time::Time;
use crate::work::Work;
use announced::Unannounced;

/// Cheap to clone: whatever is large or finished is shared.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    /// How many entries have been folded, which is the next free position.
    pub length: u64,
    /// The size of those entries as stored, for the cache to weigh it by.
    pub stored_bytes: usize,
    pub options: Arc<Options>,
    pub events: Vec<Arc<NumberedEvent>>,
    pub steps: Vec<Arc<Step>>,
    /// The text of a step that is not complete.
    pub speaking: Option<TextMessage>,
    /// Those that this run found, read or cited.
    pub sources: BTreeMap<u32, Arc<Source>>,
    /// Those whose text it or its children fetched, and did not take from an earlier run.
    pub fetched: BTreeSet<u32>,
    pub cited: BTreeSet<u32>,
    /// With that of its children that have ended.
    pub usage: Usage,
    /// By those children.
    pub used_by_children: Used,
    /// What each child of the latest step that had any may use.
    pub allotted: Option<Limits>,
    /// The one that was last sent a prompt.
    pub model: Option<Arc<ModelUsed>>,
    /// The one that took the latest step.
    pub answered_by: Option<Arc<ModelUsed>>,
    /// The latest that this run made.
    pub compaction: Option<Arc<Compaction>>,
    /// Once set, the next step is the last.
    pub limit: Option<StopReason>,
    /// What the model gave for the run's `output_schema`.
    pub output: Option<Arc<Value>>,
    /// The one result that was sent back for its figures.
    pub doubted_output: Option<Arc<Value>>,
    output_check: Option<Arc<Checked>>,
    /// The end of its latest wait for a busy provider, which slows its batch down.
    pub throttled_until: Time,
    pub pauses: Vec<Pause>,
    pub ending: Option<Ending>,
    pub created_at: Time,
    pub updated_at: Time,
    /// What is known of a request that was sent, until the log says what it took.
    pub(crate) unsettled: Option<Usage>,
    /// Time that does not count toward `max_seconds`: the deployment was down, a provider was
    /// making something, or the run waited for approval or for a daily cap. A child's time counts
    /// when it ends.
    uncounted: Duration,
    is_deferred: bool,
    /// What the latest step took, which the next will at least.
    step_tokens: u64,
    /// A call has begun to wait since the last pause.
    has_new_wait: bool,
    attempts: BTreeMap<Work, Attempts>,
    unannounced: Unannounced,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub message: Option<TextMessage>,
    pub opaque: Option<Opaque>,
    /// The limit that the model was told of before this step.
    pub limit: Option<StopReason>,
    /// Of its text, if that may be the answer and has figures.
    pub checked: Option<Checked>,
    pub calls: Vec<Arc<Call>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextMessage {
    pub id: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As in the event; `details.whole` has them in full where they differ.
    pub arguments: Value,
    pub details: CallDetails,
    pub permit: Option<Permit>,
    /// If it needs approval: when that was asked, when it expires, and what came of it.
    pub asked_at: Option<Time>,
    pub asked_until: Option<Time>,
    pub answer: Option<Answer>,
    /// When it was first claimed.
    pub begun_at: Option<Time>,
    /// When the log last said something of it.
    pub changed_at: Time,
    /// The id of its job at a provider.
    pub ticket: Option<Value>,
    /// The run's age when this call's child started.
    pub child_since: Option<Duration>,
    /// It has no label until an event has carried it.
    pub row: Row,
    pub result: Option<Output>,
    pub stored: StoredResult,
}

impl Step {
    /// No model took it.
    pub fn is_by_server(&self) -> bool {
        self.calls
            .first()
            .is_some_and(|call| call.details.is_by_server)
    }
}

impl Call {
    pub fn work(&self) -> Work {
        Work::Call(self.id.clone())
    }

    pub fn is_waiting(&self) -> bool {
        self.asked_until.is_some() && self.answer.is_none() && self.result.is_none()
    }

    /// Whether it has passed the gate as one of the caller's own functions.
    pub fn is_function(&self) -> bool {
        self.permit.as_ref().is_some_and(|it| it.queue.is_none())
    }

    pub fn waits_for(&self) -> Option<WaitsFor> {
        self.is_waiting().then(|| match self.is_function() {
            true => WaitsFor::Result,
            false => WaitsFor::Approval,
        })
    }

    pub(crate) fn is_short(&self) -> bool {
        self.permit.as_ref().is_some_and(|it| it.is_short)
    }

    fn retry(&self) -> Option<Retry> {
        self.permit.as_ref().map(|permit| permit.retry)
    }
}

/// Who has tried one unit of work.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attempts {
    /// The only attempt that may append for this work.
    pub holder: Option<String>,
    /// The end of the holder's first lease, or of the pause before a retry.
    pub until: Time,
    /// All three count from when the work was last parked.
    pub claims: u32,
    pub failures: u32,
    /// The claims that ended in a wait, for a provider or for a daily cap.
    pub waits: u32,
    /// The run's age when a provider was first busy.
    pub busy_since: Option<Duration>,
}

impl Run {
    pub fn cursor(&self) -> u64 {
        self.events.len() as u64
    }

    pub fn is_finished(&self) -> bool {
        self.ending.is_some()
    }

    pub fn status(&self) -> Status {
        match &self.ending {
            Some(ending) => ending.status,
            None if self.open_calls().any(Call::is_waiting) => Status::Waiting,
            None => Status::Running,
        }
    }

    /// What the user asked, or `None` for a run of one direct call.
    pub fn input(&self) -> Option<&str> {
        match &self.events.first()?.event {
            Event::RunStarted { input, .. } => input.as_deref(),
            _ => None,
        }
    }

    /// Whether the model has yet to give the result that the run asks for.
    pub fn owes_output(&self) -> bool {
        self.options.output_schema.is_some() && self.output.is_none()
    }

    /// The calls that count toward a daily cap, of a step that `before` lacks.
    pub fn new_calls_since(&self, before: &Run) -> usize {
        if self.steps.len() == before.steps.len() {
            return 0;
        }
        let counts = |call: &&Call| call.details.flaw.is_none() && call.name != RESULT_TOOL;
        self.open_calls().filter(counts).count()
    }

    /// What the model said last, other than to announce a tool.
    pub fn answer(&self) -> Option<&str> {
        Some(&self.answering_step()?.message.as_ref()?.text)
    }

    fn answering_step(&self) -> Option<&Arc<Step>> {
        let is_answer = |step: &&Arc<Step>| step.calls.iter().all(|call| call.name == RESULT_TOOL);
        let mut last = self.steps.iter().rev().take_while(is_answer);
        let spoken = |step: &&Arc<Step>| step.calls.is_empty() && step.message.is_some();
        last.clone()
            .find(spoken)
            .or_else(|| last.find(|step| step.message.is_some()))
    }

    /// At a limit, the last words stand although they came with a call.
    pub fn closing_step(&self) -> Option<&Arc<Step>> {
        self.answering_step().or(self.steps.last())
    }

    /// Of its answer and its output, once it has finished.
    pub fn checks(&self) -> impl Iterator<Item = &Checked> {
        let step = self.closing_step();
        let of_output = self
            .output_check
            .as_deref()
            .filter(|_| self.output.is_some());
        step.and_then(|it| it.checked.as_ref())
            .into_iter()
            .chain(of_output)
            .filter(|_| self.is_finished())
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let of_figures = self.checks().flat_map(|it| it.warnings.clone());
        of_figures.chain(self.unfinished_research()).collect()
    }

    pub fn events_after(&self, seq: u64) -> &[Arc<NumberedEvent>] {
        &self.events[seq.min(self.cursor()) as usize..]
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        let calls = self.steps.iter().flat_map(|step| &step.calls);
        calls.map(Arc::as_ref)
    }

    pub(crate) fn last_calls(&self) -> impl Iterator<Item = &Call> {
        let calls = self.steps.last().into_iter().flat_map(|step| &step.calls);
        calls.map(Arc::as_ref)
    }

    pub fn call(&self, id: &str) -> Option<&Call> {
        self.calls().rfind(|call| call.id == id)
    }

    pub fn call_of(&self, work: &Work) -> Option<&Call> {
        match work {
            Work::Call(id) => self.call(id),
            Work::Step(_) | Work::Check(_) => None,
        }
    }

    /// Calls that the run's end cut off, whose providers must be told or whose children stopped.
    pub fn cancelled_jobs(&self) -> impl Iterator<Item = &Call> {
        let calls = self.last_calls().filter(|_| self.is_finished());
        let has_job = |call: &&Call| call.ticket.is_some() || call.has_child();
        calls
            .filter(has_job)
            .filter(|call| call.row.state == RowState::Cancelled)
    }

    pub(crate) fn cancelled_job(&self, work: &Work) -> Option<&Call> {
        self.cancelled_jobs().find(|call| call.work() == *work)
    }

    /// Calls without a result. Only the last step can have any.
    pub fn open_calls(&self) -> impl Iterator<Item = &Call> {
        self.last_calls().filter(|call| call.result.is_none())
    }

    /// The run that this one goes on from. A child has none: it sees only its question.
    pub fn parent(&self) -> Option<RunId> {
        let number = self.options.parent.unwrap_or(self.id.number - 1);
        (number > 0).then(|| self.id.chat.run(number))
    }

    /// The paid and writing tools that it, or a run that it replaces, has used.
    pub fn tools_with_effects(&self) -> BTreeSet<String> {
        let had_effect =
            |call: &&Call| call.begun_at.is_some() && call.retry() != Some(Retry::Redo);
        let own = self
            .calls()
            .filter(had_effect)
            .map(|call| call.name.clone());
        own.chain(self.options.used_before.clone()).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = (&File, &StoredFile)> {
        self.calls()
            .flat_map(|call| call.row.files.iter().flatten().zip(&call.stored.files))
    }

    /// How many sources the chat has numbered, this run's included.
    pub fn source_count(&self) -> u32 {
        let own = self.sources.keys().next_back().copied().unwrap_or(0);
        own.max(self.options.earlier_sources)
    }

    pub fn attempts(&self, work: &Work) -> Attempts {
        self.attempts.get(work).cloned().unwrap_or_default()
    }

    /// Whether a call may have had an outside effect of which the log knows nothing.
    pub(crate) fn may_have_acted(&self, call: &Call) -> bool {
        let once = matches!(call.retry(), Some(Retry::Never | Retry::Follow));
        once && call.ticket.is_none() && self.attempts(&call.work()).claims > 0
    }
}
