//! What can be asked of a run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::fact::{CallDetails, Checked, Compaction, ModelUsed, Opaque, Permit, StoredResult};
use crate::limits::Usage;
use crate::options::Options;
use crate::output::{Body, Output, Source};
use crate::problem::Problem;
use crate::run::Run;
use crate::time::Time;
use crate::work::Work;

#[derive(Clone, Debug)]
pub enum Command {
    /// Take the work, unless it is done or a live attempt has it.
    Claim {
        work: Work,
        attempt: String,
        lease: Duration,
        renewal: Option<Renewal>,
    },
    /// Refused unless `attempt` still holds the work.
    Report {
        work: Work,
        attempt: String,
        report: Box<Report>,
    },
    /// A report of work that was begun with no claim, which the first one makes. Refused if another has claimed it.
    ClaimAndReport {
        work: Work,
        attempt: String,
        lease: Duration,
        report: Box<Report>,
    },
    /// `children` are those that have been stopped for this, so that what they used is counted.
    Cancel { children: Vec<Arc<Run>> },
    /// The log of this call's child has been opened.
    StartChild { call_id: String },
    /// Number the sources of a result that this call's child is about to log. One log numbers them
    /// all, so that children who work side by side agree.
    ShareSources {
        call_id: String,
        output: Box<Output>,
        stored: Box<StoredResult>,
        /// Those of the chat that have the result's addresses.
        earlier: Vec<Source>,
    },
    /// The child has finished, and this is the result of its call.
    EndChild {
        child: Arc<Run>,
        output: Box<Output>,
    },
    /// The owner approves or denies a waiting call. Only the first counts, and only in time.
    Answer {
        call_id: String,
        approve: bool,
        reason: Option<String>,
    },
    /// The caller gives its function's result, by the same rules.
    Return {
        call_id: String,
        output: Box<Output>,
        stored: Box<StoredResult>,
    },
    /// Answer all the calls of a pause at once, unless anything has followed it.
    Continue(Box<Continuation>),
    /// Close the waiting calls whose time is up.
    Expire,
    /// The deployment has started again, and no earlier worker is alive.
    Resume,
    /// The machine has slept for this long since the run last changed.
    Slept(Duration),
    /// Count a failure against this work if no function has attended to it for a long time.
    Review { work: Work, renewed_until: Time },
}

impl Command {
    /// For a run with no children.
    pub const CANCEL: Command = Command::Cancel {
        children: Vec::new(),
    };
}

#[derive(Clone, Debug)]
pub struct Continuation {
    /// The pause's.
    pub seq: u64,
    /// By call id.
    pub answers: Vec<(String, CallAnswer)>,
    /// With none the run ends here, since the user has said more and a new run takes that up.
    pub request: Option<Body>,
    /// If they change.
    pub options: Option<Options>,
}

#[derive(Clone, Debug)]
pub enum CallAnswer {
    Result(Box<Output>, Box<StoredResult>),
    Approval {
        approve: bool,
        reason: Option<String>,
    },
}

/// An attempt's latest heartbeat, which is stored outside the log.
#[derive(Clone, Debug)]
pub struct Renewal {
    pub attempt: String,
    pub until: Time,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a command holds it in a box")]
pub enum Report {
    /// A prompt of about this many tokens is about to be sent.
    Prompted(u64, ModelUsed),
    /// What that request took, since it failed.
    Spent(Usage),
    Text(String),
    /// The same, with what the provider has counted by then.
    CountedText(String, Usage),
    /// What was said so far was not meant for the user.
    Unsay,
    Progress(Progress),
    Compacted(Compaction, Usage),
    Done(Outcome),
    Failed(Failure),
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Reply(Reply),
    /// One for each open call, by id.
    Verdicts(Vec<(String, Verdict)>),
    Result {
        output: Output,
        stored: StoredResult,
        citations: Citations,
    },
    Parked(Parking),
    /// Nothing was sent: the call has come to need approval since it passed the gate.
    Ask {
        arguments: Value,
        wait: Duration,
    },
}

/// What a running call's row shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub fraction: Option<f64>,
    pub detail: String,
}

/// The call has no result yet, and is looked at again after `pause`. No function runs meanwhile.
#[derive(Clone, Debug)]
pub struct Parking {
    /// The id of the job at its provider. It is given once, when the job is taken.
    pub ticket: Option<Value>,
    /// `None` leaves the row as it is.
    pub progress: Option<Progress>,
    pub pause: Duration,
}

/// Failures, sorted by who acts next.
#[derive(Clone, Debug)]
pub enum Failure {
    /// Trying again would change nothing. A call's goes to the model; any other ends the run.
    Final(Problem),
    /// Worth another attempt, no sooner than `retry_after`.
    Retryable {
        problem: Problem,
        retry_after: Duration,
    },
    /// The provider is rate-limited or down. That is waited out until it has lasted `patience`.
    Busy {
        problem: Problem,
        retry_after: Duration,
        patience: Duration,
    },
    /// A daily cap is reached, and renews then. A batch's item waits, and any other run fails.
    OverQuota { problem: Problem, renews_at: Time },
}

impl Failure {
    pub fn into_problem(mut self) -> Problem {
        self.problem_mut().clone()
    }

    pub fn problem_mut(&mut self) -> &mut Problem {
        match self {
            Failure::Final(problem)
            | Failure::Retryable { problem, .. }
            | Failure::Busy { problem, .. }
            | Failure::OverQuota { problem, .. } => problem,
        }
    }

    pub fn retryable(problem: Problem) -> Failure {
        Failure::Retryable {
            problem,
            retry_after: Duration::ZERO,
        }
    }
}

pub enum Prompt {
    Input(String),
    /// With a call that reads each attachment, before the model's first step.
    WithFiles(String, Vec<NewCall>),
    /// One call, run with no model.
    Direct(Box<NewCall>),
}

/// A complete model step.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The text that has not been reported yet.
    pub text: String,
    pub calls: Vec<NewCall>,
    pub opaque: Option<Opaque>,
    pub usage: Usage,
    /// The model stopped at its cap on one reply.
    pub cut_off: bool,
    pub citations: Citations,
    pub checked: Option<Box<Checked>>,
}

#[derive(Clone, Debug)]
pub struct NewCall {
    pub name: String,
    /// As the event will show them.
    pub arguments: Value,
    pub details: CallDetails,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Pass(Permit),
    /// It passes, and waits for its owner to approve these `arguments`, or for the caller's result.
    Ask {
        permit: Permit,
        arguments: Value,
        wait: Duration,
    },
    /// It is the run's result, and fits its schema.
    Accept(Value, Option<Checked>),
    /// It fits too, but the model is given one chance to correct its figures.
    Doubt {
        output: Value,
        checked: Checked,
        refusal: Box<Output>,
    },
    Refuse(Output),
}

#[derive(Clone, Debug, Default)]
pub struct Citations {
    pub numbers: BTreeSet<u32>,
    /// The chat's sources that have these numbers or the result's addresses, from earlier runs too.
    pub earlier: Vec<Source>,
}
