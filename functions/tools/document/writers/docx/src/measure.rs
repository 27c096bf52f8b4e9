//! Where lines wrap.

use moratus_markdown::model::Inline;
use moratus_writer_common::typeface::Typeface;

use crate::style::{INLINE_CODE_WIDTH, Look};

// These are in multiples of the font's size.
/// DejaVu Sans Mono, which is wider than the Consolas that it stands in for.
const CODE_WIDTH: f64 = 0.602;
const CODE_HEIGHT: f64 = 1.171;
/// A line grows to hold the font that is borrowed for a symbol or another script.
const SYMBOL_HEIGHT: f64 = 1.33;
const SCRIPT_HEIGHT: f64 = 1.5;
/// Of each character of an equation on one line.
const EQUATION_WIDTH: f64 = 0.45;
/// A raised digit and a comma.
const MARK_WIDTHS: (f64, f64) = (0.33, 0.17);
/// Counted as a whole step between Word's default stops, which is the most that it can take.
const TAB_WIDTH: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
    pub italic: bool,
    pub code: bool,
    pub typeface: Typeface,
    pub is_in_capitals: bool,
}

impl Font {
    pub fn of(look: &Look) -> Font {
        Font {
            size: look.size as f64,
            bold: look.bold,
            italic: look.italic,
            code: false,
            typeface: look.typeface,
            is_in_capitals: look.is_in_capitals,
        }
    }
}

/// At single spacing.
pub struct Line {
    pub height: f64,
    /// The highest note that it cites, counted from one.
    pub notes: usize,
}

#[derive(Default)]
pub struct Extent {
    pub word: f64,
    pub line: f64,
}

/// Text that a line does not break inside, unless it is longer than one.
#[derive(Default)]
struct Word {
    width: f64,
    /// Of the spaces after it, which may hang past the margin.
    space: f64,
    height: f64,
    notes: usize,
    ends_line: bool,
}

pub fn symbol_height(font: Font) -> f64 {
    SYMBOL_HEIGHT * font.size
}

/// There is always at least one line. `lead` is room that is taken on the first.
pub fn wrap(content: &[Inline], font: Font, room: f64, lead: f64) -> Vec<Line> {
    let room = room.max(font.size);
    let height = font.size
        * if font.code {
            CODE_HEIGHT
        } else {
            font.typeface.line_height()
        };
    let empty = || Line { height, notes: 0 };
    let (mut lines, mut line, mut used) = (Vec::new(), empty(), lead);
    words(content, font, |word| {
        if used > 0.0 && used + word.width > room {
            lines.push(std::mem::replace(&mut line, empty()));
            used = 0.0;
        }
        used += word.width;
        line.height = line.height.max(word.height);
        while used > room {
            lines.push(Line { notes: 0, ..line });
            // A line is cut between letters, so it is not quite full.
            used -= room - font.size * 0.4;
        }
        used += word.space;
        line.notes = line.notes.max(word.notes);
        if word.ends_line {
            lines.push(std::mem::replace(&mut line, empty()));
            used = 0.0;
        }
    });
    lines.push(line);
    lines
}

/// The longest word, and the longest line if nothing wraps.
pub fn extent(content: &[Inline], font: Font) -> Extent {
    let (mut extent, mut used) = (Extent::default(), 0.0);
    words(content, font, |word| {
        extent.word = extent.word.max(word.width);
        extent.line = extent.line.max(used + word.width);
        used = if word.ends_line {
            0.0
        } else {
            used + word.width + word.space
        };
    });
    extent
}

fn words(content: &[Inline], font: Font, mut take: impl FnMut(Word)) {
    let (mut word, mut previous) = (Word::default(), '\n');
    for inline in content {
        match inline {
            Inline::Text(text, format) => {
                let narrowed = if format.code {
                    INLINE_CODE_WIDTH as f64 / 100.0
                } else {
                    1.0
                };
                let font = Font {
                    bold: font.bold || format.bold,
                    italic: font.italic || format.italic,
                    code: font.code || format.code,
                    ..font
                };
                for c in text.chars() {
                    let (advance, height) = measure(c, font);
                    if c == ' ' {
                        word.space += advance * narrowed;
                    } else {
                        if may_break(previous, c) {
                            take(std::mem::take(&mut word));
                        }
                        word.width += advance * narrowed;
                        word.height = word.height.max(height);
                    }
                    previous = c;
                }
            }
            Inline::Equation(equation) => {
                word.width += equation.text.chars().count() as f64 * EQUATION_WIDTH * font.size;
                word.height = word
                    .height
                    .max(equation.math.height() * SYMBOL_HEIGHT * font.size);
            }
            Inline::Break => take(Word {
                ends_line: true,
                ..std::mem::take(&mut word)
            }),
            Inline::Notes(indexes) => {
                let (digit, comma) = MARK_WIDTHS;
                for number in indexes.iter().map(|index| index + 1) {
                    word.width += (f64::from(number.ilog10() + 1) * digit + comma) * font.size;
                    word.notes = word.notes.max(number);
                }
            }
        }
    }
    take(word);
}

/// Only where both Word and LibreOffice do, so that neither needs more lines.
fn may_break(before: char, after: char) -> bool {
    let is_ideograph = |c| matches!(c, '\u{3040}'..='\u{9FFF}');
    matches!(before, ' ' | '\t') || (before == '-' && after.is_alphabetic()) || is_ideograph(after)
}

/// A character's advance, and the height of its line if that is more than usual.
fn measure(c: char, font: Font) -> (f64, f64) {
    let (advance, height) = match c {
        '\t' => (TAB_WIDTH, 0.0),
        '\u{200B}'..='\u{200F}' | '\u{FE00}'..='\u{FE0F}' => (0.0, 0.0),
        '\u{530}'..='\u{1DFF}' => (0.65, SCRIPT_HEIGHT),
        '\u{2600}'..='\u{2BFF}' | '\u{1F000}'..='\u{1FFFF}' => (1.37, SYMBOL_HEIGHT),
        '\u{2E80}'.. => (1.0, SCRIPT_HEIGHT),
        _ if font.code => (CODE_WIDTH, 0.0),
        '\u{2300}'.. => (1.0, SYMBOL_HEIGHT),
        _ => {
            let shown = match font.is_in_capitals {
                true => c.to_uppercase().next().unwrap_or(c),
                false => c,
            };
            (font.typeface.advance(shown, font.bold, font.italic), 0.0)
        }
    };
    (advance * font.size, height * font.size)
}
