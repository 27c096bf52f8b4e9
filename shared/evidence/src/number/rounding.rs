//! Which true values a figure may honestly stand for.

use std::ops::RangeInclusive;

use super::digits::{ONE, Reading};
use crate::words::Hedge;

/// For a figure whose sentence is plainly the source's: `200` may then stand for 199, and `5` for 4.5.
pub fn generous(reading: Reading) -> RangeInclusive<u128> {
    let Reading { value, place, .. } = reading;
    let has_zero = value.is_multiple_of(place.saturating_mul(10));
    let near = (place / 2).min(value / 5).max(if has_zero {
        place.saturating_mul(5).min(value / 40)
    } else {
        0
    });
    value.saturating_sub(near)..=value.saturating_add(near)
}

/// Half of the last digit either way, and a whole one on the side that "over" or "under" names.
///
/// Closing zeros count as rounding in `340`, `5,000` and "about 20", but not in a bare `20`. A
/// coarse figure is also held to a share of its value, or `1,000` would stand for 501.
pub fn range(reading: Reading, percent: bool, hedge: Option<Hedge>) -> RangeInclusive<u128> {
    let Reading { value, place, .. } = reading;
    let mut step = place;
    while place >= ONE && step <= value / 10 && value.is_multiple_of(step * 10) {
        step *= 10;
    }
    let is_coarse = value / step < 10 && value < 1000 * ONE;
    let written = match place == ONE {
        _ if percent => place / 2,
        true if hedge.is_none() => (place / 2).min(value / 20),
        _ => (place / 2).min(value / 5),
    };
    let zeros = match hedge {
        Some(_) => (step / 2).min(value / 10),
        None if is_coarse => 0,
        None => (step / 2).min(value / 20),
    };
    let near = written.max(zeros);
    let far = near.max((step - 1).min(value / 4));
    let (below, above) = match hedge {
        Some(Hedge::Over) => (near, far),
        Some(Hedge::Under) => (far, near),
        Some(Hedge::About) | None => (near, near),
    };
    value.saturating_sub(below)..=value.saturating_add(above)
}
