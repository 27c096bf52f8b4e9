//! Writes Markdown text. Breaks, spaces and opening marks wait for the next word, so that empty
//! elements leave nothing behind.

mod digits;
mod escape;

/// Deeper lists and quotations are not indented further, or the output could grow without bound.
const MAX_INDENT: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

struct Mark {
    open: &'static str,
    close: String,
    written: bool,
}

struct Indent {
    /// What the first line starts with, until it is written.
    first: Option<String>,
    rest: String,
}

#[derive(Default)]
pub struct Writer {
    out: String,
    gap: Gap,
    marks: Vec<Mark>,
    indents: Vec<Indent>,
    /// In a heading or a table's cell, where every break is a space.
    one_line: bool,
    /// With no escapes and no marks, but for the one that strikes text out.
    plain: bool,
    /// What to write if the text ends with a digit and goes on with one.
    between_digits: Option<&'static str>,
    /// Raised or lowered text has just ended, and a digit must not join it.
    after_script: bool,
}

impl Writer {
    pub fn one_line() -> Self {
        Self {
            one_line: true,
            ..Self::default()
        }
    }

    pub fn plain() -> Self {
        Self {
            plain: true,
            ..Self::one_line()
        }
    }

    pub fn is_plain(&self) -> bool {
        self.plain
    }

    pub fn is_in_link(&self) -> bool {
        self.marks.iter().any(|mark| mark.open == "[")
    }

    pub fn is_one_line(&self) -> bool {
        self.one_line
    }

    pub fn finish(self) -> String {
        self.out
    }

    pub fn gap(&mut self, gap: Gap) {
        // With only a space, 12 above 345 would read as 12 345.
        if self.one_line && gap >= Gap::Line {
            self.between_digits = Some("; ");
        }
        self.gap = self.gap.max(if self.one_line {
            gap.min(Gap::Space)
        } else {
            gap
        });
    }

    /// Two `<br>`s in a row part paragraphs.
    pub fn line_break(&mut self) {
        self.gap(if self.gap >= Gap::Line {
            Gap::Paragraph
        } else {
            Gap::Line
        });
    }

    pub fn open(&mut self, open: &'static str, close: String) -> bool {
        let new = (!self.plain || open == "~~") && self.marks.iter().all(|mark| mark.open != open);
        if new {
            self.marks.push(Mark {
                open,
                close,
                written: false,
            });
        }
        new
    }

    pub fn close(&mut self) {
        if let Some(mark) = self.marks.pop().filter(|mark| mark.written) {
            self.out.push_str(&mark.close);
        }
    }

    pub fn indent(&mut self, first: String, rest: String) {
        self.indents.push(Indent {
            first: Some(first),
            rest,
        });
    }

    pub fn dedent(&mut self) {
        self.indents.pop();
    }

    pub fn text(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.gap(Gap::Space);
            }
            if !word.trim_matches(is_invisible).is_empty() {
                let starts_line = self.begin(word) && !self.one_line;
                self.escape(word, starts_line);
            }
        }
    }

    /// Markdown that is ready, within a line.
    pub fn raw(&mut self, markdown: &str) {
        self.begin(markdown);
        self.out.push_str(markdown);
    }

    /// Text that escapes would spoil, such as a formula.
    pub fn verbatim(&mut self, text: &str) {
        if !text.is_empty() {
            let starts_line = self.begin(text) && !self.one_line;
            self.out
                .extend((starts_line && text.starts_with('|')).then_some('\\'));
            self.out.push_str(text);
        }
    }

    /// Markdown that is ready, as a block of its own.
    pub fn block(&mut self, markdown: &str) {
        self.gap(Gap::Paragraph);
        self.flush();
        for (index, line) in markdown.split('\n').enumerate() {
            if index > 0 {
                self.out.push('\n');
                self.margin();
            }
            self.out.push_str(line);
        }
        self.gap(Gap::Paragraph);
    }

    /// Returns whether what comes next is first in its line.
    fn begin(&mut self, next: &str) -> bool {
        if std::mem::take(&mut self.after_script) && next.starts_with(char::is_numeric) {
            self.gap(Gap::Space);
        }
        if let Some(between) = self.between_digits.take()
            && self.gap < Gap::Line
            && next.starts_with(char::is_numeric)
            && self.ends_with_digit()
        {
            self.out.push_str(between);
            self.gap = Gap::None;
        }
        let mut starts_line = self.flush();
        for mark in self
            .marks
            .iter_mut()
            .filter(|mark| !mark.written && !mark.close.is_empty())
        {
            if mark.open == "[" && self.out.ends_with('!') {
                self.out.insert(self.out.len() - 1, '\\');
            }
            self.out.push_str(mark.open);
            mark.written = true;
            starts_line = false;
        }
        starts_line
    }

    fn flush(&mut self) -> bool {
        let gap = std::mem::take(&mut self.gap);
        if !self.out.is_empty() {
            if gap < Gap::Line {
                self.out.extend((gap == Gap::Space).then_some(' '));
                return false;
            }
            self.end_line(gap);
        }
        self.margin();
        true
    }

    fn end_line(&mut self, gap: Gap) {
        for mark in self.marks.iter_mut().rev().filter(|mark| mark.written) {
            self.out.push_str(&mark.close);
            mark.written = false;
            // A link around a whole card is given once, on its first line.
            if mark.open == "[" {
                mark.close.clear();
            }
        }
        self.out.push('\n');
        let starts_item = self
            .indents
            .iter()
            .find(|indent| indent.first.is_some())
            .is_some_and(|indent| indent.rest.starts_with(' '));
        let in_list = self.out[..self.out.len() - 1]
            .rsplit('\n')
            .next()
            .is_some_and(|line| {
                let line = line.trim_start_matches("> ");
                line.starts_with("  ")
                    || line.starts_with("- ")
                    || line
                        .trim_start_matches(|c: char| c.is_ascii_digit())
                        .starts_with(". ")
            });
        if gap == Gap::Paragraph && !(starts_item && in_list) {
            let begun = self
                .indents
                .iter()
                .take_while(|indent| indent.first.is_none());
            let margin: String = begun
                .take(MAX_INDENT)
                .map(|indent| indent.rest.as_str())
                .collect();
            self.out.push_str(margin.trim_end());
            self.out.push('\n');
        }
    }

    fn margin(&mut self) {
        for indent in self.indents.iter_mut().take(MAX_INDENT) {
            self.out
                .push_str(indent.first.take().as_deref().unwrap_or(&indent.rest));
        }
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
