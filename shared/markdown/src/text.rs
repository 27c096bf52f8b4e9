//! Making outside text safe to print.

use std::borrow::Cow;

/// Every character that XML 1.0 forbids, and the other controls, which print as boxes.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// Drops unprintable characters. One that parts two words, such as a form feed, leaves a space.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let repair = |c: char| match is_unprintable(c) {
        true => c.is_whitespace().then_some(' '),
        false => Some(c),
    };
    text.chars().filter_map(repair).collect()
}

/// Printable text with single spaces between its words.
pub fn one_line(text: &str) -> String {
    let text = printable(text);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line of at most `limit` characters, and an ellipsis if there were more.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut line = one_line(text);
    if let Some((end, _)) = line.char_indices().nth(limit) {
        line.truncate(end);
        line.push('…');
    }
    line
}

/// Hebrew, Arabic and their kin.
pub fn is_right_to_left_letter(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

/// By most of its words, since a sentence may open with a foreign name. `None` if it has none.
pub fn is_right_to_left<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Option<bool> {
    if !texts
        .clone()
        .any(|text| text.contains(is_right_to_left_letter))
    {
        return texts
            .clone()
            .any(|text| text.contains(char::is_alphabetic))
            .then_some(false);
    }
    let initials = texts
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.chars().find(|c| c.is_alphabetic()));
    let balance: isize = initials
        .map(|c| if is_right_to_left_letter(c) { 1 } else { -1 })
        .sum();
    Some(balance >= 0)
}
