//! Waits that are no failure: for a busy provider, and for room under a daily cap.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::EntryBuilder;
use super::attempts::MAX_PAUSE;
use crate::event::Event;
use crate::fact::Fact;
use crate::problem::Problem;
use crate::run::Attempts;
use crate::time::Time;
use crate::work::Work;

const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_JITTER: Duration = Duration::from_secs(20);

impl EntryBuilder {
    pub(super) fn wait_for_provider(
        &mut self,
        work: &Work,
        problem: &Problem,
        retry_after: Duration,
        patience: Duration,
    ) {
        let (attempts, age) = (self.run.attempts(work), self.run.age(self.now));
        let waited = age.saturating_sub(attempts.busy_since.unwrap_or(age));
        let run_left = self.run.end_of_grace().since(self.now);
        let left = patience.saturating_sub(waited).min(run_left);
        let asked = retry_after.min(MAX_PAUSE);
        if left.is_zero() || asked > run_left {
            return self.give_up(work, problem.clone());
        }
        // The last try comes when the patience ends, unless the provider asks for longer.
        let pause = (asked.max(MIN_PAUSE) + jitter(&attempts)).min(left.max(asked));
        let until = self.now + pause.min(MAX_PAUSE);
        self.push(Fact::Throttled {
            work: work.clone(),
            until,
        });
        self.announce_wait(work, until);
    }

    pub(super) fn wait_for_quota(&mut self, work: &Work, problem: &Problem, renews_at: Time) {
        if !self.run.options.origin.policy().is_background {
            return self.give_up(work, problem.clone());
        }
        let until = renews_at.min(self.now + MAX_PAUSE);
        self.push(Fact::Deferred {
            work: work.clone(),
            until,
        });
        self.announce_wait(work, until);
    }

    /// A call says so in its own row.
    fn announce_wait(&mut self, work: &Work, until: Time) {
        if matches!(work, Work::Step(_)) {
            self.abandon_reply();
            let until = until.to_string();
            self.emit(Event::Waiting { until });
        }
    }
}

/// Parts the retries of those that were refused together. An attempt's id is random already.
fn jitter(attempts: &Attempts) -> Duration {
    let mut hasher = DefaultHasher::new();
    attempts.holder.hash(&mut hasher);
    let most = MAX_JITTER.min(MIN_PAUSE * 2u32.saturating_pow(attempts.waits + 1));
    most * (hasher.finish() % 1000) as u32 / 1000
}
