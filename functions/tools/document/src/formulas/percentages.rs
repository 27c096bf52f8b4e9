//! Whether a result is a percentage, and whether it has yet to be multiplied by a hundred.

use ironcalc_base::expressions::token::{OpProduct, OpSum, TokenType};
use moratus_markdown::language::Language;

use super::Checked;
use super::dimension::{Dimension, Kind};

/// A header or a row's name with one of these calls for a percentage. A rate or a ratio may be either.
const SHARES: (&str, &str) = ("share margin", "pay payı marj marjı");
const CHANGES: (&str, &str) = ("growth change increase yoy cagr", "büyüme değişim artış");
/// These are amounts, whatever their words.
const AMOUNTS: [&str; 8] = [
    "share price",
    "/share",
    "/ share",
    "a share",
    "unit margin",
    "pay fiyat",
    "/pay",
    "birim marj",
];
/// Beside twelve and less, these count the parts of a year.
const PERIODS: [f64; 3] = [52.0, 360.0, 365.0];

pub fn says(label: &str, list: &str) -> bool {
    let mut words = label.split(|c: char| !c.is_alphanumeric());
    words.any(|word| list.split(' ').any(|it| it == word))
}

/// As `Margin (%)` has, and `Sales 20% up` has not.
pub fn has_percent_sign(label: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    label.match_indices('%').any(|(at, _)| {
        !label[..at].trim_end().ends_with(is_digit) && !label[at + 1..].starts_with(is_digit)
    })
}

/// Of a quotient, by the words of its label in lower case. `column` is its own.
pub fn names_percentage(
    label: &str,
    formula: &Checked,
    column: usize,
    number: f64,
    language: &Language,
) -> bool {
    let is_amount = |phrase: &&str| {
        let mut places = label.match_indices(*phrase);
        places.any(|(at, _)| phrase.starts_with('/') || !label[..at].ends_with(char::is_alphabetic))
    };
    let is_share = says(label, language.word(SHARES.0, SHARES.1)) && !AMOUNTS.iter().any(is_amount);
    let is_change = says(label, language.word(CHANGES.0, CHANGES.1));
    // Over 100%, the formula must look the part too: a part of its column's total, or a difference
    // over what it started from.
    let tokens = &formula.tokens;
    let is_of_total = formula
        .cells()
        .all(|it| it.1 != column && Some(it.1) == formula.cells().next().map(|it| it.1));
    let repeats_divisor = formula
        .inputs
        .split_last()
        .is_some_and(|(last, others)| others.contains(last));
    let compares = tokens.contains(&TokenType::Addition(OpSum::Minus))
        && (repeats_divisor || tokens.contains(&TokenType::Number(1.0)));
    (is_share && (number <= 1.0 || is_of_total)) || (is_change && (number <= 1.0 || compares))
}

/// For a result that is written with `%`. The error follows the formula's name.
pub fn is_fraction(dimension: &Dimension, formula: &Checked) -> Result<bool, String> {
    let divisor = formula.tokens.windows(2).find_map(|pair| match pair {
        [
            TokenType::Product(OpProduct::Divide),
            TokenType::Number(number),
        ] => Some(*number),
        _ => None,
    });
    let is_of_amounts = dimension.is_fraction()
        && dimension.kind == Kind::Amount
        && !formula.has_any("COUNT COUNTA COUNTIF COUNTIFS");
    let adds = formula.has_any("SUM") || formula.tokens.contains(&TokenType::Addition(OpSum::Add));
    match divisor.filter(|_| is_of_amounts) {
        // A mean.
        Some(count) if adds && count == formula.cells().count() as f64 => Ok(false),
        Some(count) if count <= 12.0 || PERIODS.contains(&count) => Err(format!(
            "may be a share of {count}, or a percentage divided by {count}. For a share, multiply it by 100. Otherwise write % in the cells that it reads"
        )),
        _ => Ok(dimension.is_fraction()),
    }
}
