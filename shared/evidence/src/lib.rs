//! Holds the figures of a document, an answer or an output against the sources that a chat read.
//!
//! It does no I/O and uses no model. `docs/figures.md` says what it checks, and what it cannot know.

mod arithmetic;
mod check;
mod claims;
mod figure;
mod judge;
mod meaning;
mod number;
mod prose;
mod quotes;
mod sentences;
mod source;
mod warnings;
mod words;

pub use check::{Checked, Evidence};
pub use figure::{Conflict, Figure, Status};
pub use quotes::{Passages, Quote};
pub use warnings::warnings;

/// Whether it has a digit outside its citations. If not, no source need be loaded for it.
pub fn may_have_figures(markdown: &str) -> bool {
    prose::source_line(markdown).contains(|c: char| c.is_ascii_digit())
}

/// For each number, whether the text has it.
pub fn holds(text: &str, numbers: &[f64]) -> Vec<bool> {
    let source = source::Source::read(text, false, check::MAX_NUMBERS);
    let has = |number: f64| source.has((number.abs() * 1e9).round() as u128);
    numbers
        .iter()
        .map(|it| has(*it) || has(it * 100.0))
        .collect()
}

/// `tr` or `en`, if the text is plainly in one of them.
pub fn language_of(text: &str) -> Option<&'static str> {
    words::decimal_mark(text).map(|mark| if mark == ',' { "tr" } else { "en" })
}
