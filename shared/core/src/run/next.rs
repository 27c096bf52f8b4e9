//! What a run is waiting for, and who must be told.

use std::time::Duration;

use super::{Call, Run};
use crate::time::Time;
use crate::work::{Nudge, TURN_QUEUE, VALIDATE_QUEUE, Work};

/// A message to send.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    pub queue: String,
    pub nudge: Nudge,
    pub delay: Duration,
    /// It is for a batch's item, which no one is waiting on.
    pub is_background: bool,
}

impl Run {
    pub fn pending(&self) -> Vec<Work> {
        if self.is_finished() {
            Vec::new()
        } else if self.open_calls().next().is_none() {
            vec![Work::Step(self.steps.len() + 1)]
        } else if self.open_calls().any(|call| call.permit.is_none()) {
            vec![Work::Check(self.steps.len())]
        } else {
            let free = self.open_calls().filter(|call| !call.is_waiting());
            free.map(Call::work).collect()
        }
    }

    /// While only its owner can move the run on: when the first approval expires.
    pub fn asleep_until(&self) -> Option<Time> {
        let waiting = self.open_calls().filter(|call| call.is_waiting());
        let first = waiting.filter_map(|call| call.asked_until).min();
        first.filter(|_| self.pending().is_empty())
    }

    /// How `api` and `sweep` ask for the work that they have just made possible.
    pub fn first_reminders(&self) -> Vec<Dispatch> {
        let pending = self.pending().into_iter();
        let untouched = pending.filter(|work| self.is_untouched(work));
        untouched.map(|work| self.reminder(work)).collect()
    }

    /// Whether this attempt may still append for this work.
    pub fn is_held_by(&self, work: &Work, attempt: &str) -> bool {
        self.attempts(work).holder.as_deref() == Some(attempt) && self.pending().contains(work)
    }

    /// The queue whose function does this work. A call has one only once it has passed the gate.
    pub fn queue_of(&self, work: &Work) -> Option<&str> {
        match work {
            Work::Step(_) | Work::Tell => Some(TURN_QUEUE),
            Work::Check(_) => Some(VALIDATE_QUEUE),
            Work::Call(id) => Some(&self.call(id)?.permit.as_ref()?.queue),
        }
    }

    /// What a worker must send before it acknowledges its message for `work`.
    ///
    /// Work that is still pending gets a message for when its lease or pause ends. Otherwise only
    /// direct successors that nobody has claimed are sent, so that duplicates die out.
    pub fn follow_ups(&self, work: &Work, renewed_until: Time, now: Time) -> Vec<Dispatch> {
        let pending = self.pending();
        if pending.contains(work) {
            let delay = self.attempts(work).until.max(renewed_until).since(now);
            return Vec::from_iter(self.dispatch(work.clone(), delay));
        }
        pending
            .into_iter()
            .filter(|next| self.follows(next, work) && self.is_untouched(next))
            .filter_map(|next| self.dispatch(next, Duration::ZERO))
            .collect()
    }

    /// How `api` and `sweep` ask for work. Calls go by way of the gate, which alone starts them.
    pub fn reminder(&self, work: Work) -> Dispatch {
        let queue = match work {
            Work::Step(_) | Work::Tell => TURN_QUEUE,
            Work::Check(_) | Work::Call(_) => VALIDATE_QUEUE,
        };
        let run = self.id.clone();
        Dispatch {
            queue: queue.to_owned(),
            nudge: Nudge { run, work },
            delay: Duration::ZERO,
            is_background: self.options.batch.is_some(),
        }
    }

    fn is_untouched(&self, work: &Work) -> bool {
        match self.call_of(work) {
            Some(call) => call.begun_at.is_none(),
            None => self.attempts(work).claims == 0,
        }
    }

    fn follows(&self, next: &Work, done: &Work) -> bool {
        let last = self.steps.len();
        match (done, next) {
            (Work::Step(step), Work::Check(_) | Work::Step(_)) => *step == last,
            (Work::Check(step), Work::Call(_) | Work::Step(_)) => *step == last,
            (Work::Call(id), Work::Step(_)) => {
                let step = self.steps.last();
                step.is_some_and(|step| step.calls.iter().any(|call| call.id == *id))
            }
            _ => false,
        }
    }

    pub fn dispatch(&self, work: Work, delay: Duration) -> Option<Dispatch> {
        Some(Dispatch {
            queue: self.queue_of(&work)?.to_owned(),
            delay,
            ..self.reminder(work)
        })
    }
}
