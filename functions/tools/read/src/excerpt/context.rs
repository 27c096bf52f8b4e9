//! What the reader of a part needs from the text before it.

use std::ops::Range;

use moratus_core::text::{is_row, whole_words};
use moratus_extract::pdf::PAGE_MARK;

use super::MAX_REPEATED_BYTES;

const MAX_HEADING_BYTES: usize = 300;
const MAX_NOTES_BYTES: usize = 2000;

/// Each is empty where there is none.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// The notes that begin the text.
    pub notes: &'a str,
    pub page: &'a str,
    pub page_notes: &'a str,
    pub heading: &'a str,
    pub table_header: &'a str,
}

/// Goes through a text's lines once, from its top.
#[derive(Default)]
pub struct Scanner<'a> {
    whole: &'a str,
    /// The first line that has not been taken in, with its line break.
    line: Range<usize>,
    context: Context<'a>,
    /// Where the notes start, as long as nothing else has followed the top or a page's mark.
    notes_from: Option<usize>,
    table_from: usize,
    rows: usize,
    is_in_header: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(whole: &'a str) -> Self {
        let mut scanner = Scanner {
            whole,
            notes_from: Some(0),
            ..Scanner::default()
        };
        scanner.next_line();
        scanner
    }

    /// For a part that starts at this byte, which is not before that of the last call.
    pub fn context_at(&mut self, start: usize) -> Context<'a> {
        while self.line.end <= start && !self.line.is_empty() {
            self.take_in(self.whole[self.line.clone()].trim_end());
            self.next_line();
        }
        let (mut context, rest) = (self.context, &self.whole[self.line.start..]);
        let opening = rest[..rest.floor_char_boundary(100)].trim_start();
        if !is_row(&rest[..rest.floor_char_boundary(100)]) {
            context.table_header = "";
        }
        if opening.starts_with(PAGE_MARK) {
            (context.page, context.page_notes) = ("", "");
        }
        if is_heading(opening) {
            context.heading = "";
        }
        context
    }

    fn next_line(&mut self) {
        let line = self.whole[self.line.end..].split_inclusive('\n').next();
        self.line = self.line.end..self.line.end + line.map_or(0, str::len);
    }

    fn take_in(&mut self, line: &'a str) {
        let end = self.line.start + line.len();
        self.take_in_row(line, end);
        if line.starts_with(PAGE_MARK) && line.len() <= MAX_HEADING_BYTES {
            (self.context.page, self.context.page_notes) = (line, "");
            self.notes_from = Some(end);
        } else if let Some(from) = self
            .notes_from
            .filter(|from| is_note(line) && end - from <= MAX_NOTES_BYTES)
        {
            let notes = self.whole[from..end].trim_start();
            match self.context.page {
                "" => self.context.notes = notes,
                _ => self.context.page_notes = notes,
            }
        } else if !line.is_empty() {
            self.notes_from = None;
        }
        if is_heading(line) {
            self.context.heading = whole_words(line, MAX_HEADING_BYTES);
        }
    }

    fn take_in_row(&mut self, line: &str, end: usize) {
        if !is_row(line) {
            (self.rows, self.context.table_header) = (0, "");
            return;
        }
        self.rows += 1;
        self.is_in_header = match self.rows {
            1 => {
                self.table_from = self.line.start;
                true
            }
            2 => line.contains('-') && line.chars().all(|c| "|-: >".contains(c)),
            _ => self.is_in_header && is_bold(line),
        };
        if self.is_in_header && end - self.table_from <= MAX_REPEATED_BYTES {
            self.context.table_header = &self.whole[self.table_from..end];
        } else if self.rows == 2 {
            // Lines that only look like rows have no header.
            self.context.table_header = "";
        }
    }
}

/// A sentence in square brackets, which a line of JSON is not.
fn is_note(line: &str) -> bool {
    let words = line
        .strip_prefix('[')
        .and_then(|line| line.strip_suffix(']'));
    words.is_some_and(|words| {
        words.starts_with(char::is_alphanumeric)
            && words.contains(' ')
            && words.contains(char::is_alphabetic)
    })
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn is_bold(row: &str) -> bool {
    let row = row.trim_start_matches([' ', '>']).replace("\\|", "");
    let mut cells = row.split('|').map(str::trim);
    cells.all(|cell| cell.is_empty() || cell.starts_with("**") && cell.ends_with("**"))
}
