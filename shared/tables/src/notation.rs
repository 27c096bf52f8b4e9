//! The ways in which a number or a date is written.

use jiff::civil::{Date, Time};
use moratus_months::{ENGLISH, TURKISH};

use crate::letters::folded;

/// What text means by each of two conventions: a decimal point or comma; day or month first.
pub type Readings<T> = [Option<T>; 2];

/// What an `f64` holds exactly.
const MAX_DIGITS: usize = 15;
const MAX_BYTES: usize = 60;
const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₺', '₹', '₽', '₩'];

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

pub fn is_code(text: &str) -> bool {
    is_digits(text) && (text.len() > MAX_DIGITS || text.len() > 1 && text.starts_with('0'))
}

/// A percentage is a fraction, as in a workbook. `(4)` may be a loss, a note or an error of
/// measurement, so it is no number.
pub fn number(text: &str) -> Readings<f64> {
    if text.len() > MAX_BYTES || !text.bytes().any(|it| it.is_ascii_digit()) {
        return [None, None];
    }
    if let Some(readings) = plain(text) {
        return readings;
    }
    let text = text
        .split("[note ")
        .next()
        .and_then(|it| it.split("[comment ").next())
        .filter(|_| text.ends_with(']'))
        .unwrap_or(text);
    let is_unit = |c| c == '%' || c == ' ' || CURRENCIES.contains(&c);
    let signed = text.trim_matches(is_unit);
    let negative = signed.strip_prefix(['-', '−', '–']);
    let figure = negative.or(signed.strip_prefix('+')).unwrap_or(signed);
    // After a dash and a space stands a list's item.
    if figure.starts_with(' ') {
        return [None, None];
    }
    let figure = figure.trim_start_matches(is_unit);
    let (figure, exponent) = match figure.split_once(['e', 'E']) {
        None => (figure, Some(0)),
        Some((figure, exponent)) => {
            let is_clear = exponent.starts_with(['+', '-']) || figure.contains(['.', ',']);
            (figure, exponent.parse::<i16>().ok().filter(|_| is_clear))
        }
    };
    [('.', ','), (',', '.')].map(|(point, group)| {
        let exponent = i32::from(exponent?) - if text.contains('%') { 2 } else { 0 };
        let (whole, fraction) = figure.split_once(point).unwrap_or((figure, "0"));
        let whole = if whole.is_empty() && point == '.' && !figure.is_empty() {
            "0".to_owned()
        } else {
            ungrouped(whole, group)?
        };
        let sign = if negative.is_some() { "-" } else { "" };
        let written =
            is_digits(fraction).then(|| format!("{sign}{whole}.{fraction}e{exponent}"))?;
        written
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    })
}

/// Most cells are digits with at most one mark, and a sheet may have millions of them.
fn plain(text: &str) -> Option<Readings<f64>> {
    let (sign, figure) = text.strip_prefix('-').map_or((1.0, text), |it| (-1.0, it));
    let (whole, rest) = figure.split_at(figure.bytes().take_while(u8::is_ascii_digit).count());
    let fraction = rest.strip_prefix(['.', ',']).unwrap_or(rest);
    let is_plain = rest.is_empty() || is_digits(fraction) && fraction.len() != 3;
    if !is_plain || whole.is_empty() || is_code(whole) || figure.len() > MAX_DIGITS {
        return None;
    }
    let digits = whole.bytes().chain(fraction.bytes());
    let digits = digits.fold(0_u64, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    let value = Some(sign * digits as f64 / 10_u64.pow(fraction.len() as u32) as f64);
    Some([
        value.filter(|_| !rest.starts_with(',')),
        value.filter(|_| !rest.starts_with('.')),
    ])
}

fn ungrouped(whole: &str, group: char) -> Option<String> {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return (is_digits(whole) && !is_code(whole)).then(|| whole.to_owned());
    };
    let groups = Vec::from_iter(whole.split(mark));
    let [first, middle @ .., last] = &groups[..] else {
        return None;
    };
    let all_have = |digits| middle.iter().all(|it| it.len() == digits);
    let is_indian = mark == ',' && first.len() <= 2 && all_have(2);
    let is_grouped = (mark == group || [' ', '\'', '’'].contains(&mark))
        && (1..=3).contains(&first.len())
        && (all_have(3) || is_indian)
        && last.len() == 3;
    Some(groups.concat()).filter(|it| is_grouped && is_digits(it) && !is_code(it))
}

/// As `YYYY-MM-DD`, with any time after a space. A year must have four digits.
pub fn date(text: &str) -> Readings<Box<str>> {
    let read = || {
        if text.len() > MAX_BYTES || !text.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
        let mark = day.chars().find(|c| matches!(c, '-' | '/' | '.'))?;
        let parts: [&str; 3] = Vec::from_iter(day.split(mark)).try_into().ok()?;
        let time = if time.is_empty() {
            String::new()
        } else {
            clock(time)?
        };
        let of = |year: &str, month: &str, day: &str| -> Option<Box<str>> {
            let date = Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?);
            (year.len() == 4).then_some(format!("{}{time}", date.ok()?).into())
        };
        let [first, second, third] = parts;
        parts.iter().all(|it| is_digits(it)).then(|| match mark {
            _ if first.len() == 4 => [of(first, second, third), of(first, second, third)],
            // With dots, the day is always first.
            '.' => [of(third, second, first), of(third, second, first)],
            _ => [of(third, second, first), of(third, first, second)],
        })
    };
    read().unwrap_or_default()
}

fn clock(text: &str) -> Option<String> {
    let (text, zone) = text.strip_suffix('Z').map_or((text, ""), |it| (it, "Z"));
    let padding = if text.find(':')? == 1 { "0" } else { "" };
    let is_local = !text.contains(['+', '-', '[']);
    let time: Time = format!("{padding}{text}")
        .parse()
        .ok()
        .filter(|_| is_local)?;
    Some(format!(" {time}{zone}"))
}

/// `5 Ocak 2024`, `Jan 5, 2024` or `05-JAN-2024`.
pub fn named_date(text: &str) -> Option<Box<str>> {
    let year = text
        .get(text.len().checked_sub(4)?..)
        .filter(|it| is_digits(it) && text.len() < 24)?;
    let words = text
        .split([' ', '-', '/', '.', ','])
        .filter(|it| !it.is_empty());
    let [first, second, last]: [&str; 3] = Vec::from_iter(words).try_into().ok()?;
    let (day, month) = if is_digits(first) {
        (first, second)
    } else {
        (second, first)
    };
    let month = folded(month);
    let is_it = |name: &&str| month.chars().count() >= 3 && folded(name).starts_with(&month);
    let month = ENGLISH
        .iter()
        .chain(&TURKISH)
        .position(is_it)
        .filter(|_| last == year)?;
    let date = Date::new(year.parse().ok()?, month as i8 % 12 + 1, day.parse().ok()?);
    Some(date.ok()?.to_string().into())
}
