//! A number as text and as a spreadsheet's number format, given its unit and decimals.

use moratus_core::time::Time;
use moratus_markdown::language::Language;
use moratus_writer_common::numbers::grouped;
use moratus_writer_xlsx::digits_format;

use super::dimension::Dimension;

const DAYS_TO_1970: f64 = 25_569.0;

#[derive(Clone, Default, PartialEq)]
pub struct Notation {
    pub before: String,
    pub after: String,
    /// It is shown as a hundred times its number.
    pub is_percent: bool,
    pub is_date: bool,
    pub is_year: bool,
    pub decimals: usize,
    pub dimension: Dimension,
}

/// A result's text, and for a number its value and its number format.
pub type Shown = (String, Option<(f64, String)>);

impl Notation {
    pub fn percent(language: &Language) -> Notation {
        Notation {
            before: language.word("", "%").to_owned(),
            after: language.word("%", "").to_owned(),
            is_percent: true,
            ..Notation::default()
        }
    }

    pub fn unit(&self) -> (&str, &str) {
        (self.before.trim(), self.after.trim())
    }

    /// A typed cell has no other unit, but for the percent sign.
    pub fn currency(&self) -> String {
        let unit = [self.unit().0, self.unit().1].concat().replace('+', "");
        let is_money = unit.contains(['$', '€', '£', '₺', '¥', '₹', '₽', '₩'])
            || unit.chars().all(|it| it.is_ascii_uppercase());
        if is_money { unit } else { String::new() }
    }

    pub fn write(&self, number: f64, language: &Language) -> Shown {
        if self.is_date {
            let time = Time(((number - DAYS_TO_1970).max(0.0) * 86_400_000.0) as _);
            return (
                time.to_string().chars().take(10).collect(),
                Some((number, "yyyy\\-mm\\-dd".to_owned())),
            );
        }
        if self.is_year && self.unit() == ("", "") {
            return (number.to_string(), Some((number, "0".to_owned())));
        }
        // A spreadsheet rounds a half away from zero, and from 15 digits.
        let scaled =
            number * 10f64.powi(self.decimals as i32 + if self.is_percent { 2 } else { 0 });
        let rounded = format!("{scaled:.14e}").parse().unwrap_or(scaled).round()
            / 10f64.powi(self.decimals as i32);
        let before = self.before.trim_start_matches('+');
        let is_signed = before != self.before;
        let sign = match rounded {
            ..0.0 => "-",
            _ if is_signed => "+",
            _ => "",
        };
        let text = format!(
            "{sign}{before}{}{}",
            grouped(rounded.abs(), self.decimals, language),
            self.after
        );
        let literal = |unit: &str| match unit {
            "" => String::new(),
            _ if self.is_percent && unit.trim() == "%" => unit.replace(' ', "\\ "),
            _ if self.is_percent => format!("\"{}\"", unit.replacen('%', "\"%\"", 1)),
            _ => format!("\"{unit}\""),
        };
        let format = [
            literal(before),
            digits_format(true, self.decimals),
            literal(&self.after),
        ]
        .concat();
        let format = if is_signed {
            format!("+{format};-{format}")
        } else {
            format
        };
        (text, Some((number, format)))
    }
}
