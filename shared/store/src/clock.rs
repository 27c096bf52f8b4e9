//! The wall clock, and the times that the machine slept through.

use std::ops::Range;
use std::sync::{Mutex, Once, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use moratus_core::time::Time;

const TICK: Duration = Duration::from_secs(1);
const SHORTEST_SLEEP: Duration = Duration::from_secs(5);

static SLEEPS: Mutex<Option<Sleeps>> = Mutex::new(None);

pub fn now() -> Time {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    Time::default() + since_epoch.unwrap_or_default()
}

/// Only for a process that is the whole deployment. Lambda freezes a function while others work.
pub fn watch_for_sleep() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        *SLEEPS.lock().unwrap_or_else(PoisonError::into_inner) = Some(Sleeps {
            awake_at: now(),
            gaps: Vec::new(),
        });
        thread::spawn(|| {
            loop {
                thread::sleep(TICK);
                slept_since(now());
            }
        });
    });
}

pub(crate) fn slept_since(earlier: Time) -> Option<Duration> {
    let mut sleeps = SLEEPS.lock().unwrap_or_else(PoisonError::into_inner);
    let slept = sleeps.as_mut()?.between(earlier, now());
    (!slept.is_zero()).then_some(slept)
}

struct Sleeps {
    awake_at: Time,
    gaps: Vec<Range<Time>>,
}

impl Sleeps {
    /// Whoever asks first after a sleep notices it.
    fn between(&mut self, earlier: Time, now: Time) -> Duration {
        if now.since(self.awake_at) > SHORTEST_SLEEP {
            self.gaps.push(self.awake_at..now);
        }
        self.awake_at = now;
        let gaps = self.gaps.iter();
        gaps.map(|gap| gap.end.since(gap.start.max(earlier))).sum()
    }
}
