//! Finds a date in a short text, in numbers or with an English or Turkish month.

#[rustfmt::skip]
const MONTHS: [[&str; 2]; 12] = [
    ["january", "ocak"], ["february", "şubat"], ["march", "mart"], ["april", "nisan"],
    ["may", "mayıs"], ["june", "haziran"], ["july", "temmuz"], ["august", "ağustos"],
    ["september", "eylül"], ["october", "ekim"], ["november", "kasım"], ["december", "aralık"],
];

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

fn month(word: &str) -> Option<usize> {
    let is_named =
        |names: &[&str; 2]| word.len() >= 3 && names.iter().any(|name| name.starts_with(word));
    MONTHS.iter().position(is_named).map(|index| index + 1)
}

fn valid(year: &str, month: Option<usize>, day: &str) -> Option<String> {
    let (year, month): (u32, usize) = (year.parse().ok()?, month?);
    // The day may run on, as in `3rd` or `03t10`.
    let day: u32 = day.split(char::is_alphabetic).next()?.parse().ok()?;
    let days = match month {
        2 => 28 + u32::from(year.is_multiple_of(4)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => return None,
    };
    ((1901..2100).contains(&year) && (1..=days).contains(&day))
        .then(|| format!("{year}-{month:02}-{day:02}"))
}
