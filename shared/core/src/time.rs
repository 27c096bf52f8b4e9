//! Instants as the log stores them.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Milliseconds since the Unix epoch. It displays as RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub u64);

/// A time in a reply.
#[derive(Serialize, JsonSchema)]
#[schemars(inline, description = "", extend("format" = "date-time"))]
pub struct DateTime(String);

impl From<Time> for DateTime {
    fn from(time: Time) -> DateTime {
        DateTime(time.to_string())
    }
}

impl Time {
    /// Zero when `earlier` is later, since the clocks of two workers can disagree.
    pub fn since(self, earlier: Time) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }

    /// The start of a day in UTC, given as `2026-12-25`.
    pub fn of_date(date: &str) -> Option<Time> {
        let start: Timestamp = format!("{date}T00:00:00Z").parse().ok()?;
        Some(Time(start.as_millisecond().try_into().unwrap_or(0)))
    }

    pub fn seconds(self) -> u64 {
        self.0 / 1000
    }

    /// The day in UTC, as `2026-12-25`.
    pub fn date(self) -> String {
        self.timestamp().strftime("%F").to_string()
    }

    /// The day in the time zone of that IANA name, if there is one.
    pub fn date_in(self, timezone: &str) -> Option<String> {
        let zoned = self.timestamp().in_tz(timezone).ok();
        let known = zoned.filter(|zoned| !zoned.time_zone().is_unknown());
        Some(known?.date().to_string())
    }

    /// The time left of the current minute or day, given that period's length.
    pub fn until_next(self, period: Duration) -> Duration {
        period - Duration::from_millis(self.0 % millis(period))
    }

    fn timestamp(self) -> Timestamp {
        i64::try_from(self.0)
            .ok()
            .and_then(|millis| Timestamp::from_millisecond(millis).ok())
            .unwrap_or(Timestamp::MAX)
    }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

impl Add<Duration> for Time {
    type Output = Time;

    fn add(self, duration: Duration) -> Time {
        Time(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Time {
    type Output = Time;

    fn sub(self, duration: Duration) -> Time {
        Time(self.0.saturating_sub(millis(duration)))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}
