//! Rewrites what models write into the CommonMark that says what they meant.
//!
//! The chat page has the same rules in `functions/api/page/js/markdown/dialect`, and `tests/dialect.json`
//! holds the two together.

mod citations;
mod emphasis;
mod equations;
mod lines;
mod lists;
mod masks;
mod newlines;
mod plain_citations;
mod signs;
mod tables;

use std::collections::{BTreeSet, HashMap};

use crate::model::Numerals;
use crate::text::printable;
use citations::Citations;
pub use lines::{fence_mark, is_page_break};
pub use masks::{DISPLAYED, EQUATION, FORMULA, unmasked};
pub use plain_citations::{keep_bare_citations, renumbered, with_plain_citations};
pub use tables::names_source;

#[derive(Default)]
pub struct Meant {
    /// Holds masks, which are taken off once it is parsed.
    pub text: String,
    /// By line of `text`, from 1. CommonMark numbers its items in digits alone.
    pub lettered: HashMap<usize, Numerals>,
    /// Rows with more cells than their header, which was widened for them.
    pub wide_rows: Vec<String>,
    /// Cited, but never with a caret.
    pub loosely_cited: BTreeSet<u32>,
    /// Marks such as `【7】` that name no source, and so were left as typed.
    pub unknown_marks: Vec<String>,
}

pub fn as_meant(markdown: &str, is_source: &dyn Fn(u32) -> bool) -> Meant {
    let text = masks::without_masks(printable(markdown));
    let text = newlines::real(text.replace("\r\n", "\n").replace('\r', "\n"));
    let lines: Vec<&str> = unwrapped(&text).split('\n').collect();
    let mut citations = Citations::new(&text, is_source);
    let mut meant = lines::rewrite(&lines, &mut citations);
    if citations.turn_to_bare_numbers() {
        meant = lines::rewrite(&lines, &mut citations);
    }
    (meant.loosely_cited, meant.unknown_marks) = citations.finish();
    meant
}

/// The text without the two mistakes that only its whole shows: line breaks that were escaped, and
/// a fence around it all. Text that is added to it would hide both.
pub fn unpacked(markdown: &str) -> String {
    unwrapped(&newlines::real(markdown.to_owned())).to_owned()
}

/// The inside of a fence tagged `markdown` that holds the whole text.
fn unwrapped(markdown: &str) -> &str {
    let inside = || {
        let (opening, rest) = markdown.trim().split_once('\n')?;
        let fence = opening
            .trim_end()
            .strip_suffix("markdown")
            .filter(|fence| fence.starts_with("```"))?;
        rest.strip_suffix(fence)
    };
    inside().unwrap_or(markdown)
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}
