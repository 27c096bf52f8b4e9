//! Formatted text, and where its lines break.

use std::cell::RefCell;
use std::ops::Range;

use moratus_markdown::model::{Format, Inline};
use moratus_markdown::text::is_right_to_left;
use moratus_writer_common::fonts::LINE_HEIGHT;
use moratus_writer_common::typeface::Typeface;

/// Links and invisible characters take no room, so size alone does not bound what is repeated.
const MAX_REPEATED_BYTES: usize = 8192;
/// Consolas is narrower, but the fonts that stand in for it are not.
const CODE_WIDTH: f64 = 0.61;
const RAISED_SCALE: f64 = 0.7;
/// Programs differ a little in how they round widths.
const SLACK: f64 = 1.015;
/// The fonts that show other scripts and emoji have taller lines than Calibri.
const FOREIGN_LINE_HEIGHT: f64 = 1.45;

#[derive(Clone, Copy, PartialEq)]
pub struct Font {
    pub typeface: Typeface,
    /// Of its lines, as a multiple of single spacing.
    pub spacing: f64,
    pub is_bold: bool,
    pub is_in_capitals: bool,
}

impl Default for Font {
    fn default() -> Self {
        Font {
            typeface: Typeface::Calibri,
            spacing: 1.0,
            is_bold: false,
            is_in_capitals: false,
        }
    }
}

impl Font {
    pub fn bold(self, is_bold: bool) -> Font {
        Font { is_bold, ..self }
    }
}

#[derive(Clone, Default)]
pub struct Text {
    /// A line feed is a break.
    string: String,
    runs: Vec<Run>,
    is_foreign: bool,
    /// Where its lines last started, and in what room and font. A layout asks the same many times.
    wrapped: RefCell<Option<(f64, Font, Vec<usize>)>>,
}

#[derive(Clone)]
pub struct Run {
    span: Range<usize>,
    pub format: Format,
    pub raised: bool,
}

/// A text as it wraps at one size and width. It has at least one line.
pub struct Lines<'a> {
    text: &'a Text,
    starts: Vec<usize>,
    pub line_height: f64,
}

impl Text {
    pub fn new(content: &[Inline]) -> Self {
        let mut text = Self::default();
        text.extend(content);
        text
    }

    pub fn plain(words: &str) -> Self {
        let mut text = Self::default();
        text.push(words, &Format::default());
        text
    }

    pub fn extend(&mut self, content: &[Inline]) {
        for inline in content {
            match inline {
                Inline::Text(words, format) => self.push(words, format),
                Inline::Equation(equation) => self.push(&equation.text, &Format::default()),
                Inline::Break => self.push("\n", &Format::default()),
                Inline::Notes(notes) => {
                    let numbers: Vec<_> = notes.iter().map(|at| (at + 1).to_string()).collect();
                    self.push_run(&numbers.join(","), &Format::default(), true);
                }
            }
        }
    }

    pub fn push(&mut self, words: &str, format: &Format) {
        // The width of a tab could not be measured.
        self.push_run(
            &words.replace('\t', "    ").replace('\r', ""),
            format,
            false,
        );
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn is_right_to_left(&self) -> bool {
        is_right_to_left([self.as_str()].into_iter()) == Some(true)
    }

    /// The length of the bold words that open it, with any citation on them.
    pub fn bold_opening(&self) -> usize {
        let opening = self.runs.iter().take_while(|it| {
            it.format.bold || it.span.is_empty() || (it.raised && it.span.start > 0)
        });
        opening.last().map_or(0, |it| it.span.end)
    }

    /// Only a part of it.
    pub fn part(&self, span: Range<usize>) -> Text {
        let mut part = Text::default();
        self.runs(span)
            .for_each(|(words, run)| part.push_run(words, &run.format, run.raised));
        part
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.string.len()
    }

    pub fn runs(&self, within: Range<usize>) -> impl Iterator<Item = (&str, &Run)> {
        let Range { start, end } = within;
        let first = self.runs.partition_point(|run| run.span.end <= start);
        let runs = self.runs[first..]
            .iter()
            .take_while(move |run| run.span.start < end);
        runs.map(move |run| {
            (
                &self.string[run.span.start.max(start)..run.span.end.min(end)],
                run,
            )
        })
    }

    pub fn lines(&self, size: f64, room: f64, font: Font) -> Lines<'_> {
        let (mut wrapped, ems) = (self.wrapped.borrow_mut(), room / size);
        wrapped.take_if(|it| (it.0, it.1) != (ems, font));
        let (.., starts) = wrapped.get_or_insert_with(|| (ems, font, self.line_starts(ems, font)));
        let leading = if self.is_foreign {
            FOREIGN_LINE_HEIGHT
        } else {
            LINE_HEIGHT
        };
        Lines {
            text: self,
            starts: starts.clone(),
            line_height: size * leading * font.spacing,
        }
    }

    /// Breaks at spaces, and inside a word only if it is wider than a line. `room` is in ems.
    fn line_starts(&self, room: f64, font: Font) -> Vec<usize> {
        let (mut starts, mut line, mut word, mut word_start) = (vec![0], 0.0, 0.0, 0);
        self.advances(font).for_each(|(at, c, advance)| {
            if c == '\n' {
                starts.push(at + 1);
                (line, word, word_start) = (0.0, 0.0, at + 1);
            } else if c == ' ' {
                (line, word, word_start) = (line + advance, 0.0, at + 1);
            } else {
                if line + advance > room && starts.last() < Some(&word_start) {
                    starts.push(word_start);
                    line = word;
                }
                if line + advance > room && starts.last() < Some(&at) {
                    starts.push(at);
                    (line, word, word_start) = (0.0, 0.0, at);
                }
                (line, word) = (line + advance, word + advance);
            }
        });
        starts
    }

    /// The widths of the longest word and of the longest unwrapped line, in ems.
    pub fn extent(&self, font: Font) -> (f64, f64) {
        let (mut word, mut line, mut longest) = (0.0, 0.0, (0.0, 0.0));
        self.advances(font).for_each(|(_, c, advance)| {
            word = if matches!(c, ' ' | '\n') {
                0.0
            } else {
                word + advance
            };
            line = if c == '\n' { 0.0 } else { line + advance };
            longest = (f64::max(longest.0, word), f64::max(longest.1, line));
        });
        longest
    }

    fn push_run(&mut self, words: &str, format: &Format, raised: bool) {
        let start = self.string.len();
        self.string.push_str(words);
        self.wrapped.take();
        self.is_foreign |= words.contains(|c| matches!(c, '\u{530}'..'\u{1E00}' | '\u{2300}'..));
        let (span, format) = (start..self.string.len(), format.clone());
        self.runs.push(Run {
            span,
            format,
            raised,
        });
    }

    /// Each character with its offset and its width in ems.
    fn advances(&self, font: Font) -> impl Iterator<Item = (usize, char, f64)> {
        self.runs.iter().flat_map(move |run| {
            let size = SLACK * if run.raised { RAISED_SCALE } else { 1.0 };
            let Format { italic, code, .. } = run.format;
            let bold = font.is_bold || run.format.bold;
            self.string[run.span.clone()]
                .char_indices()
                .map(move |(at, c)| {
                    let advance = match c {
                        '\u{1F000}'..'\u{20000}' => 1.4,
                        ..'\u{1100}' if code => CODE_WIDTH,
                        _ if font.is_in_capitals => {
                            size * font.typeface.advance(
                                c.to_uppercase().next().unwrap_or(c),
                                bold,
                                italic,
                            )
                        }
                        _ => size * font.typeface.advance(c, bold, italic),
                    };
                    (run.span.start + at, c, advance)
                })
        })
    }
}

/// Whether these may be copied onto slide after slide.
pub fn is_repeatable(texts: &[Text]) -> bool {
    let runs = texts.iter().flat_map(|text| &text.runs);
    // A run's markup is about as long as a short address.
    let bytes = runs.map(|run| run.span.len() + run.format.link.as_deref().map_or(64, str::len));
    bytes.sum::<usize>() <= MAX_REPEATED_BYTES
}

impl Lines<'_> {
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn height(&self) -> f64 {
        self.count() as f64 * self.line_height
    }

    /// The text of these lines, without the break that ends them. Lines past the last are empty.
    pub fn span(&self, lines: Range<usize>) -> Range<usize> {
        let string = &self.text.string;
        let start = self
            .starts
            .get(lines.start)
            .copied()
            .unwrap_or(string.len());
        match self.starts.get(lines.end) {
            Some(&end) => start..end - usize::from(string[start..end].ends_with('\n')),
            None => start..string.len(),
        }
    }
}
