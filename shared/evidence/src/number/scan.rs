//! Finds the figures in a piece of text. Sources and claims are read alike.

use std::ops::Range;

use super::context::{
    is_day, is_label, is_marker, is_name, is_numbered, is_year, letter_after, range_scale,
    scale_after,
};
use super::digits::{self, ONE, Reading, SPACES};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The only kind that may be rounded.
    Amount,
    /// A year, the day of a month, a time of day, or the number in "Section 106".
    Exact,
    Ordinal,
    /// A date in digits, or a version: only its pieces have a value.
    Date,
    /// The `3.` that opens a line.
    Marker,
    /// The digits in `Q3` or `COVID-19`.
    Name,
}

pub struct Number<'a> {
    pub text: &'a str,
    /// With its percent sign and scale words.
    pub span: Range<usize>,
    pub kind: Kind,
    pub percent: bool,
    pub readings: Vec<Reading>,
    /// The values if this is several numbers, as `5 100` and `1 milyon 5` may be.
    pub pieces: Vec<u128>,
    /// The number before its scale word.
    pub unscaled: Option<u128>,
}

/// `point` is the decimal mark of the text's language, if that is known.
pub fn numbers(text: &str, point: Option<char>) -> impl Iterator<Item = Number<'_>> {
    let (mut at, mut taken) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find(|c: char| c.is_ascii_digit())?;
            at = start + digits::extent(&text[start..]);
            if at - start <= digits::MAX_LENGTH
                && let Some(mut figure) = Number::read(text, start..at, point)
                // One too large to count has no value to check.
                && !(figure.readings.is_empty() && figure.pieces.is_empty())
            {
                // Two numbers may claim the percent sign between them.
                figure.span.start = figure.span.start.max(taken);
                (at, taken) = (figure.span.end, figure.span.end);
                return Some(figure);
            }
        }
    })
}

impl<'a> Number<'a> {
    fn read(text: &'a str, span: Range<usize>, point: Option<char>) -> Option<Self> {
        let (before, number, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let mut figure = Self {
            text,
            span,
            kind: Kind::Amount,
            percent: false,
            readings: digits::readings(number),
            pieces: Vec::new(),
            unscaled: None,
        };
        figure
            .readings
            .retain(|it| !it.doubtful || point.is_none_or(|point| number.contains(point)));
        if figure.readings.is_empty() || (number.contains(' ') && !number.contains(" 0")) {
            figure.pieces = number.split(' ').flat_map(pieces).collect();
        }
        if is_name(before) {
            figure.kind = Kind::Name;
            // Inside a word, as in `T10X`, digits are no number even in a source.
            return words::leading(after).is_empty().then_some(figure);
        }
        if figure.date().or_else(|| figure.time()).is_some() {
            return Some(figure);
        }
        if is_marker(before, number, after) || is_label(before, after) {
            figure.kind = Kind::Marker;
        } else if figure.readings.is_empty() {
            figure.kind = Kind::Date;
        } else if figure.scale_word().is_none() {
            figure.percent_sign();
            figure.plain(before, number, after);
        }
        Some(figure)
    }

    pub fn before(&self) -> &'a str {
        &self.text[..self.span.start]
    }

    pub fn after(&self) -> &'a str {
        &self.text[self.span.end..]
    }

    /// `2024-03-12` or `12/03/2024`.
    fn date(&mut self) -> Option<()> {
        let text = &self.text[self.span.start..];
        let separator = self
            .after()
            .chars()
            .next()
            .filter(|c| matches!(c, '-' | '/'))?;
        let first = digits::count(text);
        let second = digits::count(text[first..].strip_prefix(separator)?);
        let third = digits::count(text[first + 1 + second..].strip_prefix(separator)?);
        matches!(
            (first, second, third),
            (4, 1..=2, 1..=2) | (1..=2, 1..=2, 2 | 4)
        )
        .then_some(())?;
        let length = first + second + third + 2;
        self.span.end = self.span.start + length;
        (self.kind, self.readings, self.pieces) = (Kind::Date, Vec::new(), pieces(&text[..length]));
        Some(())
    }

    /// `14:30` is worth `14.30`, which is how Turkish writes it, and so is `2:30 pm`.
    fn time(&mut self) -> Option<()> {
        let hour = Some(&self.text[self.span.clone()]).filter(|hour| hour.len() <= 2)?;
        let minutes = self
            .after()
            .strip_prefix(':')
            .filter(|rest| digits::count(rest) == 2);
        let rest = minutes.map_or(self.after(), |minutes| &minutes[2..]);
        let rest = rest.strip_prefix(SPACES).unwrap_or(rest);
        let late = words::leading(rest).eq_ignore_ascii_case("pm") || rest.starts_with("p.m");
        (late || minutes.is_some()).then_some(())?;
        let time = Reading::new(hour, minutes.map_or("", |minutes| &minutes[..2]))?;
        self.readings = vec![time];
        self.readings.extend(late.then_some(Reading {
            value: time.value + 12 * ONE,
            ..time
        }));
        self.span.end += minutes.map_or(0, |_| ":00".len());
        self.kind = Kind::Exact;
        Some(())
    }

    /// `1.2 million`, `$3bn`, `2 milyon 300 bin`.
    fn scale_word(&mut self) -> Option<()> {
        let (mut scale, length, word) = scale_after(self.after())?;
        self.unscaled = self.readings.first().map(|reading| reading.value);
        self.pieces.clear();
        self.readings = self
            .readings
            .iter()
            .filter_map(|reading| reading.times(scale))
            .collect();
        self.span.end += length;
        let mut continues = words::among(&word, "bin milyon milyar trilyon");
        while continues
            && let [sum] = self.readings[..]
            && let Some(rest) = self.after().strip_prefix(SPACES)
            && let length @ 1..=3 = digits::count(rest)
            && digits::extent(rest) == length
        {
            let (next, extra, word) = scale_after(&rest[length..]).unwrap_or((1, 0, String::new()));
            let part = Reading::new(&rest[..length], "").and_then(|part| part.times(next));
            let Some(part) = part.filter(|_| next < scale) else {
                break;
            };
            self.pieces = if next == 1 {
                vec![sum.value, part.value]
            } else {
                Vec::new()
            };
            self.readings = vec![Reading {
                value: sum.value.saturating_add(part.value),
                ..part
            }];
            self.span.end = self.text.len() - rest.len() + length + extra;
            (scale, continues) = (next, words::among(&word, "bin milyon milyar"));
        }
        Some(())
    }

    fn percent_sign(&mut self) {
        let (before, after) = (self.before(), self.after());
        // `%-5`, but not the end of `4%-5`.
        let signed = before.strip_suffix(['-', '−', '+']).filter(|it| {
            it.strip_suffix('%')
                .is_some_and(|it| !it.ends_with(char::is_numeric))
        });
        let before = signed.unwrap_or(before);
        self.span.start = before.len();
        let earlier = before.strip_suffix(SPACES).unwrap_or(before);
        // In `120 %5` the sign is the next number's.
        let is_next = |rest: &&str| {
            rest.strip_prefix('%')
                .is_some_and(|it| it.starts_with(char::is_numeric))
        };
        let later = after
            .strip_prefix(SPACES)
            .filter(|it| !is_next(it))
            .unwrap_or(after);
        self.percent = earlier.ends_with('%')
            || ["yüzde", "Yüzde"]
                .iter()
                .any(|word| earlier.ends_with(word))
            || ["%", "percent", "per cent"]
                .iter()
                .any(|word| later.starts_with(word) && !later.starts_with("percentage"));
        self.span.start -= usize::from(before.ends_with('%'));
        self.span.end += usize::from(after.starts_with('%'));
    }

    /// A number with no scale word of its own, which may yet borrow one.
    fn plain(&mut self, before: &str, number: &str, after: &str) {
        let suffix = words::leading(after.strip_prefix(['\'', '’']).unwrap_or(after));
        let is_ordinal = words::among(suffix, "st nd rd th nci ncı inci ıncı uncu üncü")
            || (after.strip_prefix(". ")).is_some_and(|rest| rest.starts_with(char::is_lowercase));
        let is_year_alone =
            is_year(number) && !self.percent && !before.ends_with(['$', '€', '£', '₺']);
        if is_year_alone || is_day(before, number, after) || is_numbered(before, number) {
            self.kind = Kind::Exact;
        } else if is_ordinal && digits::count(number) == number.len() {
            self.kind = Kind::Ordinal;
        }
        let borrowed = letter_after(before, after).or_else(|| range_scale(after));
        if let Some(scale) = borrowed.filter(|_| !self.percent) {
            let scaled = self
                .readings
                .iter()
                .filter_map(|reading| reading.times(scale));
            self.readings.extend(scaled.collect::<Vec<_>>());
        }
        // The end of `2023-24`.
        if let Some(first) = before.strip_suffix(['-', '–', '/'])
            && let Some(year) = first.get(first.len().saturating_sub(4)..)
            && is_year(year)
            && number.len() == 2
        {
            self.kind = Kind::Exact;
            self.readings
                .extend(Reading::new(&format!("{}{number}", &year[..2]), ""));
        }
    }
}

fn pieces(number: &str) -> Vec<u128> {
    if let Some(reading) = digits::readings(number)
        .first()
        .filter(|_| !number.contains(['-', '/']))
    {
        return vec![reading.value];
    }
    let readings = digits::groups(number).filter_map(|group| Reading::new(group, ""));
    readings.map(|reading| reading.value).collect()
}
