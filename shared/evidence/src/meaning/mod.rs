//! What a number is about: its subject, period, unit and direction. Claims and sources are read alike.

mod clauses;
pub mod direction;
mod label;
pub mod period;
pub mod sign;
mod statement;
pub mod terms;
mod tokens;
pub mod unit;

use std::ops::Range;
use std::rc::Rc;

use crate::number::digits::{ONE, Reading};
use crate::number::{Kind, Number};
use crate::words::{self, Hedge};
use direction::Direction;
pub use label::Label;
use period::Period;
use sign::Sign;
pub use statement::read;
use terms::{Subject, Term};
use unit::Unit;

/// The three words on each side of a number, nearest first. Zero is a word that is not there.
pub type Neighbours = [Term; 6];

#[derive(Clone)]
pub struct Mention {
    pub span: Range<usize>,
    pub kind: Kind,
    pub readings: Vec<Reading>,
    pub pieces: Vec<u128>,
    /// The number before its scale.
    pub unscaled: Option<u128>,
    pub hedge: Option<Hedge>,
    pub is_negative: bool,
    pub sign: Sign,
    /// How many of its last readings are in a scale that a label may give it.
    scaled_readings: u8,
    pub subject: Rc<Subject>,
    pub period: Period,
    pub unit: Option<Unit>,
    pub direction: Option<Direction>,
    pub neighbours: Neighbours,
}

impl Mention {
    fn of(number: Number, subject: Rc<Subject>) -> Mention {
        let (before, after) = (number.before(), number.after());
        let sign = before.trim_end_matches(['$', '€', '£', '₺', '%']);
        let is_free = |rest: &str| rest.is_empty() || rest.ends_with([' ', '(', '%']);
        let is_amount = number.kind == Kind::Amount;
        Mention {
            hedge: is_amount.then(|| words::hedge(before, after)).flatten(),
            is_negative: sign.strip_suffix(['-', '−', '–']).is_some_and(is_free)
                || number.text[number.span.clone()].starts_with("%-")
                || number.text[number.span.clone()].starts_with("%−"),
            unit: if number.percent {
                Some(Unit::PERCENT)
            } else {
                Unit::around(before, after)
            },
            span: number.span,
            kind: number.kind,
            readings: number.readings,
            pieces: number.pieces,
            unscaled: number.unscaled,
            subject,
            period: Period::default(),
            direction: None,
            sign: Sign::Unstated,
            scaled_readings: 0,
            neighbours: [0; 6],
        }
    }

    /// A number that is spelled out, or that has no text.
    pub fn bare(readings: Vec<Reading>, subject: Rc<Subject>) -> Mention {
        Mention {
            span: 0..0,
            kind: Kind::Amount,
            readings,
            pieces: Vec::new(),
            unscaled: None,
            hedge: None,
            is_negative: false,
            subject,
            period: Period::default(),
            unit: None,
            direction: None,
            sign: Sign::Unstated,
            scaled_readings: 0,
            neighbours: [0; 6],
        }
    }

    /// A number as a program writes it, such as `-1234.5`.
    pub fn of_plain(text: &str) -> Option<Mention> {
        let digits = text.trim_start_matches('-');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let reading = Reading::new(whole, fraction)?;
        let span = text.len() - digits.len()..text.len();
        Some(Mention {
            is_negative: span.start > 0,
            span,
            ..Mention::bare(vec![reading], Rc::default())
        })
    }

    pub fn is_amount(&self) -> bool {
        self.kind == Kind::Amount
    }

    pub fn is_scaled(&self) -> bool {
        self.unscaled.is_some()
            || self
                .readings
                .iter()
                .any(|it| it.place / 1000 >= self.readings[0].place)
    }

    pub fn is_percent(&self) -> bool {
        self.unit == Some(Unit::PERCENT)
    }

    pub fn year(&self) -> Option<u16> {
        let values = self
            .readings
            .iter()
            .map(|it| it.value)
            .chain(self.pieces.iter().copied());
        let mut years = values.filter(|it| it % ONE == 0 && (1800..=2100).contains(&(it / ONE)));
        years
            .next()
            .filter(|_| matches!(self.kind, Kind::Exact | Kind::Date))
            .map(|it| (it / ONE) as u16)
    }

    /// Counts it in a label's scale. Unless that `is_certain`, it may also be meant as it stands.
    pub fn scale_by(&mut self, scale: Option<u128>, is_certain: bool) {
        let Some(scale) =
            scale.filter(|_| self.is_amount() && !self.is_percent() && self.unscaled.is_none())
        else {
            return;
        };
        let scaled = Vec::from_iter(self.readings.iter().filter_map(|it| it.times(scale)));
        if is_certain && !scaled.is_empty() {
            self.unscaled = self.readings.first().map(|it| it.value);
            self.readings.clear();
        } else {
            self.scaled_readings = scaled.len() as u8;
        }
        self.readings.extend(scaled);
    }

    /// Its values in the scale that its table states. Empty if that states none.
    pub fn in_stated_scale(&self) -> &[Reading] {
        &self.readings[self.readings.len() - usize::from(self.scaled_readings)..]
    }

    /// A share may be kept as a fraction.
    pub fn also_as_percent(&mut self) {
        let hundredfold = self.readings.iter().filter_map(|it| it.times(100));
        self.readings.extend(Vec::from_iter(hundredfold));
    }
}
