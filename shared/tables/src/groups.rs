//! Values that are written once for a group of rows: in a merged cell, or on its first row alone.
//!
//! A label belongs on each of the rows. An amount does not, or a sum would count it for each.

use crate::header::Header;
use crate::letters::folded;
use crate::survey::Survey;

/// How many columns at the left may hold the labels of groups.
const GROUP_LEVELS: usize = 3;
/// A column whose name ends so holds no amounts.
const KEY_WORDS: &str = "id no nr number code year quarter month week account store branch order customer room \
    numara numarasi kod kodu yil ay hafta hesap mağaza şube sipariş müşteri oda";
/// One with such a word holds for each row, and is never summed.
const RATE_WORDS: &str = "price rate fiyat fiyati oran orani kur kuru";

/// One with such a word is an amount, whatever else its name says.
const AMOUNT_WORDS: &str = "total amount sum toplam toplami tutar tutari";

/// Whether a label stands only on the first row of its group, as in a pivot table.
#[derive(Clone, Default)]
pub struct Groups {
    labels: usize,
    gaps: usize,
    latest: String,
    is_ruled_out: bool,
}

impl Groups {
    pub fn add(&mut self, text: &str) {
        if self.is_ruled_out {
            return;
        }
        self.is_ruled_out = text == self.latest;
        if text.is_empty() {
            self.gaps += 1;
        } else {
            self.labels += 1;
            text.clone_into(&mut self.latest);
        }
    }

    pub fn are_labelled_once(&self) -> bool {
        !self.is_ruled_out && self.gaps * 2 >= self.labels && self.gaps > 1
    }
}

/// Whether a column's numbers name their rows, as years and order numbers do.
#[derive(Clone, Default)]
pub struct Series {
    latest: Option<f64>,
    has_amount: bool,
    has_no_year: bool,
    /// One follows its predecessor, and one neither does so nor starts again from 1.
    has_successor: bool,
    has_jump: bool,
    /// One is short, or not above its predecessor; and one is not round.
    has_no_serial: bool,
    has_odd_end: bool,
}

impl Series {
    pub fn add(&mut self, number: f64, unit: &str) {
        self.has_amount |= !unit.is_empty() || number.fract() != 0.0 || number < 0.0;
        self.has_no_year |= !(1900.0..=2100.0).contains(&number);
        self.has_odd_end |= number % 5.0 != 0.0;
        self.has_no_serial |= number < 100.0;
        if let Some(latest) = self.latest.replace(number) {
            self.has_successor |= number == latest + 1.0;
            self.has_jump |= number != latest + 1.0 && number != 1.0;
            self.has_no_serial |= number <= latest || number > latest * 1.5;
        }
    }

    fn is_numbering(&self) -> bool {
        (self.has_successor && !self.has_jump) || (self.has_odd_end && !self.has_no_serial)
    }
}

pub struct Grouping {
    /// How many columns at the left are written only on the first row of each group.
    pub levels: usize,
    /// For each column: whether it has numbers that stand for several rows and may be amounts.
    pub counts_once: Vec<bool>,
}

impl Grouping {
    pub fn of(header: &Header, surveys: &[Survey]) -> Grouping {
        let is_amount = |own: &Survey| {
            own.numbers > 0 && (own.series.has_amount || !own.decimal_marks.is_silent())
        };
        let is_level = |at: &usize| {
            let (own, later) = (&surveys[*at], &surveys[at + 1..]);
            own.groups.are_labelled_once()
                && !is_amount(own)
                && later
                    .iter()
                    .take(GROUP_LEVELS)
                    .any(|it| it.texts + it.dates > own.filled)
        };
        let levels = (0..surveys.len().min(GROUP_LEVELS))
            .take_while(is_level)
            .count();
        let is_grouped = |at: &usize| *at < levels || surveys[*at].is_merged_down;
        let leading = (0..surveys.len()).take_while(is_grouped).count();
        let counts_once = |at: usize| {
            let (own, name) = (&surveys[at], folded(&header.name(at)));
            let words = Vec::from_iter(
                name.split(|c: char| !c.is_alphanumeric())
                    .filter(|it| !it.is_empty()),
            );
            let has_word = |list| words.iter().any(|it| is_among(it, list));
            let is_rate = own.has_percent || (has_word(RATE_WORDS) && !has_word(AMOUNT_WORDS));
            let is_key = || {
                !own.series.has_no_year
                    || (at < leading && own.series.is_numbering())
                    || (words.last().is_some_and(|it| is_among(it, KEY_WORDS))
                        && !has_word(AMOUNT_WORDS))
            };
            is_grouped(&at)
                && !is_rate
                && own.numbers + own.measures > 0
                && (own.series.has_amount || !is_key())
        };
        Grouping {
            levels,
            counts_once: (0..surveys.len()).map(counts_once).collect(),
        }
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| folded(it) == word)
}
