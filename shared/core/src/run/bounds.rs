//! Where a run stands against its limits.

use std::sync::Arc;
use std::time::Duration;

use super::{Call, Run};
use crate::event::Status;
use crate::limits::{StopReason, Usage};
use crate::problem::{Code, Problem};
use crate::time::Time;
use crate::work::Work;

/// One call may be made in this many steps. The next is refused with the reason, and the one
/// after that ends the run.
const ALLOWED_REPEATS: usize = 2;

impl Run {
    /// When `max_seconds` is spent.
    pub fn deadline(&self) -> Time {
        self.created_at + self.uncounted + Duration::from_secs(self.options.limits.max_seconds)
    }

    /// What the run costs its owner. A step that was cancelled reported nothing, so a low estimate
    /// stands in, or cancelling just before the end would make every answer free.
    pub fn charge(&self) -> Usage {
        let mut charge = self.usage;
        let is_cancelled = self
            .ending
            .as_ref()
            .is_some_and(|ending| ending.status == Status::Cancelled);
        if is_cancelled && self.attempts(&Work::Step(self.steps.len() + 1)).claims > 0 {
            let spoken = self
                .speaking
                .as_ref()
                .map_or(0, |message| message.text.len());
            charge.add(Usage::estimate(self.input().map_or(0, str::len), spoken));
        }
        charge
    }

    /// The limit, if any, that makes the coming step the last.
    pub(crate) fn limit_reached(&self, now: Time) -> Option<StopReason> {
        let limits = self.options.limits;
        let over_budget = |call: &Call| {
            let code = call.row.error.as_ref().map(|error| error.code);
            call.permit.is_none() && code == Some(Code::LimitReached)
        };
        if self.output.is_some() {
            Some(StopReason::Answered)
        } else if now >= self.deadline() {
            Some(StopReason::MaxSeconds)
        } else if self.last_calls().any(over_budget) {
            Some(StopReason::MaxToolCalls)
        } else if self.usage.total() >= limits.max_tokens {
            Some(StopReason::MaxTokens)
        } else if self.steps.len() as u64 >= limits.max_steps {
            Some(StopReason::MaxSteps)
        } else if self
            .last_calls()
            .any(|call| self.earlier_repeats(call) > ALLOWED_REPEATS)
        {
            Some(StopReason::MaxRepeats)
        } else {
            None
        }
    }

    /// Why a call that is valid in itself must not run.
    pub(crate) fn objection_to(&self, call: &Call, now: Time) -> Option<Problem> {
        let passed = self.calls().filter(|call| call.permit.is_some()).count();
        if now >= self.deadline() || passed as u64 >= self.options.limits.max_tool_calls {
            Some(limit_refusal())
        } else if self.earlier_repeats(call) >= ALLOWED_REPEATS {
            let message = "You have already made exactly this call twice. Use those results, try something different, or answer.";
            Some(Problem::new(Code::RepeatedCall, message))
        } else {
            None
        }
    }

    fn earlier_repeats(&self, call: &Call) -> usize {
        let same = |other: &Arc<Call>| other.details.digest == call.details.digest;
        let earlier = self.steps.iter().rev().skip(1);
        earlier.filter(|step| step.calls.iter().any(same)).count()
    }
}

pub(crate) fn limit_refusal() -> Problem {
    let message =
        "This run has reached a limit, so the call was not run. Answer with what you have.";
    Problem::new(Code::LimitReached, message)
}
