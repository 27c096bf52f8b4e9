//! Turns a command into the one entry that carries it out, or into nothing.
//!
//! A writer that loses the race for a position folds the winner's entry and decides again, so
//! whatever must be unique or ordered is assigned here.

mod approvals;
mod attempts;
mod calls;
mod command;
mod outputs;
mod sources;
mod steps;

pub use command::{
    Citations, Command, Failure, NewCall, Outcome, Parking, Progress, Prompt, Renewal, Reply,
    Report, Verdict,
};

use crate::event::{Ending, Event, Status};
use crate::fact::{Entry, Fact, Options};
use crate::ids::RunId;
use crate::limits::StopReason;
use crate::problem::Problem;
use crate::run::Run;
use crate::time::Time;

/// An entry to append, and the run once it is.
pub struct Decision {
    pub entry: Entry,
    pub run: Run,
}

/// The first entry of a new run.
pub fn open(id: RunId, options: Options, prompt: &Prompt, now: Time) -> Decision {
    let mut draft = Draft::on(Run::empty(id), now);
    draft.push(Fact::Opened(options));
    draft.start(prompt);
    draft.into_decision()
}

/// `None` when the command has no effect: the run has ended, or the work is done or another's.
pub fn decide(run: &Run, command: &Command, now: Time) -> Option<Decision> {
    if run.is_finished() {
        return None;
    }
    let mut draft = Draft::on(run.clone(), now);
    match command {
        Command::Claim {
            work,
            attempt,
            lease,
            renewal,
        } => draft.claim(work, attempt, *lease, renewal.as_ref()),
        Command::Report {
            work,
            attempt,
            report,
        } if run.is_held_by(work, attempt) => draft.report(work, report),
        Command::Report { .. } => {}
        Command::Cancel => draft.finish(Status::Cancelled, None, None),
        Command::Answer {
            call_id,
            approve,
            reason,
        } => draft.answer(call_id, *approve, reason.as_deref()),
        Command::Expire => draft.expire(),
        Command::Resume => draft.push(Fact::Resumed),
        Command::Review {
            work,
            renewed_until,
        } => draft.review(work, *renewed_until),
    }
    (!draft.facts.is_empty()).then(|| draft.into_decision())
}

/// An entry being written. Each fact is folded at once, so the next one sees its effect.
struct Draft {
    run: Run,
    now: Time,
    facts: Vec<Fact>,
}

impl Draft {
    fn on(run: Run, now: Time) -> Draft {
        Draft {
            // Times never go backwards in a log, whatever the workers' clocks say.
            now: now.max(run.updated_at),
            run,
            facts: Vec::new(),
        }
    }

    fn push(&mut self, fact: Fact) {
        self.run.learn(fact.clone(), self.now);
        self.facts.push(fact);
    }

    fn emit(&mut self, event: Event) {
        self.push(Fact::Event(event));
    }

    fn complete(&mut self, reason: StopReason) {
        self.finish(Status::Completed, Some(reason), None);
    }

    fn fail(&mut self, problem: Problem) {
        self.finish(Status::Failed, None, Some(problem));
    }

    fn finish(&mut self, status: Status, stop_reason: Option<StopReason>, error: Option<Problem>) {
        self.abandon_open_calls();
        self.emit(Event::RunFinished(Ending {
            status,
            stop_reason,
            error,
            usage: self.run.usage,
        }));
    }

    fn into_decision(mut self) -> Decision {
        self.run.length += 1;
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
