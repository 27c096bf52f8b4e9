//! What all the cells of a column show about it.

use std::collections::HashSet;

use crate::Cell;
use crate::groups::{Groups, Series};
use crate::letters::folded;
use crate::notation::Readings;
use crate::reading::{Reading, is_currency, read};

/// A column with more spellings than this is taken to have some that differ only in case.
const MAX_SPELLINGS: usize = 10_000;

/// `1.234` and `01/02/2024` have two readings each. Other cells may show which holds.
#[derive(Clone, Default)]
pub struct Evidence {
    /// How many cells can only be read in the first way, and how many only in the second.
    only: [usize; 2],
    /// A cell that can be read both ways, with different results.
    pub doubtful: Option<String>,
}

impl Evidence {
    fn add<T: PartialEq>(&mut self, text: &str, readings: &Readings<T>) {
        match readings {
            [Some(_), None] => self.only[0] += 1,
            [None, Some(_)] => self.only[1] += 1,
            [first, second] if first != second && self.doubtful.is_none() => {
                self.doubtful = Some(text.to_owned())
            }
            _ => {}
        }
    }

    pub fn joined<'a>(all: impl Iterator<Item = &'a Evidence>) -> Evidence {
        let only = all.fold([0, 0], |sum, it| [sum[0] + it.only[0], sum[1] + it.only[1]]);
        Evidence {
            only,
            doubtful: None,
        }
    }

    pub fn is_silent(&self) -> bool {
        self.only == [0, 0]
    }

    pub fn reading(&self) -> Option<usize> {
        match self.only {
            [(1..), 0] => Some(0),
            [0, (1..)] => Some(1),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Survey {
    pub filled: usize,
    /// Bare, or with a currency or a percent sign.
    pub numbers: usize,
    /// With another unit, such as `12 kg` or `3 million`.
    pub measures: usize,
    pub dates: usize,
    pub booleans: usize,
    pub codes: usize,
    pub texts: usize,
    /// The first few that differ.
    pub currencies: Vec<String>,
    pub other_units: Vec<String>,
    pub has_percent: bool,
    pub decimal_marks: Evidence,
    pub date_orders: Evidence,
    /// Cells such as `950`, and such as `12.500`. No format writes both unless the mark groups digits.
    has_short_whole: bool,
    has_closing_zero: bool,
    spellings: HashSet<String>,
    pub groups: Groups,
    pub series: Series,
    pub is_merged_down: bool,
}

impl Survey {
    pub fn add(&mut self, cell: &Cell) {
        let text = cell.text;
        self.groups.add(text);
        self.is_merged_down |= cell.is_from_above && !text.is_empty();
        self.filled += usize::from(!text.is_empty());
        match read(cell) {
            Reading::Empty | Reading::Blank => {}
            Reading::Number(values, unit) => {
                self.decimal_marks.add(text, &values);
                let figure = text.trim_matches(|c: char| !c.is_ascii_digit());
                self.has_short_whole |=
                    (2..=3).contains(&figure.len()) && values[0] == values[1] && unit != "%";
                self.has_closing_zero |= values[0] != values[1] && figure.ends_with('0');
                if let Some(number) = values[0].or(values[1]).filter(|_| !cell.is_from_above) {
                    self.series.add(number, unit);
                }
                self.add_unit(unit);
            }
            Reading::Date(values) => {
                self.dates += 1;
                self.date_orders.add(text, &values);
            }
            Reading::Boolean(_) => self.booleans += 1,
            Reading::Code => self.codes += 1,
            Reading::Text => {
                self.texts += 1;
                if self.spellings.len() < MAX_SPELLINGS && !self.spellings.contains(text) {
                    self.spellings.insert(text.to_owned());
                }
            }
        }
    }

    fn add_unit(&mut self, unit: &str) {
        self.has_percent |= unit == "%";
        let (count, units) = match unit {
            "" | "%" => return self.numbers += 1,
            _ if is_currency(unit) => (&mut self.numbers, &mut self.currencies),
            _ => (&mut self.measures, &mut self.other_units),
        };
        *count += 1;
        if units.len() < 3 && !units.iter().any(|it| it == unit) {
            units.push(unit.to_owned());
        }
    }

    /// The reading of numbers that the column's own cells show.
    pub fn own_reading(&self) -> Option<usize> {
        let marks = &self.decimal_marks;
        let is_grouped = marks.is_silent() && self.has_short_whole && self.has_closing_zero;
        let grouping = marks
            .doubtful
            .as_ref()
            .map(|it| usize::from(it.contains('.')));
        marks.reading().or(grouping.filter(|_| is_grouped))
    }

    /// Such as `1.250 TL`, which is seldom a little over one, whatever parts the file's cells.
    pub fn has_dotted_money(&self) -> bool {
        let doubtful = self.decimal_marks.doubtful.as_ref();
        doubtful.is_some_and(|it| it.contains('.'))
            && self.currencies.iter().any(|it| it != "USD" && it != "GBP")
    }

    pub fn has_case_variants(&self) -> bool {
        let folded = HashSet::<String>::from_iter(self.spellings.iter().map(|it| folded(it)));
        folded.len() < self.spellings.len()
            || folded.len() == MAX_SPELLINGS
            || self.measures + self.booleans > 0
    }
}
