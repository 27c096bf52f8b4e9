//! The wall clock.

use std::time::{SystemTime, UNIX_EPOCH};

use moratus_core::time::Time;

pub fn now() -> Time {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    Time::default() + since_epoch.unwrap_or_default()
}
