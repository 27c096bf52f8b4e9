//! What a number format says about a number's meaning. Its rounding and grouping are ignored.

use std::sync::Arc;

use calamine::{ExcelDateTime, ExcelDateTimeType};
use office_oxide::xlsx::numfmt::builtin_format_code;

use super::values::{digits, moment};
use crate::{Cell, Value};

/// Excel's own limit.
const MAX_CODE_CHARS: usize = 255;
/// The day after 9999-12-31.
const LAST_DAY: f64 = 2_958_466.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Number,
    Percent,
    Date,
    Time,
    Duration,
}

#[derive(Clone, Default)]
pub struct NumberFormat {
    kind: Kind,
    /// A currency or a unit.
    prefix: String,
    suffix: String,
    /// How many digits a whole number is padded to.
    zeros: usize,
    /// For a list, which is read as it looks. A format that hides whole digits has none.
    pub code: Option<Arc<str>>,
    /// Whether the points and commas that it shows are the locale's, and not text.
    pub has_marks: bool,
    /// It shows thousands or millions of the stored number.
    pub is_scaled: bool,
    /// For numbers below zero, where those have another label, as `Cr` beside `Dr`.
    negative: Option<Arc<NumberFormat>>,
    /// It shows a minus or brackets of its own, or tells the sign by colour alone.
    is_signed: bool,
}

impl NumberFormat {
    pub fn built_in(id: u32) -> NumberFormat {
        let meaning = NumberFormat::parse(match id {
            9 | 10 | 67 | 68 => "0%",
            14..=17 | 22 | 27..=31 | 34..=36 | 50..=58 | 71..=74 | 77 | 81 => "yyyy",
            18..=21 | 32 | 33 | 45 | 47 | 75 | 76 | 78 | 80 => "h",
            46 | 79 => "[h]",
            _ => "",
        });
        let code = match id {
            1..=4 | 9 | 10 => builtin_format_code(id),
            // Their currency is that of whoever opens the file.
            5 | 6 | 37 | 38 | 41 | 42 => builtin_format_code(3),
            7 | 8 | 39 | 40 | 43 | 44 => builtin_format_code(4),
            _ => meaning.code.as_deref(),
        };
        NumberFormat {
            has_marks: true,
            code: code.map(Into::into),
            ..meaning
        }
    }

    pub fn parse(written: &str) -> NumberFormat {
        let (positive, rest) = NumberFormat::section(written);
        let labels =
            |it: &NumberFormat| [&it.prefix, &it.suffix].map(|it| it.replace([' ', '-'], ""));
        let negative = Some(NumberFormat::section(&rest).0).filter(|it| {
            it.code.is_some() && labels(it) != labels(&positive) && labels(it).concat() != ""
        });
        NumberFormat {
            negative: negative
                .filter(|_| !written.contains(['<', '>']))
                .map(Arc::new),
            ..positive
        }
    }

    /// Reads the first section, and gives those after it.
    fn section(written: &str) -> (NumberFormat, String) {
        let code = written
            .replace("General", "#")
            .replace("GENERAL", "#")
            .replace("Standard", "#");
        let mut chars = code.chars().take(MAX_CODE_CHARS);
        // The characters that have a meaning, and the text before and after them.
        let (mut pattern, mut prefix, mut suffix) = (String::new(), String::new(), String::new());
        let (mut is_elapsed, mut is_conditional, mut is_coloured) = (false, false, false);
        while let Some(c) = chars.next() {
            let literal = if pattern.contains(['0', '#', '?']) {
                &mut suffix
            } else {
                &mut prefix
            };
            match c {
                ';' => break,
                '"' => literal.extend(chars.by_ref().take_while(|c| *c != '"')),
                '\\' => literal.extend(chars.next()),
                '_' | '*' => drop(chars.next()),
                '[' => {
                    let inside = String::from_iter(chars.by_ref().take_while(|c| *c != ']'));
                    let currency = inside.strip_prefix('$').and_then(|it| it.split('-').next());
                    literal.push_str(currency.unwrap_or_default());
                    is_conditional |= inside.starts_with(['<', '>', '=']);
                    is_coloured |= inside.starts_with(char::is_alphabetic);
                    is_elapsed |=
                        !inside.is_empty() && inside.chars().all(|c| "hmsHMS".contains(c));
                }
                '0' | '#' | '?' => {
                    suffix.clear();
                    pattern.push(c);
                }
                _ if ".,%/@".contains(c) || c.is_ascii_alphabetic() => {
                    pattern.push(c.to_ascii_lowercase())
                }
                _ => literal.push(c),
            }
        }
        let kind = match pattern.replace("am/pm", "") {
            _ if is_elapsed => Kind::Duration,
            it if it.contains(['#', '?']) || it.starts_with('0') => Kind::Number,
            it if it.contains(['y', 'd']) => Kind::Date,
            it if it.contains(['h', 's']) => Kind::Time,
            it if it.contains('m') => Kind::Date,
            _ => Kind::Number,
        };
        // With a trailing comma the cell shows thousands, and its unit is not the stored number's.
        let is_scaled = pattern.ends_with(',') || pattern.contains(",.");
        let names_side = |label: &&String| {
            label.contains(['▼', '↓', '▲', '↑'])
                || ["cr", "dr"].contains(&&*label.trim().to_lowercase())
        };
        let is_signed = (is_coloured && ![&prefix, &suffix].iter().any(names_side))
            || [&prefix, &suffix].iter().any(|it| it.contains('-'))
            || prefix.contains('(');
        let unit = |text: String| {
            let is_unit = !is_scaled && !is_conditional && pattern.contains(['0', '#', '?']);
            let has_digits = text.contains(|c: char| c.is_ascii_digit());
            let text = text.replace(['(', ')', '+'], "");
            let is_sign = text.trim_matches([' ', '-', '.', ',']).is_empty();
            if is_unit && !has_digits && !is_sign {
                text
            } else {
                String::new()
            }
        };
        let format = NumberFormat {
            kind: if kind == Kind::Number && pattern.contains('%') {
                Kind::Percent
            } else {
                kind
            },
            zeros: if pattern.bytes().all(|it| it == b'0') {
                pattern.len()
            } else {
                0
            },
            code: (kind == Kind::Number
                && written.contains(['0', '#', '?'])
                && !pattern.contains('e')
                && !is_scaled
                && written.len() <= MAX_CODE_CHARS)
                .then(|| written.into()),
            has_marks: pattern.contains(',') || pattern.matches('.').count() == 1,
            prefix: unit(prefix),
            suffix: unit(suffix),
            is_scaled: is_scaled && kind == Kind::Number,
            negative: None,
            is_signed,
        };
        (format, chars.collect())
    }

    pub fn cell(&self, number: f64, is_1904: bool) -> Cell {
        let is_date = (0.0..LAST_DAY).contains(&number);
        let time = match self.kind {
            _ if !number.is_finite() => return Cell::new("#NUM!"),
            Kind::Date if is_date => ExcelDateTimeType::DateTime,
            Kind::Time if is_date && number >= 366.0 => ExcelDateTimeType::DateTime,
            Kind::Time | Kind::Duration if number.abs() < LAST_DAY => ExcelDateTimeType::TimeDelta,
            _ => return self.number(number),
        };
        let rounded = (number * 86_400.0).round() / 86_400.0;
        let text = moment(&ExcelDateTime::new(rounded, time, is_1904));
        let is_span = time == ExcelDateTimeType::TimeDelta && !(0.0..1.0).contains(&rounded);
        Cell {
            value: Some(match is_span {
                true => Value::Number(number),
                false => Value::Date(text.replace(' ', "T").into()),
            }),
            text,
            markdown: None,
            is_from_above: false,
        }
    }

    fn number(&self, number: f64) -> Cell {
        let (scale, percent) = if self.kind == Kind::Percent {
            (100.0, "%")
        } else {
            (1.0, "")
        };
        let negative = self.negative.as_deref().filter(|_| number < 0.0);
        let sign = if number < 0.0 && negative.is_none_or(|it| it.is_signed) {
            "-"
        } else {
            ""
        };
        let figure = digits(number.abs() * scale);
        let zeros = if number.fract() == 0.0 { self.zeros } else { 0 };
        let is_code = figure.len() < zeros;
        let (prefix, suffix) = match negative {
            Some(it) => (
                it.prefix.trim_start_matches('-'),
                it.suffix.trim_matches('-'),
            ),
            None => (&*self.prefix, &*self.suffix),
        };
        Cell {
            value: (!is_code).then_some(Value::Number(number)),
            ..Cell::new(&format!(
                "{sign}{}{figure:0>zeros$}{percent}{suffix}",
                prefix.trim_start()
            ))
        }
    }
}
