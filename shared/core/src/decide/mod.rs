//! Turns a command into the one entry that carries it out, or into nothing.
//!
//! A writer that loses the race for a position folds the winner's entry and decides again, so
//! whatever must be unique or ordered is assigned here.

mod approvals;
mod attempts;
mod calls;
mod children;
mod command;
mod outputs;
mod sources;
mod steps;
mod waits;

pub use children::open_child;
pub use command::{
    CallAnswer, Citations, Command, Continuation, Failure, NewCall, Outcome, Parking, Progress,
    Prompt, Renewal, Reply, Report, Verdict,
};

use crate::event::{Ending, Event, Row, Status};
use crate::fact::{Entry, Fact};
use crate::ids::RunId;
use crate::limits::StopReason;
use crate::locale::Locale;
use crate::options::Options;
use crate::output::Output;
use crate::problem::Problem;
use crate::run::Run;
use crate::time::Time;

/// Fills in a row's label and detail, given the call's result if it has one. Events are stored as
/// they are sent, so the words are needed here, and the caller supplies them.
pub type Labeller = fn(&mut Row, Option<&Output>, Locale);

/// An entry to append, and the run once it is.
pub struct Decision {
    pub entry: Entry,
    pub run: Run,
}

/// The first entry of a new run.
pub fn open(id: RunId, options: Options, prompt: &Prompt, now: Time) -> Decision {
    // A first entry has no row to label.
    let mut builder = EntryBuilder::on(Run::empty(id), now, |_, _, _| {});
    builder.push(Fact::Opened(options));
    builder.start(prompt);
    builder.into_decision()
}

/// `None` when the command has no effect: the run has ended, or the work is done or another's.
pub fn decide(run: &Run, command: &Command, now: Time, label: Labeller) -> Option<Decision> {
    if run.is_finished() {
        return None;
    }
    let mut builder = EntryBuilder::on(run.clone(), now, label);
    match command {
        Command::Claim {
            work,
            attempt,
            lease,
            renewal,
        } => builder.claim(work, attempt, *lease, renewal.as_ref()),
        Command::Report {
            work,
            attempt,
            report,
        } if run.is_held_by(work, attempt) => builder.report(work, report),
        Command::Report { .. } => {}
        Command::ClaimAndReport {
            work,
            attempt,
            lease,
            report,
        } => builder.claim_and_report(work, attempt, *lease, report),
        Command::Cancel { children } => {
            children.iter().for_each(|child| builder.count_child(child));
            builder.finish(Status::Cancelled, None, None);
        }
        Command::StartChild { call_id } => builder.start_child(call_id),
        Command::ShareSources {
            call_id,
            output,
            stored,
            earlier,
        } => builder.share_sources(call_id, output, stored, earlier),
        Command::EndChild { child, output } => builder.end_child(child, output),
        Command::Answer {
            call_id,
            approve,
            reason,
        } => builder.answer(call_id, *approve, reason.as_deref()),
        Command::Return {
            call_id,
            output,
            stored,
        } => builder.take_result(call_id, output, stored),
        Command::Continue(continuation) => builder.go_on(continuation),
        Command::Expire => builder.expire(),
        Command::Resume => builder.push(Fact::Resumed),
        Command::Slept(time) => builder.push(Fact::Slept {
            millis: time.as_millis().try_into().unwrap_or(u64::MAX),
        }),
        Command::Review {
            work,
            renewed_until,
        } => builder.review(work, *renewed_until),
    }
    (!builder.facts.is_empty()).then(|| builder.into_decision())
}

/// An entry being written. Each fact is folded at once, so the next one sees its effect.
struct EntryBuilder {
    run: Run,
    now: Time,
    label: Labeller,
    facts: Vec<Fact>,
}

impl EntryBuilder {
    fn on(run: Run, now: Time, label: Labeller) -> EntryBuilder {
        EntryBuilder {
            // Times never go backwards in a log, whatever the workers' clocks say.
            now: now.max(run.updated_at),
            run,
            label,
            facts: Vec::new(),
        }
    }

    fn push(&mut self, fact: Fact) {
        self.run.apply_fact(fact.clone(), self.now);
        self.facts.push(fact);
    }

    fn emit(&mut self, event: Event) {
        self.push(Fact::Event(event));
    }

    fn labelled(&self, mut row: Row, output: Option<&Output>) -> Row {
        if let Some(call) = self.run.call(&row.call_id) {
            row.detail = call.details.subject.clone().unwrap_or(row.detail);
            row.run_id.clone_from(&call.row.run_id);
        }
        (self.label)(&mut row, output, self.run.options.locale);
        row
    }

    fn complete(&mut self, reason: StopReason) {
        self.finish(Status::Completed, Some(reason), None);
    }

    /// Half a reply is not left to be read as an answer.
    fn fail(&mut self, problem: Problem) {
        self.abandon_reply();
        self.finish(Status::Failed, None, Some(problem));
    }

    fn finish(&mut self, status: Status, stop_reason: Option<StopReason>, error: Option<Problem>) {
        self.estimate_unsettled();
        self.abandon_open_calls();
        self.emit(Event::RunFinished(Ending {
            status,
            stop_reason,
            error,
            usage: self.run.usage,
        }));
    }

    fn into_decision(mut self) -> Decision {
        self.run.end_entry();
        let entry = Entry {
            at: self.now,
            facts: self.facts,
        };
        Decision {
            entry,
            run: self.run,
        }
    }
}
