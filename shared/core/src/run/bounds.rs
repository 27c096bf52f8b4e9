//! Where a run stands against its limits.

use std::sync::Arc;
use std::time::Duration;

use super::{Call, Run};
use crate::limits::{StopReason, Used};
use crate::problem::{Code, Problem};
use crate::time::Time;

/// One call may be made in this many steps. The next is refused with the reason, and the one
/// after that ends the run.
const ALLOWED_REPEATS: usize = 2;
const MAX_GRACE: Duration = Duration::from_secs(60);
const MIN_TO_ANSWER: Duration = Duration::from_secs(10);
const MIN_REPLY_TOKENS: u64 = 1000;
const ANSWER_TOKENS: u64 = 8000;

impl Run {
    /// When `max_seconds` is spent.
    pub fn deadline(&self) -> Time {
        self.created_at + self.uncounted + Duration::from_secs(self.options.limits.max_seconds)
    }

    /// When a reply that is under way at the deadline is given up. It may be the answer, so it
    /// gets a little longer.
    pub fn end_of_grace(&self) -> Time {
        self.deadline() + MAX_GRACE.min(Duration::from_secs(self.options.limits.max_seconds))
    }

    /// How long a step that starts now may take. The last one always has time to answer.
    pub fn time_for_step(&self, now: Time) -> Duration {
        let allowed = Duration::from_secs(self.options.limits.max_seconds);
        let to_answer = self.limit.map(|_| allowed.clamp(MIN_TO_ANSWER, MAX_GRACE));
        let left = self.end_of_grace().since(now);
        left.max(to_answer.unwrap_or_default())
    }

    /// How many tokens the next reply may have. There is always room for an answer.
    pub fn tokens_for_reply(&self) -> u64 {
        let most = self.options.limits.max_tokens;
        let left = most.saturating_sub(self.usage.total());
        let room = left.max(most.clamp(MIN_REPLY_TOKENS, ANSWER_TOKENS));
        room.min(
            self.options
                .reply_rules
                .max_output_tokens
                .unwrap_or(u64::MAX),
        )
    }

    /// The time that has counted toward `max_seconds`.
    pub(crate) fn age(&self, now: Time) -> Duration {
        now.since(self.created_at + self.uncounted)
    }

    /// By it, and by its children that have ended.
    pub fn used(&self) -> Used {
        let steps = self.steps.iter().filter(|it| !it.is_by_server());
        let counts = |call: &&Call| call.permit.is_some() && !call.details.is_by_server;
        Used {
            steps: steps.count() as u64 + self.used_by_children.steps,
            tool_calls: self.calls().filter(counts).count() as u64
                + self.used_by_children.tool_calls,
            usage: self.usage,
        }
    }

    /// The limit, if any, that makes the coming step the last.
    pub(crate) fn limit_reached(&self, now: Time) -> Option<StopReason> {
        let limits = self.options.limits;
        // A child takes no step once its tokens are spent, so it writes its notes while it has room.
        let needed = if self.is_child() {
            2 * self.step_tokens
        } else {
            0
        };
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
        } else if self.usage.total() + needed >= limits.max_tokens {
            Some(StopReason::MaxTokens)
        } else if self.used().steps >= limits.max_steps {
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
        if call.details.is_by_server {
            None
        } else if now >= self.deadline()
            || self.used().tool_calls >= self.options.limits.max_tool_calls
        {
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
        let earlier = self
            .steps
            .iter()
            .rev()
            .skip(1)
            .filter(|it| !it.is_by_server());
        earlier.filter(|step| step.calls.iter().any(same)).count()
    }
}

pub(crate) fn limit_refusal() -> Problem {
    let message =
        "This run has reached a limit, so the call was not run. Answer with what you have.";
    Problem::new(Code::LimitReached, message)
}
