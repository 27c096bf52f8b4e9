//! What the cells of a column mean. Text that stays text loses nothing, and a misread number
//! does, so any doubt is settled by the rest of the column or not at all.

mod codes;
mod date;
mod number;

use moratus_markdown::language::Language;

use codes::Codes;
use date::{Date, Orders};
pub use number::digits_format;
use number::{Figure, Marks};

/// In bytes; no number or date is longer.
const MAX_LENGTH: usize = 60;

#[derive(Clone)]
pub struct Value {
    /// A date is a count of days, as in Excel.
    pub number: f64,
    /// The number format that shows it as it was written.
    pub format: String,
}

impl Value {
    /// It is shown as a hundred times its number. A sign in quotes is only a word.
    pub fn is_percent(&self) -> bool {
        self.format.split('"').step_by(2).any(|it| it.contains('%'))
    }
}

#[derive(Default)]
pub enum Reading {
    Number(Value),
    Date(Value),
    /// A number or a date, but there is no telling which one.
    Ambiguous,
    #[default]
    Text,
}

impl Reading {
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Number(value) | Self::Date(value) => Some(value),
            Self::Ambiguous | Self::Text => None,
        }
    }
}

pub fn read_column(header: &str, cells: &[String], language: &Language) -> Vec<Reading> {
    let cells: Vec<String> = cells.iter().map(|cell| normalised(cell)).collect();
    let is_turkish = language.primary() == "tr";
    let dates: Vec<Option<Date>> = cells
        .iter()
        .map(|cell| Date::parse(cell, is_turkish))
        .collect();
    let undated = cells.iter().zip(&dates).filter(|(_, date)| date.is_none());
    let codes = Codes::of(header, undated.map(|(cell, _)| cell.as_str()));
    let figures: Vec<Option<Figure>> = cells
        .iter()
        .map(|cell| Figure::parse(cell).filter(|_| !codes.include(cell)))
        .collect();
    let marks = Marks::of(figures.iter().flatten(), language);
    let orders = Orders::of(dates.iter().flatten(), language);
    let read = |pair: (&Option<Figure>, &Option<Date>)| match pair {
        (_, Some(date)) => orders.read(date),
        (Some(figure), None) => marks.read(figure),
        (None, None) => Reading::Text,
    };
    figures.iter().zip(&dates).map(read).collect()
}

/// With one kind of space and one kind of minus; empty if it cannot be a value.
fn normalised(cell: &str) -> String {
    let cell = cell.trim();
    if cell.len() > MAX_LENGTH || cell.contains('\n') {
        return String::new();
    }
    let plain = |c: char| match c {
        '−' | '–' | '‑' => '-',
        c if c.is_whitespace() => ' ',
        c => c,
    };
    cell.chars().map(plain).collect()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}
