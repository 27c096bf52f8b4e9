//! Rewrites a text's citations as `[^1]`, and leaves the rest of it as it was typed.

use super::citations::Citations;
use super::lines::fence_mark;
use super::masks::{masked, unmasked, with_code_masked, without_masks};
use crate::text::printable;

pub fn with_plain_citations(markdown: &str) -> String {
    renumbered(markdown, &|_| true, &|number| number)
}

/// The same, and each number is changed by `renumber`.
pub fn renumbered(
    markdown: &str,
    is_source: &dyn Fn(u32) -> bool,
    renumber: &dyn Fn(u32) -> u32,
) -> String {
    let mut citations = Citations::new(markdown, is_source);
    citations.renumber = renumber;
    let plain = rewrite(markdown, &mut citations);
    match citations.turn_to_bare_numbers() {
        true => rewrite(markdown, &mut citations),
        false => plain,
    }
}

/// `[1]` is a citation only in a text that cites in no plainer way. If an edit has brought such a
/// way, this gives the earlier citations a caret, so that they stay citations.
pub fn keep_bare_citations(
    before: &str,
    edited: String,
    is_source: &dyn Fn(u32) -> bool,
) -> String {
    let cites_bare = |text: &str| {
        let mut citations = Citations::new(text, is_source);
        rewrite(text, &mut citations);
        citations.turn_to_bare_numbers()
    };
    if !cites_bare(before) || cites_bare(&edited) {
        return edited;
    }
    let mut citations = Citations::new(&edited, is_source);
    citations.reads_bare = true;
    rewrite(&edited, &mut citations)
}

fn rewrite(markdown: &str, citations: &mut Citations) -> String {
    let text = without_masks(printable(markdown));
    let (mut fence, link_text) = (None::<&str>, format!("[{}", masked('[')));
    let lines = text.split('\n').map(|line| {
        let mark = fence_mark(line.trim_start());
        match fence {
            Some(opening) => {
                fence = fence.filter(|_| !mark.is_some_and(|it| it.starts_with(opening)))
            }
            None if mark.is_some() => fence = mark,
            None => {
                let line = citations.rewrite(&with_code_masked(line));
                let line = line.replace(&link_text, "[\\[");
                return unmasked(&line).unwrap_or(line);
            }
        }
        line.to_owned()
    });
    Vec::from_iter(lines).join("\n")
}
