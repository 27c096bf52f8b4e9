//! How many of a batch's items run at once: halved when the model is rate-limited, and raised by
//! one for each round of items that completes.

use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    most: u32,
    window: u32,
    completed: u32,
    paused_until: Time,
}

impl Pace {
    pub fn up_to(most: u32) -> Pace {
        Pace {
            most,
            window: most,
            completed: 0,
            paused_until: Time::default(),
        }
    }

    pub fn room(&self, active: u32, now: Time) -> u32 {
        match now < self.paused_until {
            true => 0,
            false => self.window.saturating_sub(active),
        }
    }

    /// The refusals within one pause are one sign, however many items met them.
    pub fn slow_down(&mut self, until: Time, now: Time) {
        if until > now && now >= self.paused_until {
            (self.window, self.completed) = (self.window.div_ceil(2), 0);
            self.paused_until = until;
        }
    }

    pub fn speed_up(&mut self, now: Time) {
        self.completed += u32::from(now >= self.paused_until);
        if self.completed >= self.window {
            (self.window, self.completed) = (self.most.min(self.window + 1), 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_halves_once_for_each_pause_and_recovers_by_rounds() {
        let mut pace = Pace::up_to(8);
        pace.slow_down(Time(10), Time(0));
        pace.slow_down(Time(11), Time(1));
        assert_eq!([pace.room(0, Time(9)), pace.room(1, Time(10))], [0, 3]);
        let rooms = [4, 5, 100].map(|items| {
            (0..items).for_each(|_| pace.speed_up(Time(10)));
            pace.room(0, Time(10))
        });
        assert_eq!(rooms, [5, 6, 8]);
    }
}
