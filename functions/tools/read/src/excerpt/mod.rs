//! The part of a page that one call returns: a stretch of it, or the passages that match a focus.

mod context;
mod passages;
#[cfg(test)]
mod tatqa;
#[cfg(test)]
mod tests;
mod words;

use moratus_core::text::{first_chars, is_row, whole_lines, whole_words};

use context::Scanner;
use passages::{Index, ROOM_BYTES};

const STRETCH_CHARS: usize = 30_000;
/// The most of a table's header, or of a row's start, that is repeated.
const MAX_REPEATED_BYTES: usize = 10_000;

#[derive(Default)]
pub struct Excerpt {
    pub text: String,
    /// How many characters at the start of `text` come from before the offset.
    pub repeated_chars: usize,
    pub next_offset: Option<usize>,
}

pub fn of(whole: &str, focus: Option<&str>, offset: usize) -> Excerpt {
    let focus = focus.filter(|_| whole.len() > ROOM_BYTES);
    match focus.and_then(|focus| Index::of(whole).best(focus)) {
        Some(text) => Excerpt {
            text,
            ..Excerpt::default()
        },
        None => stretch(whole, offset),
    }
}

fn stretch(whole: &str, offset: usize) -> Excerpt {
    let start = first_chars(whole, offset).len();
    if start == whole.len() {
        return Excerpt::default();
    }
    let context = Scanner::new(whole).context_at(start);
    // The page's mark is only there to say which page the notes are about.
    let page = if context.page_notes.is_empty() {
        ""
    } else {
        context.page
    };
    let mut text = String::new();
    for lines in [context.notes, page, context.page_notes] {
        if !lines.is_empty() {
            text.extend([lines, "\n\n"]);
        }
    }
    if !context.table_header.is_empty() {
        text.extend([context.table_header, "\n"]);
    }
    let from = clean_start(whole, start);
    let rest = &whole[from..];
    let room = first_chars(rest, STRETCH_CHARS - text.chars().count()).len();
    let end = match from + whole_lines(rest, room).len() {
        end if end > start => end,
        _ => from + whole_words(rest, room).len(),
    };
    let repeated_chars = text.chars().count() + whole[from..start].chars().count();
    Excerpt {
        text: text + &whole[from..end],
        repeated_chars,
        next_offset: (end < whole.len()).then(|| offset + whole[start..end].chars().count()),
    }
}

/// Goes back from a caller's own offset to the start of the row or number that it falls in.
fn clean_start(whole: &str, start: usize) -> usize {
    let line = whole[..start].rfind('\n').map_or(0, |end| end + 1);
    if is_row(&whole[line..]) && start - line <= MAX_REPEATED_BYTES {
        return line;
    }
    let is_near_a_digit = whole[..start]
        .chars()
        .rev()
        .take(3)
        .chain(whole[start..].chars().take(1))
        .any(char::is_numeric);
    if is_near_a_digit {
        whole_words(whole, start).len()
    } else {
        start
    }
}
