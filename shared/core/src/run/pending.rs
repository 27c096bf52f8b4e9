//! What a run is waiting for, and whether anyone is seeing to it.

use super::{Call, MAX_CHILDREN_AT_ONCE, Run};
use crate::message::{TURN_QUEUE, VALIDATE_QUEUE};
use crate::time::Time;
use crate::work::Work;

impl Run {
    pub fn pending(&self) -> Vec<Work> {
        if self.is_finished() {
            Vec::new()
        } else if self.open_calls().next().is_none() {
            vec![Work::Step(self.steps.len() + 1)]
        } else if self.open_calls().any(|call| call.permit.is_none()) {
            vec![Work::Check(self.steps.len())]
        } else {
            // A child's work is in its own log.
            let mut places = self.open_children().count()..MAX_CHILDREN_AT_ONCE;
            let free = self
                .open_calls()
                .filter(|call| !call.is_waiting() && !call.has_child());
            let free = free.filter(|call| !call.is_delegated() || places.next().is_some());
            free.map(Call::work).collect()
        }
    }

    pub fn is_pending(&self, work: &Work) -> bool {
        self.pending().contains(work)
    }

    /// While only its owner can move the run on: when the first wait expires.
    pub fn asleep_until(&self) -> Option<Time> {
        let waiting = self.open_calls().filter(|call| call.is_waiting());
        let first = waiting.filter_map(|call| call.asked_until).min();
        first.filter(|_| self.pending().is_empty() && self.open_children().next().is_none())
    }

    /// Whether this attempt may still append for this work.
    pub fn is_held_by(&self, work: &Work, attempt: &str) -> bool {
        self.attempts(work).holder.as_deref() == Some(attempt) && self.is_pending(work)
    }

    /// It is waiting, and no attempt has ever claimed it.
    pub fn is_unclaimed(&self, work: &Work) -> bool {
        self.is_pending(work) && self.is_untouched(work)
    }

    /// The queue whose function does this work. A call has one only once it has passed the gate.
    pub fn queue_of(&self, work: &Work) -> Option<&str> {
        match work {
            Work::Step(_) => Some(TURN_QUEUE),
            Work::Check(_) => Some(VALIDATE_QUEUE),
            Work::Call(id) => self.call(id)?.permit.as_ref()?.queue.as_deref(),
        }
    }

    /// Whether the work has shown no sign of life since `overdue`. Each call is judged alone, so
    /// that a busy one does not hide a lost one.
    pub fn is_unattended(
        &self,
        work: &Work,
        renewed_until: Time,
        overdue: Time,
        now: Time,
    ) -> bool {
        let call = self.call_of(work);
        let changed_at = call.map_or(self.updated_at, |call| call.changed_at);
        let attempts = self.attempts(work);
        // A pause's own message comes a little late. A second would double every later look.
        let due = attempts.holder.map_or(overdue, |_| now);
        changed_at <= overdue && attempts.until.max(renewed_until) <= due
    }

    /// Whether nobody has claimed it yet.
    pub(crate) fn is_untouched(&self, work: &Work) -> bool {
        match self.call_of(work) {
            Some(call) => call.begun_at.is_none(),
            None => self.attempts(work).claims == 0,
        }
    }
}
