//! The formatted text of one cell.

use std::rc::Rc;

use moratus_markdown::model::{Format, Inline};

/// Enough for a bullet and a citation.
const MAX_AROUND_LINK: usize = 8;

/// No run is empty.
#[derive(Default, Clone)]
pub struct Text {
    pub runs: Vec<(String, Format)>,
}

impl Text {
    pub fn plain(words: &str) -> Self {
        let mut text = Self::default();
        text.push(words, &Format::default());
        text
    }

    pub fn of(content: &[Inline]) -> Self {
        let mut text = Self::default();
        text.extend(content);
        text.with_one_link()
    }

    pub fn extend(&mut self, content: &[Inline]) {
        for inline in content {
            match inline {
                Inline::Text(words, format) => self.push(words, format),
                Inline::Equation(equation) => self.push_plain(&equation.text),
                Inline::Break => self.push_plain("\n"),
                Inline::Notes(notes) => {
                    if self
                        .runs
                        .last()
                        .is_some_and(|(words, _)| !words.ends_with([' ', '\n']))
                    {
                        self.push_plain(" ");
                    }
                    self.push_plain(&marks(notes));
                }
            }
        }
    }

    pub fn push(&mut self, words: &str, format: &Format) {
        match self.runs.last_mut() {
            _ if words.is_empty() => {}
            Some((last, same)) if same == format => last.push_str(words),
            _ => self.runs.push((words.to_owned(), format.clone())),
        }
    }

    pub fn push_plain(&mut self, words: &str) {
        self.push(words, &Format::default());
    }

    pub fn words(&self) -> String {
        self.runs.iter().map(|(words, _)| words.as_str()).collect()
    }

    /// What every run has in common.
    pub fn format(&self) -> Format {
        let all = |has: fn(&Format) -> bool| {
            !self.runs.is_empty() && self.runs.iter().all(|(_, format)| has(format))
        };
        Format {
            bold: all(|format| format.bold),
            italic: all(|format| format.italic),
            struck: all(|format| format.struck),
            code: all(|format| format.code),
            link: self.link().filter(|_| all(|format| format.link.is_some())),
        }
    }

    pub fn link(&self) -> Option<Rc<str>> {
        self.runs.iter().find_map(|(_, format)| format.link.clone())
    }

    /// A link takes its whole cell, so it stays one only where it is nearly all of the text.
    pub fn with_one_link(self) -> Self {
        let Some(link) = self.link() else { return self };
        let is_sole = self
            .runs
            .iter()
            .all(|(_, format)| format.link.as_ref().is_none_or(|other| *other == link));
        let others = self.runs.iter().filter(|(_, format)| format.link.is_none());
        let around: usize = others.map(|(words, _)| words.chars().count()).sum();
        if is_sole && around <= MAX_AROUND_LINK {
            self
        } else {
            self.spell_links()
        }
    }

    /// Turns each link into its words and then its address.
    pub fn spell_links(self) -> Self {
        let mut text = Self::default();
        let mut runs = self.runs.into_iter().peekable();
        while let Some((words, mut format)) = runs.next() {
            let link = format.link.take();
            text.push(&words, &format);
            let ends = |link: &Rc<str>| {
                runs.peek()
                    .is_none_or(|(_, next)| next.link.as_ref() != Some(link))
            };
            if let Some(link) = link.filter(ends) {
                let address = link.trim_start_matches("mailto:");
                if address.trim_end_matches('/') != words.trim_end_matches('/') {
                    text.push_plain(&format!(" ({address})"));
                }
            }
        }
        text
    }

    /// At least one piece, each of at most `units` UTF-16 units and `lines` lines. A cut comes
    /// after a space where one is near.
    pub fn split(self, units: usize, lines: usize) -> Vec<Self> {
        let bytes: usize = self.runs.iter().map(|(words, _)| words.len()).sum();
        if bytes <= units && !self.runs.iter().any(|(words, _)| words.contains('\n')) {
            return vec![self];
        }
        let (mut pieces, mut piece) = (Vec::new(), Self::default());
        let (mut length, mut breaks, mut after_space) = (0, 0, false);
        for (words, format) in &self.runs {
            let mut start = 0;
            for (at, c) in words.char_indices() {
                let is_full = length + c.len_utf16() > units || breaks >= lines;
                if is_full || (after_space && length + 40 > units) {
                    piece.push(&words[start..at], format);
                    pieces.push(std::mem::take(&mut piece));
                    (start, length, breaks) = (at, 0, 0);
                }
                length += c.len_utf16();
                breaks += usize::from(c == '\n');
                after_space = c.is_whitespace();
            }
            piece.push(&words[start..], format);
        }
        pieces.push(piece);
        pieces
    }
}

/// `[1, 3]`, as the sheet of sources numbers them.
pub fn marks(notes: &[usize]) -> String {
    let numbers: Vec<String> = notes.iter().map(|index| (index + 1).to_string()).collect();
    format!("[{}]", numbers.join(", "))
}
