//! A number that another may be worked out from, and what two of them give.

use std::ops::RangeInclusive;

use crate::claims::Claim;
use crate::meaning::Mention;
use crate::meaning::direction::Direction;
use crate::meaning::unit::Unit;
use crate::number::digits::{ONE, Reading};
use crate::number::rounding;

pub const SCALES: [u128; 3] = [1, 1000, 1_000_000];
const MAX_NAMED_PARTS: usize = 8;
/// The most that rounded parts may be off from their sum, as a share of it.
const MAX_DRIFT: f64 = 0.01;

#[derive(Clone)]
pub struct Operand {
    /// As it is written, and as its source has it. The author may have used either.
    pub values: [f64; 2],
    /// What its rounding may hide.
    error: f64,
    pub text: String,
    pub unit: Option<Unit>,
    pub year: Option<u16>,
}

fn worth(value: u128) -> f64 {
    value as f64 / ONE as f64
}

impl Operand {
    pub fn of(mention: &Mention, text: &str) -> Option<Operand> {
        let decimal = mention
            .readings
            .iter()
            .find(|it| it.doubtful && mention.is_percent());
        Some(Operand::read(
            mention,
            text,
            *decimal
                .or(mention.readings.first())
                .filter(|_| mention.is_amount())?,
        ))
    }

    /// A source's amount. `scale` is one that its table may be in without saying so.
    pub fn of_source(mention: &Mention, text: &str, scale: u128) -> Option<Operand> {
        let first = mention.readings.first()?;
        let scaled = mention
            .readings
            .iter()
            .find(|it| it.place / 1000 >= first.place)
            .filter(|_| scale > 1);
        let decimal = mention
            .readings
            .iter()
            .find(|it| it.doubtful && mention.is_percent());
        let reading = scaled
            .or(decimal)
            .copied()
            .or_else(|| first.times(if mention.is_scaled() { 1 } else { scale }))?;
        Some(Operand::read(mention, text, reading))
    }

    fn read(mention: &Mention, text: &str, Reading { value, place, .. }: Reading) -> Operand {
        let minus = if mention.is_negative && !text.contains(['-', '−']) {
            "−"
        } else {
            ""
        };
        Operand {
            values: [worth(value) * if mention.is_negative { -1.0 } else { 1.0 }; 2],
            error: if place == ONE && !mention.is_percent() {
                0.0
            } else {
                worth(place) / 2.0
            },
            text: format!("{minus}{text}"),
            unit: mention.unit,
            year: mention.period.years.iter().copied().max(),
        }
    }

    /// Takes the source's value, of which it may be a rounding. Gives the scale that the source's is in.
    pub fn sharpen(&mut self, source: &Mention) -> u128 {
        for scale in SCALES {
            if let Some(exact) = Operand::of_source(source, "", scale)
                .map(|it| it.values[0].copysign(self.values[0]))
                .filter(|it| (it / self.values[0] - 1.0).abs() < 0.1)
            {
                self.values[1] = exact;
                return scale;
            }
        }
        1
    }

    /// What is left of a whole.
    pub fn less(&self, part: &Operand) -> Operand {
        Operand {
            values: [0, 1].map(|at| self.values[at] - part.values[at]),
            text: format!("{} − {}", self.text, part.text),
            ..self.clone()
        }
    }

    pub fn whole() -> Operand {
        Operand {
            values: [100.0; 2],
            error: 0.0,
            text: "100".to_owned(),
            unit: Some(Unit::PERCENT),
            year: None,
        }
    }

    pub fn sum(parts: &[&Operand]) -> Operand {
        let mut names = Vec::from_iter(
            parts
                .iter()
                .take(MAX_NAMED_PARTS)
                .map(|it| it.text.as_str()),
        );
        names.extend((parts.len() > MAX_NAMED_PARTS).then_some("…"));
        Operand {
            values: [0, 1].map(|at| parts.iter().map(|it| it.values[at]).sum()),
            error: parts.iter().map(|it| it.error).sum(),
            text: names.join(" + "),
            unit: parts.first().and_then(|it| it.unit),
            year: None,
        }
    }

    pub fn in_brackets(self) -> Operand {
        Operand {
            text: format!("({})", self.text),
            ..self
        }
    }

    pub fn is_percent(&self) -> bool {
        self.unit == Some(Unit::PERCENT)
    }
}

/// The figure to be explained. Each method gives the arithmetic, if it holds.
pub struct Goal<'a, 'd>(pub &'a Claim<'d>);

impl Goal<'_, '_> {
    fn equals(&self, value: f64, error: f64) -> bool {
        let figure = &self.0.figure;
        let (value, error) = (
            value.abs() * ONE as f64,
            error.min(value.abs() * MAX_DRIFT) * ONE as f64 + 1.0,
        );
        figure.readings.iter().any(|it| {
            // A bare `130` is no rounding of a sum of 126.
            let is_exact = it.place == ONE && it.value < 1000 * ONE && figure.hedge.is_none();
            let range = match is_exact {
                true => it.value.saturating_sub(ONE / 2)..=it.value + ONE / 2,
                false => rounding::range(*it, figure.is_percent(), figure.hedge),
            };
            value + error >= *range.start() as f64 && value - error <= *range.end() as f64
        })
    }

    fn is(&self, a: &Operand, b: &Operand, result: impl Fn(f64, f64) -> f64) -> bool {
        [0, 1]
            .iter()
            .any(|at| self.equals(result(a.values[*at], b.values[*at]), 0.0))
    }

    /// Whether it has enough digits that a match is no accident.
    pub fn is_precise(&self) -> bool {
        let Reading { value, place, .. } = self.0.figure.readings[0];
        let digits = value / place.max(1);
        (digits >= 100 && !digits.is_multiple_of(100))
            || (place != ONE && digits >= 10 && self.0.text.contains(['.', ',']))
    }

    /// Whether it is of a size to be one of its parts.
    pub fn may_hold(&self, part: &Operand) -> bool {
        let share = part.values[0].abs() / worth(self.0.figure.readings[0].value);
        self.0.figure.is_percent() || (0.001..100.0).contains(&share)
    }

    fn is_like(&self, other: &Operand) -> bool {
        let figure = &self.0.figure;
        figure.is_percent() == other.is_percent()
            && figure.unit.zip(other.unit).is_none_or(|(a, b)| a == b)
    }

    /// Or as a mean, if it is called one.
    pub fn as_sum(&self, parts: &[&Operand]) -> Option<String> {
        let (sum, count) = (Operand::sum(parts), parts.len() as f64);
        // What is too small to change the other explains nothing.
        if !parts.iter().all(|it| self.is_like(it))
            || (parts.len() == 2 && parts.iter().any(|it| self.equals(it.values[0], 0.0)))
        {
            return None;
        }
        let mean = || {
            (self.0.sentence.names_mean && self.is(&sum, &sum, |it, _| it / count))
                .then(|| format!("({}) / {count}", sum.text))
        };
        // Parts that are rounded explain no total with more digits than they have.
        let place = worth(self.0.figure.readings[0].place);
        let error = if parts.iter().all(|it| it.error <= place) {
            sum.error
        } else {
            0.0
        };
        sum.values
            .iter()
            .any(|it| self.equals(*it, error))
            .then(|| sum.text.clone())
            .or_else(mean)
    }

    pub fn as_rest(&self, whole: &Operand, parts: &Operand) -> Option<String> {
        let rest = whole.less(parts);
        (self.0.sentence.names_rest && self.is_like(whole) && self.is(&rest, &rest, |it, _| it))
            .then_some(rest.text)
    }

    /// The values that it may be a rounding of.
    pub fn range(&self) -> RangeInclusive<u128> {
        let figure = &self.0.figure;
        rounding::range(figure.readings[0], figure.is_percent(), figure.hedge)
    }

    pub fn as_share(&self, part: &Operand, whole: &Operand) -> Option<String> {
        let figure = &self.0.figure;
        let may_be = figure.is_percent()
            && !part.is_percent()
            && !whole.is_percent()
            && part.unit.zip(whole.unit).is_none_or(|(a, b)| a == b);
        let is_timely = figure.period.years.is_empty()
            || part.year.is_none_or(|it| figure.period.years.contains(&it));
        (may_be
            && is_timely
            && figure.direction.is_none()
            && self.is(part, whole, |a, b| 100.0 * a / b))
        .then(|| format!("{} / {}", part.text, whole.text))
    }

    /// A growth rate, a difference, or a difference in points.
    pub fn as_change(&self, later: &Operand, earlier: &Operand) -> Option<String> {
        let figure = &self.0.figure;
        let moved = if later.values[0] >= earlier.values[0] {
            Direction::Up
        } else {
            Direction::Down
        };
        let is_forward = later.year.zip(earlier.year).is_none_or(|(a, b)| a >= b)
            && figure.direction.is_none_or(|it| it == moved);
        let is_alike = later.is_percent() == earlier.is_percent()
            && later.unit.zip(earlier.unit).is_none_or(|(a, b)| a == b);
        if !is_forward || !is_alike || later.values[0] == earlier.values[0] {
            return None;
        }
        let (x, y) = (&later.text, &earlier.text);
        if figure.is_percent() && !later.is_percent() {
            return self
                .is(later, earlier, |a, b| 100.0 * (a - b) / b)
                .then(|| format!("({x} − {y}) / {y}"));
        }
        let points = figure
            .unit
            .filter(|it| it.is_point() && later.is_percent())
            .map(|it| 100.0 / it.factor as f64);
        // In a table, the header may be all that says "points".
        let may_be = points.is_some()
            || if later.is_percent() {
                self.0.position.cell.is_some()
            } else {
                self.is_like(later)
            };
        let is_trivial = [later, earlier]
            .iter()
            .any(|it| self.equals(it.values[0], 0.0));
        (may_be && !is_trivial && self.is(later, earlier, |a, b| (a - b) * points.unwrap_or(1.0)))
            .then(|| {
                if moved == Direction::Up {
                    format!("{x} − {y}")
                } else {
                    format!("{y} − {x}")
                }
            })
    }

    /// A ratio, a product, or a share of an amount.
    pub fn as_multiple(&self, a: &Operand, b: &Operand) -> Option<String> {
        if !self.is_precise()
            || self.0.figure.is_percent()
            || a.is_percent()
            || [a, b].iter().any(|it| self.equals(it.values[0], 0.0))
        {
            return None;
        }
        let scale = if b.is_percent() { 0.01 } else { 1.0 };
        let ratio = || {
            (!b.is_percent() && self.is(a, b, |a, b| a / b))
                .then(|| format!("{} / {}", a.text, b.text))
        };
        ((b.is_percent()
            || self.0.position.cell.is_some()
            || self.0.figure.readings[0].value >= 1000 * ONE)
            && self.is(a, b, |a, b| a * b * scale))
        .then(|| format!("{} × {}", a.text, b.text))
        .or_else(ratio)
    }
}
