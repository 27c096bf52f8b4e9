//! Text as a spreadsheet compares it: whatever its letter case, in Turkish too.

use std::cmp::Ordering;

/// `I`, `İ`, `ı` and `i` are one letter, since no cell says which language it is in.
fn fold(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        'İ' | 'ı' => 'i',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

pub fn folded(text: &str) -> String {
    text.chars().map(fold).collect()
}

/// `ç` comes right after `c`, and so on.
pub fn compare(one: &str, other: &str) -> Ordering {
    let place = |c| match fold(c) {
        'ç' => ('c', true),
        'ğ' => ('g', true),
        'ö' => ('o', true),
        'ş' => ('s', true),
        'ü' => ('u', true),
        c => (c, false),
    };
    match one == other {
        true => Ordering::Equal,
        false => one.chars().map(place).cmp(other.chars().map(place)),
    }
}

/// SQL's `LIKE`.
pub fn is_like(pattern: &str, text: &str, escape: Option<char>) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    // Where to go on if the latest `%` must take one more character.
    let mut after_percent = None;
    loop {
        let is_match = match pattern.next() {
            Some(c) if Some(c) == escape => pattern.next().map(fold) == text.next().map(fold),
            Some('%') => {
                after_percent = Some((pattern.clone(), text.clone()));
                true
            }
            Some(c) => text
                .next()
                .is_some_and(|it| c == '_' || fold(c) == fold(it)),
            None if text.next().is_none() => return true,
            None => false,
        };
        if !is_match {
            let Some((rest, from)) = &mut after_percent else {
                return false;
            };
            if from.next().is_none() {
                return false;
            }
            (pattern, text) = (rest.clone(), from.clone());
        }
    }
}
