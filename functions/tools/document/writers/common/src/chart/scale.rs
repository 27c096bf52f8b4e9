//! An axis of round numbers.

use moratus_markdown::language::Language;

use super::Axis;
use crate::numbers::{decimals_for, grouped};

const TICKS: f64 = 5.0;

pub struct Scale<'a> {
    pub axis: Axis<'a>,
    pub ticks: Vec<f64>,
    pub names: Vec<String>,
}

impl<'a> Scale<'a> {
    pub fn new(axis: Axis<'a>, language: &Language) -> Self {
        let ticks = ticks(axis.extent());
        let decimals = decimals_for(ticks.iter().copied());
        let names = ticks
            .iter()
            .map(|tick| grouped(*tick, decimals, language))
            .collect();
        Scale { axis, ticks, names }
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.ticks[0]) / (self.ticks[self.ticks.len() - 1] - self.ticks[0])
    }
}

/// At least two. They start at zero, unless all values stay close to the top.
fn ticks((least, most): (f64, f64)) -> Vec<f64> {
    let is_narrow = least > most * 5.0 / 6.0 && most - least > most * 1e-9;
    let (least, most) = if is_narrow {
        (least, most)
    } else {
        (least.min(0.0), most.max(0.0))
    };
    if most - least < 1e-9 {
        return vec![0.0, 1.0];
    }
    // Leaves room for a value written past the longest bar.
    let margin = (most - least) * 0.07;
    let (least, most) = (
        if least < 0.0 { least - margin } else { least },
        if most > 0.0 { most + margin } else { most },
    );
    let power = 10f64.powf(((most - least) / TICKS).log10().floor());
    let steps = [1.0, 2.0, 2.5, 5.0]
        .map(|factor| factor * power)
        .into_iter();
    let step = steps
        .into_iter()
        .find(|step| (most - least) / step <= TICKS + 1.0)
        .unwrap_or(10.0 * power);
    ((least / step).floor() as i64..=(most / step).ceil() as i64)
        .map(|index| index as f64 * step)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_is_round_and_covers_every_value() {
        for (extent, expected) in [
            (
                (0.0, 30_093.0),
                &[0.0, 10_000.0, 20_000.0, 30_000.0, 40_000.0][..],
            ),
            ((-3.0, 4.0), &[-4.0, -2.0, 0.0, 2.0, 4.0, 6.0]),
            ((101.0, 104.0), &[101.0, 102.0, 103.0, 104.0, 105.0]),
            ((0.0, 0.0), &[0.0, 1.0]),
        ] {
            assert_eq!(ticks(extent), expected);
        }
    }
}
