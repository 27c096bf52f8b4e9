//! Hides punctuation from the parser behind Unicode's noncharacters.
//!
//! A backslash would do in prose, but it would show in an address, in raw HTML or in code.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

const HIDDEN: [char; 13] = [
    '*', '~', '_', '>', '+', '-', '.', ':', '(', ')', '[', '【', '［',
];
const FIRST: u32 = 0xFDD0;
/// Stands for nothing, and is neither space nor punctuation to the parser.
pub const FILLER: char = '\u{FDEF}';

/// Each opens a code span that stands for something else, so that no rule rewrites what it holds.
pub const EQUATION: char = '\u{FDEE}';
pub const DISPLAYED: char = '\u{FDED}';
pub const FORMULA: char = '\u{FDEC}';

fn is_mask(c: char) -> bool {
    ('\u{FDD0}'..=FILLER).contains(&c)
}

/// Looks first for the byte that every mask starts with, which is far quicker.
fn has_mask(text: &str) -> bool {
    text.as_bytes().contains(&0xEF) && text.contains(is_mask)
}

/// Outside text must not pass for a mask.
pub fn without_masks(text: Cow<'_, str>) -> Cow<'_, str> {
    match has_mask(&text) {
        true => text.replace(is_mask, "").into(),
        false => text,
    }
}

pub fn masked(c: char) -> char {
    let index = HIDDEN.iter().position(|hidden| *hidden == c);
    index
        .and_then(|index| char::from_u32(FIRST + index as u32))
        .unwrap_or(c)
}

/// With the ASCII character at that byte masked.
pub fn masked_at(text: &str, at: usize) -> String {
    let mask = masked(text.as_bytes()[at].into());
    format!("{}{mask}{}", &text[..at], &text[at + 1..])
}

/// `None` if it holds no mask.
pub fn unmasked(text: &str) -> Option<String> {
    let shown = |c: char| match is_mask(c) {
        true => HIDDEN.get((c as u32 - FIRST) as usize).copied(),
        false => Some(c),
    };
    has_mask(text).then(|| text.chars().filter_map(shown).collect())
}

/// No later rule then sees anything to rewrite in a code span.
pub fn with_code_masked(line: &str) -> String {
    let (mut result, mut end) = (String::new(), 0);
    for span in code_spans(line) {
        result.push_str(&line[end..span.start]);
        end = span.end;
        // The backticks may be inside a tag, whose end must still be found.
        let hide = |c: char| if c == '>' { c } else { masked(c) };
        result.extend(line[span].chars().map(hide));
    }
    result + &line[end..]
}

/// Each with its backticks.
pub fn code_spans(line: &str) -> Vec<Range<usize>> {
    let runs = runs_of('`', line);
    let mut later = HashMap::new();
    let mut closers = Vec::from_iter(
        runs.iter()
            .rev()
            .map(|run| later.insert(run.len(), run.end)),
    );
    closers.reverse();
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (run, closer) in runs.iter().zip(closers) {
        let is_free = spans.last().is_none_or(|span| span.end <= run.start);
        if let Some(end) = closer.filter(|_| is_free && !is_escaped(&line[..run.start])) {
            spans.push(run.start..end);
        }
    }
    spans
}

pub fn runs_of(mark: char, line: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in line.match_indices(mark) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// Whether the character that follows this text is escaped.
pub fn is_escaped(before: &str) -> bool {
    (before.len() - before.trim_end_matches('\\').len()) % 2 == 1
}
