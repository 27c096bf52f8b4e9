//! Finds a date in a short text, in numbers or with an English or Turkish month.

use jiff::civil::Date;
use moratus_months::{ENGLISH, TURKISH};

/// The first date in `text`, as `YYYY-MM-DD`.
pub fn find(text: &str) -> Option<String> {
    let text = text[..text.floor_char_boundary(300)].to_lowercase();
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.windows(3).find_map(|words| {
        let &[a, b, c] = words else { return None };
        // `03/04/2024` is either of two days, but with dots the day always comes first.
        let dotted = || {
            text.contains(&format!("{a}.{b}.{c}"))
                .then(|| b.parse().ok())
                .flatten()
        };
        valid(a, b.parse().ok().or_else(|| month(b)), c)
            .or_else(|| valid(c, month(b).or_else(dotted), a))
            .or_else(|| valid(c, month(a), b))
    })
}

fn month(word: &str) -> Option<i8> {
    let mut months = (1..).zip(ENGLISH).chain((1..).zip(TURKISH));
    let found = months.find(|(_, name)| word.len() >= 3 && name.starts_with(word));
    found.map(|(number, _)| number)
}

fn valid(year: &str, month: Option<i8>, day: &str) -> Option<String> {
    let year = year.parse().ok().filter(|it| (1901..2100).contains(it))?;
    // The day may run on, as in `3rd` or `03t10`.
    let day = day.split(char::is_alphabetic).next()?.parse().ok()?;
    Some(Date::new(year, month?, day).ok()?.to_string())
}
