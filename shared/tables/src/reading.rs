//! What one cell may mean, before its column is known.

use crate::Cell;
use crate::notation::{Readings, date, is_code, named_date, number};

const BLANK_MARKS: [&str; 17] = [
    "-", "--", "–", "—", "−", ".", "..", "...", "…", ":", "n/a", "na", "n.a.", "nan", "null",
    "none", "yok",
];
/// Each names one currency.
const CURRENCIES: [&[&str]; 8] = [
    &["TRY", "TL", "₺", "tl"],
    &["USD", "$", "US$"],
    &["EUR", "€"],
    &["GBP", "£"],
    &["JPY", "¥"],
    &["INR", "₹"],
    &["RUB", "₽"],
    &["CHF"],
];
const MAX_UNIT_BYTES: usize = 16;
const MAX_FIGURE_BYTES: usize = 60;

pub enum Reading<'a> {
    Empty,
    /// Such as `n/a`, which among numbers or dates is an empty cell.
    Blank,
    /// The unit is a currency's code, `%`, another word, or empty.
    Number(Readings<f64>, &'a str),
    Date(Readings<Box<str>>),
    Boolean(bool),
    /// Digits that a number would spoil, such as `06420`.
    Code,
    Text,
}

/// `2025 ^(r)`, as a raised mark is written. The `^3` of `10^3` is none.
fn without_note_mark(text: &str) -> &str {
    match text.rsplit_once('^') {
        Some((value, mark))
            if mark.len() <= 5
                && value.contains(char::is_numeric)
                && (value.ends_with(' ') || !mark.contains(char::is_numeric)) =>
        {
            value.trim_end()
        }
        _ => text,
    }
}

pub fn read<'a>(cell: &Cell<'a>) -> Reading<'a> {
    let text = without_note_mark(cell.text);
    let is = |word: &&str| text.eq_ignore_ascii_case(word);
    if let Some(stored) = cell.number {
        let unit = currency(text.trim_matches(|c: char| c.is_ascii_digit() || "-. ".contains(c)));
        return Reading::Number([Some(stored); 2], unit.unwrap_or(percent(text)));
    }
    if text.is_empty() {
        Reading::Empty
    } else if text.len() > MAX_FIGURE_BYTES {
        Reading::Text
    } else if !text.bytes().any(|it| it.is_ascii_digit()) {
        let bare = text.trim_start_matches(['$', '€', '£', '₺', ' ']);
        match text {
            _ if BLANK_MARKS.iter().any(|it| bare.eq_ignore_ascii_case(it)) => Reading::Blank,
            _ if is(&"true") || is(&"false") => Reading::Boolean(is(&"true")),
            _ => Reading::Text,
        }
    } else if is_code(text) {
        Reading::Code
    } else if let Some((values, unit)) = amount(text) {
        Reading::Number(values, unit)
    } else {
        match date(text) {
            [None, None] => named_date(text).map_or(Reading::Text, |it| {
                Reading::Date([Some(it.clone()), Some(it)])
            }),
            dates => Reading::Date(dates),
        }
    }
}

fn percent(text: &str) -> &'static str {
    if text.contains('%') { "%" } else { "" }
}

fn currency(word: &str) -> Option<&'static str> {
    let known = CURRENCIES
        .iter()
        .find(|names| !word.is_empty() && names.contains(&word));
    known.map(|names| names[0])
}

pub fn is_currency(unit: &str) -> bool {
    currency(unit).is_some()
}

/// As accounts write them too: `(1,234)`, `1.234,50 TL`, `$ (12)`, `12-`.
fn amount(text: &str) -> Option<(Readings<f64>, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (figure, unit) = match text.starts_with(is_digit) && text.ends_with(is_digit) {
        true => (text, ""),
        false => without_unit(text.trim_start_matches('\'').trim_end_matches(['*', '†'])),
    };
    let inside = figure.strip_prefix('(').and_then(|it| it.split_once(')'));
    let (values, unit) = match (inside, figure.strip_suffix('-')) {
        (Some((inside, after @ ("" | "%" | " %"))), _) => {
            let (inside, own) = without_unit(inside);
            let values = number(&format!("-{inside}{after}"));
            (values, if own.is_empty() { unit } else { own })
        }
        (_, Some(owed)) => (number(&format!("-{owed}")), unit),
        _ => (number(figure), unit),
    };
    let unit = if unit.is_empty() { percent(text) } else { unit };
    (values != [None, None]).then_some((values, unit))
}

/// A currency may stand on either side. Any other unit follows a space.
fn without_unit(text: &str) -> (&str, &str) {
    let is_figure = |c: char| c.is_ascii_digit() || "()-−+.%".contains(c);
    let (start, end) = (
        text.find(is_figure).unwrap_or(0),
        text.trim_end_matches(|c| !is_figure(c)).len(),
    );
    let (before, after) = (text[..start].trim(), text[end..].trim());
    let figure = text.get(start..end).unwrap_or(text);
    let is_word = text[end..].starts_with(' ')
        && after.len() <= MAX_UNIT_BYTES
        && after.chars().all(char::is_alphabetic);
    match (currency(before), currency(after)) {
        (Some(code), _) if after.is_empty() => (figure, code),
        (_, Some(code)) if before.is_empty() => (figure, code),
        _ if is_word && (before.is_empty() || is_currency(before)) => (figure, after),
        // As in `-$5`.
        _ => (
            text,
            text.matches(['$', '€', '£', '₺'])
                .next()
                .and_then(currency)
                .unwrap_or(""),
        ),
    }
}
