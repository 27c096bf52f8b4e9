//! When a schedule fires.

use croner::Cron;
use jiff::Timestamp;
use moratus_core::problem::Detail;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

const FIVE_FIELDS: &str = "must be five cron fields that some day fits, as in `0 7 * * MON`";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Timetable {
    pub cron: String,
    pub timezone: String,
}

impl Timetable {
    /// It goes by the wall clock. A time that repeats fires the first time, and one that is skipped
    /// fires as much later as the clock jumped.
    pub fn next_after(&self, now: Time) -> Result<Time, Detail> {
        let invalid = || Detail::new("/cron", FIVE_FIELDS);
        let [minute, _, _, _, _] = Vec::from_iter(self.cron.split_whitespace())[..] else {
            return Err(invalid());
        };
        let cron: Cron = self.cron.parse().map_err(|_| invalid())?;
        if minute.parse::<u8>().is_err() {
            return Err(Detail::new(
                "/cron",
                "must have one number as its minute, so that it fires at most once in an hour",
            ));
        }
        let now = Timestamp::from_millisecond(now.0.cast_signed()).map_err(|_| invalid())?;
        let local = now
            .in_tz(&self.timezone)
            .ok()
            .filter(|it| !it.time_zone().is_unknown());
        let local = local.ok_or_else(|| {
            Detail::new("/timezone", "must be an IANA name such as Europe/Istanbul")
        })?;
        let mut wall = local.datetime();
        loop {
            wall = cron
                .find_next_occurrence(&wall, false)
                .map_err(|_| invalid())?;
            let next = local
                .time_zone()
                .to_timestamp(wall)
                .map_err(|_| invalid())?;
            if next > now {
                return Ok(Time(next.as_second().unsigned_abs() * 1000));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timetable(cron: &str, timezone: &str) -> Timetable {
        Timetable {
            cron: cron.into(),
            timezone: timezone.into(),
        }
    }

    #[test]
    fn it_keeps_its_local_hour_and_fires_once_when_summer_time_starts_or_ends() {
        for (cron, from, expected) in [
            (
                "0 7 * * MON",
                "2027-03-20",
                ["03-22T06:00", "03-29T05:00", "04-05T05:00"],
            ),
            (
                "30 2 * * *",
                "2027-03-27",
                ["03-27T01:30", "03-28T01:30", "03-29T00:30"],
            ),
            (
                "30 2 * * *",
                "2027-10-30",
                ["10-30T00:30", "10-31T00:30", "11-01T01:30"],
            ),
            (
                "30 * * * *",
                "2027-03-28",
                ["03-28T00:30", "03-28T01:30", "03-28T02:30"],
            ),
            (
                "30 * * * *",
                "2027-10-31",
                ["10-31T00:30", "10-31T02:30", "10-31T03:30"],
            ),
        ] {
            let mut now = Time::of_date(from).unwrap();
            for time in expected {
                // As when a sweep comes some seconds late.
                now = timetable(cron, "Europe/Berlin")
                    .next_after(Time(now.0 + 20_500))
                    .unwrap();
                assert_eq!(&now.to_string()[5..16], time, "{cron}");
            }
        }
    }

    #[test]
    fn what_cannot_be_kept_is_refused() {
        for cron in [
            "",
            "@daily",
            "* * * * *",
            "0,30 7 * * *",
            "*/30 7 * * *",
            "0 0 7 * * *",
            "60 7 * * *",
            "0 7 30 2 *",
            "0 7 * * é",
        ] {
            assert_eq!(
                timetable(cron, "UTC").next_after(Time(0)).unwrap_err().path,
                "/cron",
                "{cron}"
            );
        }
        assert_eq!(
            timetable("0 7 * * *", "Mars/Olympus")
                .next_after(Time(0))
                .unwrap_err()
                .path,
            "/timezone"
        );
    }
}
