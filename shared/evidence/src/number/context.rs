//! What the text on either side of a number says about it.

use super::digits::{self, SPACES};
use crate::words;

/// The scale, the length up to its end, and its word.
pub fn scale_after(text: &str) -> Option<(u128, usize, String)> {
    let rest = text
        .strip_prefix(|c| SPACES.contains(&c) || c == '-')
        .unwrap_or(text);
    let written = words::leading(rest);
    let word = words::folded(written);
    Some((
        words::scale(&word)?,
        text.len() - rest.len() + written.len(),
        word,
    ))
}

/// `5m`, `$5 m` and `5 M`, but not `5 m`.
pub fn letter_after(before: &str, after: &str) -> Option<u128> {
    let apart = after.strip_prefix(SPACES).filter(|rest| {
        before.ends_with(['$', '€', '£', '₺']) || rest.starts_with(char::is_uppercase)
    });
    words::letter_scale(&words::folded(words::leading(apart.unwrap_or(after))))
}

/// The scale that `3` takes from the end of `3-5 million`.
pub fn range_scale(after: &str) -> Option<u128> {
    let joints = [
        "-", "–", " - ", " – ", " to ", " and ", " or ", " ila ", " ile ", " veya ",
    ];
    let rest = joints.iter().find_map(|joint| after.strip_prefix(joint))?;
    let rest = rest.strip_prefix(['$', '€', '£', '₺']).unwrap_or(rest);
    let rest = &rest[(digits::count(rest) > 0).then(|| digits::extent(rest))?..];
    scale_after(rest)
        .map(|(scale, ..)| scale)
        .or_else(|| letter_after("", rest))
}

pub fn is_year(number: &str) -> bool {
    number.len() == 4 && digits::count(number) == 4 && ("1800"..="2100").contains(&number)
}

/// `12 Mart` or `March 12`, but not `Mart 12 araç`: only English puts the month first.
pub fn is_day(before: &str, number: &str, after: &str) -> bool {
    if !number.parse().is_ok_and(|day: u8| (1..=31).contains(&day)) {
        return false;
    }
    let is_month = |word: &str| {
        word.starts_with(char::is_uppercase) && words::month(&words::folded(word)).is_some()
    };
    let earlier = before
        .strip_suffix(SPACES)
        .and_then(|it| it.rsplit(' ').next());
    let earlier = earlier
        .map(|it| it.trim_matches(['.', '(']))
        .filter(|it| !words::is_turkish_month(it));
    let is_counted = after.starts_with('%') || scale_after(after).is_some();
    after
        .strip_prefix(SPACES)
        .map(words::leading)
        .is_some_and(is_month)
        || (earlier.is_some_and(is_month) && !is_counted)
}

pub fn is_numbered(before: &str, number: &str) -> bool {
    let word = before
        .strip_suffix(SPACES)
        .and_then(|it| it.rsplit([' ', '(']).next());
    number.len() <= 3
        && word.is_some_and(|it| {
            words::among(
                it,
                "Section Note Level Tier Article Item Scope Phase Topic Madde Faz",
            )
        })
}

pub fn is_name(before: &str) -> bool {
    let joined = before.strip_suffix(['-', '‑']);
    let stem = joined.unwrap_or(before);
    let word = &stem[stem
        .trim_end_matches(|c: char| c.is_ascii_alphabetic())
        .len()..];
    match joined {
        // Not "mid-2024", nor the second half of "5GB-10GB".
        Some(_) => {
            word.starts_with(char::is_uppercase)
                && !stem[..stem.len() - word.len()]
                    .trim_end_matches(' ')
                    .ends_with(char::is_numeric)
        }
        None => !word.is_empty() && !words::among(word, "TL TRY USD EUR GBP RMB Rs Rp x"),
    }
}

pub fn is_marker(before: &str, number: &str, after: &str) -> bool {
    let opening = before.trim_end_matches([' ', '#', '(', '>']);
    let closed = |rest: &str| !rest.starts_with(char::is_lowercase);
    (opening.is_empty() || opening.ends_with('\n') || (before.ends_with('(') && number.len() == 1))
        && digits::groups(number).all(|group| group.len() <= 2)
        && (after == "." || after.starts_with(") ") || after.strip_prefix(". ").is_some_and(closed))
}

/// The author's own numbering, as in "Table 2" or `[2]`.
pub fn is_label(before: &str, after: &str) -> bool {
    (before.ends_with('[') && after.starts_with(']'))
        || ["Table ", "Tablo ", "Figure ", "Şekil "]
            .iter()
            .any(|label| before.ends_with(label))
}
