//! Claims, retries, and giving up.

use std::time::Duration;

use super::{EntryBuilder, Failure, Outcome, Parking, Renewal, Report};
use crate::fact::Fact;
use crate::problem::{Code, Problem};
use crate::time::Time;
use crate::work::Work;

const MAX_FAILURES: u32 = 5;
/// A tool's own errors go to the model sooner, since it can try another way.
const MAX_TOOL_ERRORS: u32 = 3;
/// A job that is paid for is given up last: about two minutes of failures in a row.
const MAX_JOB_FAILURES: u32 = 8;
/// Restarts are not failures, but work that takes the whole process down must end too.
const MAX_CLAIMS: u32 = 50;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// The longest delay that SQS takes.
pub(super) const MAX_PAUSE: Duration = Duration::from_secs(900);
/// Work that nobody claims for this long counts one failure.
const UNCLAIMED_FOR: Duration = Duration::from_secs(600);

impl EntryBuilder {
    pub(super) fn claim(
        &mut self,
        work: &Work,
        attempt: &str,
        lease: Duration,
        renewal: Option<&Renewal>,
    ) {
        let attempts = self.run.attempts(work);
        let renewed = renewal.is_some_and(|renewal| {
            Some(&renewal.attempt) == attempts.holder.as_ref() && self.now < renewal.until
        });
        if renewed || self.now < attempts.until || !self.run.is_pending(work) {
            return;
        }
        if attempts.holder.is_some() {
            self.release(work, Duration::ZERO);
        }
        if self.is_exhausted(work) {
            return self.give_up(work, kept_failing());
        }
        self.push(Fact::Claimed {
            work: work.clone(),
            attempt: attempt.to_owned(),
            until: self.now + lease,
        });
        match work {
            Work::Step(_) => self.begin_step(),
            Work::Check(_) => {}
            Work::Call(id) => self.begin_call(id),
        }
    }

    /// A limit that has been reached since the work began is left to the next step.
    pub(super) fn claim_and_report(
        &mut self,
        work: &Work,
        attempt: &str,
        lease: Duration,
        report: &Report,
    ) {
        if self.run.is_unclaimed(work) {
            self.push(Fact::Claimed {
                work: work.clone(),
                attempt: attempt.to_owned(),
                until: self.now + lease,
            });
        }
        if self.run.is_held_by(work, attempt) {
            self.report(work, report);
        }
    }

    pub(super) fn report(&mut self, work: &Work, report: &Report) {
        match (work, report) {
            (Work::Step(_), Report::Prompted(input_tokens, model)) => {
                self.push(Fact::Prompted {
                    input_tokens: *input_tokens,
                    model: model.clone(),
                });
            }
            (Work::Step(_), Report::CountedText(delta, usage)) => {
                // The text can come after its request has failed and been counted.
                if self.run.unsettled.is_some() {
                    self.push(Fact::Counted(*usage));
                }
                self.say(delta);
            }
            (Work::Step(_), Report::Spent(usage)) => self.push(Fact::Spent(*usage)),
            (Work::Step(_), Report::Text(delta)) => self.say(delta),
            (Work::Step(_), Report::Unsay) => self.discard_text(),
            (Work::Step(_), Report::Compacted(compaction, usage)) => {
                self.compact(compaction, *usage)
            }
            (Work::Step(_), Report::Done(Outcome::Reply(reply))) => self.end_step(reply),
            (Work::Check(_), Report::Done(Outcome::Verdicts(verdicts))) => self.judge(verdicts),
            (Work::Call(id), Report::Progress(progress)) => self.show_running(id, progress),
            (Work::Call(id), Report::Done(Outcome::Parked(parking))) => self.park(id, parking),
            (Work::Call(id), Report::Done(Outcome::Ask { arguments, wait })) => {
                self.ask(id, arguments, *wait);
            }
            (
                Work::Call(id),
                Report::Done(Outcome::Result {
                    output,
                    stored,
                    citations,
                }),
            ) => self.accept_result(id, output, stored, citations),
            (_, Report::Failed(failure)) => self.handle_failure(work, failure),
            _ => {
                let message = "A worker reported something that does not fit its work.";
                self.end_work(work, Problem::new(Code::Internal, message));
            }
        }
    }

    pub(super) fn review(&mut self, work: &Work, renewed_until: Time) {
        let attended_until = self.run.attempts(work).until.max(renewed_until);
        let idle = self.now.since(attended_until.max(self.run.updated_at));
        if idle < UNCLAIMED_FOR || !self.run.is_pending(work) {
            return;
        }
        self.release(work, Duration::ZERO);
        if self.is_exhausted(work) {
            self.give_up(work, kept_failing());
        }
    }

    fn handle_failure(&mut self, work: &Work, failure: &Failure) {
        match failure {
            Failure::Final(problem) => self.end_work(work, problem.clone()),
            Failure::Retryable {
                problem,
                retry_after,
            } => self.retry(work, problem.clone(), *retry_after),
            Failure::Busy {
                problem,
                retry_after,
                patience,
            } => self.wait_for_provider(work, problem, *retry_after, *patience),
            Failure::OverQuota { problem, renews_at } => {
                self.wait_for_quota(work, problem, *renews_at);
            }
        }
    }

    fn retry(&mut self, work: &Work, problem: Problem, retry_after: Duration) {
        let failures = self.run.attempts(work).failures;
        let backoff = FIRST_PAUSE * 2u32.pow(failures);
        self.release(work, backoff.max(retry_after).min(MAX_PAUSE));
        let can_spare = self.run.call_of(work).is_some() && !self.has_ticket(work);
        if self.is_exhausted(work) || (can_spare && failures + 1 >= MAX_TOOL_ERRORS) {
            self.give_up(work, problem);
        } else {
            self.abandon_reply();
        }
    }

    fn park(&mut self, id: &str, parking: &Parking) {
        self.push(Fact::Parked {
            call_id: id.to_owned(),
            ticket: parking.ticket.clone(),
            until: self.now + parking.pause.min(MAX_PAUSE),
        });
        if let Some(progress) = &parking.progress {
            self.show_running(id, progress);
        }
    }

    fn release(&mut self, work: &Work, pause: Duration) {
        self.push(Fact::Released {
            work: work.clone(),
            until: self.now + pause,
        });
    }

    fn is_exhausted(&self, work: &Work) -> bool {
        let attempts = self.run.attempts(work);
        let most = match self.has_ticket(work) {
            true => MAX_JOB_FAILURES,
            false => MAX_FAILURES,
        };
        let tries = attempts.claims.saturating_sub(attempts.waits);
        attempts.failures >= most || tries >= MAX_CLAIMS || self.has_acted(work)
    }

    fn has_acted(&self, work: &Work) -> bool {
        let call = self.run.call_of(work);
        call.is_some_and(|call| self.run.may_have_acted(call))
    }

    fn has_ticket(&self, work: &Work) -> bool {
        let call = self.run.call_of(work);
        call.is_some_and(|call| call.ticket.is_some())
    }

    pub(super) fn give_up(&mut self, work: &Work, problem: Problem) {
        let unknown = self.has_acted(work);
        self.end_work(work, if unknown { outcome_unknown() } else { problem });
    }

    fn end_work(&mut self, work: &Work, problem: Problem) {
        match work {
            Work::Call(id) => self.settle_call(id, problem.into()),
            Work::Step(_) | Work::Check(_) => self.fail(problem),
        }
    }
}

fn kept_failing() -> Problem {
    let message = "The server tried this several times and could not finish it.";
    Problem::new(Code::Internal, message)
}

pub(super) fn outcome_unknown() -> Problem {
    let message = "The call was interrupted, and may or may not have had its effect or been charged for. It was not sent again, and should be repeated only at the user's wish.";
    Problem::new(Code::OutcomeUnknown, message)
}
