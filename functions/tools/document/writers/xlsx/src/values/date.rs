//! Dates, in figures or with the month's name in Turkish or English.

use moratus_markdown::language::Language;
use rust_xlsxwriter::ExcelDateTime;

use super::{Reading, Value, is_digits};
use crate::names::key;

/// With the locale that Excel should spell them in.
const ENGLISH: (&str, [&str; 12]) = ("[$-409]", moratus_months::ENGLISH);
const TURKISH: (&str, [&str; 12]) = ("[$-41F]", moratus_months::TURKISH);
/// Excel has no earlier dates, and counts a day in 1900 that never was.
const FIRST_YEAR: u16 = 1901;

pub enum Date {
    Certain(Value),
    /// `03/04/2025`, which at least one order can read.
    Figures {
        day_first: Option<Value>,
        month_first: Option<Value>,
        dotted: bool,
    },
}

impl Date {
    pub fn parse(cell: &str, is_turkish: bool) -> Option<Self> {
        let (cell, time) = without_time(cell)?;
        let value = |year: &str, month: u8, day: u8, format: String| {
            let year = year
                .parse()
                .ok()
                .filter(|parsed| is_digits(year) && year.len() == 4 && *parsed >= FIRST_YEAR)?;
            let days = ExcelDateTime::from_ymd(year, month, day).ok()?.to_excel();
            Some(Value {
                number: days + time.number,
                format: format + &time.format,
            })
        };
        if cell.contains(' ') {
            let (year, month, day, format) = spelled(cell, is_turkish)?;
            return value(year, month, day, format).map(Self::Certain);
        }
        let separator = cell.chars().find(|c| ['.', '/', '-'].contains(c))?;
        let [a, b, c] = cell.split(separator).collect::<Vec<_>>()[..] else {
            return None;
        };
        let join = |parts: [&str; 3]| parts.join(&format!("\\{separator}"));
        let codes = |one: &str, other: &str| {
            if one.len() == 2 && other.len() == 2 {
                ("dd", "mm")
            } else {
                ("d", "m")
            }
        };
        if a.len() == 4 {
            // `2024.1.3` is a version.
            let is_padded = b.len() == 2 && c.len() == 2;
            let (d, m) = codes(b, c);
            return value(a, small(b)?, small(c)?, join(["yyyy", m, d]))
                .filter(|_| is_padded || separator != '.')
                .map(Self::Certain);
        }
        let ((d, m), first, second) = (codes(a, b), small(a)?, small(b)?);
        // Each part keeps its own padding, as in `5.01.2025`.
        let (d1, m2) = (
            if a.starts_with('0') { "dd" } else { d },
            if b.starts_with('0') { "mm" } else { m },
        );
        let (m1, d2) = (
            if a.starts_with('0') { "mm" } else { m },
            if b.starts_with('0') { "dd" } else { d },
        );
        let dotted = separator == '.';
        let day_first = value(c, second, first, join([d1, m2, "yyyy"]));
        let month_first = value(c, first, second, join([m1, d2, "yyyy"])).filter(|_| !dotted);
        (day_first.is_some() || month_first.is_some()).then_some(Self::Figures {
            day_first,
            month_first,
            dotted,
        })
    }
}

fn small(text: &str) -> Option<u8> {
    text.parse()
        .ok()
        .filter(|_| is_digits(text) && text.len() <= 2)
}

/// Splits off a closing `14:30` or `14:30:05`, as a share of a day.
fn without_time(cell: &str) -> Option<(&str, Value)> {
    if !cell.contains(':') {
        return Some((
            cell,
            Value {
                number: 0.0,
                format: String::new(),
            },
        ));
    }
    let (date, time) = cell.rsplit_once([' ', 'T'])?;
    let (hour, minute, second, format) =
        match time.split(':').map(small).collect::<Option<Vec<_>>>()?[..] {
            [hour, minute] => (hour, minute, 0, "\\ hh:mm"),
            [hour, minute, second] => (hour, minute, second, "\\ hh:mm:ss"),
            _ => return None,
        };
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + f64::from(second);
    (hour < 24 && minute < 60 && second < 60).then(|| {
        (
            date,
            Value {
                number: seconds / 86_400.0,
                format: format.to_owned(),
            },
        )
    })
}

/// The year, month, day and format of `31 Ocak 2025`, `Jan 31, 2025` or `Ocak 2025`.
fn spelled(cell: &str, is_turkish: bool) -> Option<(&str, u8, u8, String)> {
    let day_code = |day: &str| if day.starts_with('0') { "dd" } else { "d" };
    match cell.split(' ').collect::<Vec<_>>()[..] {
        [name, year] if is_digits(year) => {
            let (month, locale, code) = month(name, is_turkish)?;
            Some((year, month, 1, format!("{locale}{code}\\ yyyy")))
        }
        [day, name, year] if is_digits(day) => {
            let (month, locale, code) = month(name, is_turkish)?;
            Some((
                year,
                month,
                small(day)?,
                format!("{locale}{}\\ {code}\\ yyyy", day_code(day)),
            ))
        }
        [name, day, year] => {
            let (day, comma) = day.strip_suffix(',').map_or((day, ""), |day| (day, "\\,"));
            let number = small(day)?;
            let (month, locale, code) = month(name, is_turkish)?;
            Some((
                year,
                month,
                number,
                format!("{locale}{code}\\ {}{comma}\\ yyyy", day_code(day)),
            ))
        }
        _ => None,
    }
}

/// Its number, its locale and its format code. `Mar` is in the document's language.
fn month(name: &str, is_turkish: bool) -> Option<(u8, &'static str, &'static str)> {
    let name = key(name.strip_suffix('.').unwrap_or(name));
    let is_short = name.chars().count() == 3 || name == "sept";
    let languages = if is_turkish {
        [TURKISH, ENGLISH]
    } else {
        [ENGLISH, TURKISH]
    };
    languages.into_iter().find_map(|(locale, names)| {
        let (number, full) = (1..)
            .zip(names.map(key))
            .find(|(_, full)| *full == name || (is_short && full.starts_with(&name)))?;
        Some((number, locale, if full == name { "mmmm" } else { "mmm" }))
    })
}

/// Whether a column puts the day first; `None` if there is no telling.
pub struct Orders(Option<bool>);

impl Orders {
    pub fn of<'a>(dates: impl Iterator<Item = &'a Date>, language: &Language) -> Self {
        let (mut days, mut months) = (false, false);
        for date in dates {
            if let Date::Figures {
                day_first,
                month_first,
                dotted: false,
            } = date
            {
                days |= month_first.is_none();
                months |= day_first.is_none();
            }
        }
        Self(match (days, months) {
            (false, false) => puts_day_first(language),
            (true, true) => None,
            _ => Some(days),
        })
    }

    pub fn read(&self, date: &Date) -> Reading {
        let value = match date {
            Date::Certain(value) => Some(value),
            Date::Figures {
                day_first: Some(day),
                month_first: Some(month),
                ..
            } => match self.0 {
                Some(day_first) => Some(if day_first { day } else { month }),
                None => (day.number == month.number).then_some(day),
            },
            Date::Figures {
                day_first,
                month_first,
                ..
            } => day_first.as_ref().or(month_first.as_ref()),
        };
        value.cloned().map_or(Reading::Ambiguous, Reading::Date)
    }
}

fn puts_day_first(language: &Language) -> Option<bool> {
    let tag = language.tag().to_ascii_lowercase();
    match (
        language.primary().as_str(),
        tag.split('-').skip(1).find(|subtag| subtag.len() == 2),
    ) {
        ("en", None | Some("us" | "ph")) => Some(false),
        ("en", Some("ca" | "za"))
        | ("es", Some("us"))
        | ("zh" | "ja" | "ko" | "hu" | "lt" | "fa" | "mn", _) => None,
        _ => Some(true),
    }
}
