//! Where sentences end.

use std::ops::Range;

use crate::words;

/// A longer one is taken in parts, which keeps the work for each figure bounded.
const MAX_BYTES: usize = 1200;
const STOPS: [char; 4] = ['.', '!', '?', '…'];
const CLOSERS: [char; 7] = ['"', '\'', '”', '’', '»', ')', ']'];
const ABBREVIATIONS: &str = "mr mrs ms dr prof st no nr vs approx est fig inc ltd co corp jr sr \
    gov sen rep gen lt col jan feb mar apr jun jul aug sep sept oct nov dec doç av sn vb vd bkz örn \
    yakl md mah cad";

pub fn split(text: &str, turkish: bool) -> Vec<Range<usize>> {
    let (mut start, mut sentences) = (0, Vec::new());
    for (at, c) in text.char_indices().chain([(text.len(), '\n')]) {
        let is_long = at - start > MAX_BYTES * if c.is_whitespace() { 1 } else { 2 };
        if c == '\n'
            || is_long
            || (c.is_whitespace() && ends(&text[start..at], &text[at..], turkish))
        {
            let own = text[start..at].trim_start();
            sentences.extend((!own.is_empty()).then(|| at - own.len()..at));
            start = at;
        }
    }
    sentences
}

fn has_stop(text: &str) -> bool {
    text.trim_end_matches(CLOSERS).ends_with(STOPS)
}

fn ends(before: &str, after: &str, turkish: bool) -> bool {
    if !has_stop(before) || after.trim_start().starts_with(char::is_lowercase) {
        return false;
    }
    let Some(before) = before.strip_suffix('.') else {
        return true;
    };
    let word = before
        .rsplit(|c: char| c.is_whitespace() || c == '(')
        .next()
        .unwrap_or(before);
    // An initial, or the last letter of "U.S." or "e.g.".
    let mut last = word.rsplit('.').next().unwrap_or(word).chars();
    let is_initial = last
        .next()
        .is_some_and(|c| c.is_uppercase() || (c.is_alphabetic() && word.contains('.')))
        && last.next().is_none();
    let is_count = (1..=2).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_digit());
    // "2. Dünya Savaşı", or the number of a heading.
    let is_ordinal = is_count && (turkish || before.trim_start().len() == word.len());
    !(is_initial || is_ordinal || words::among(&words::folded(word), ABBREVIATIONS))
}
