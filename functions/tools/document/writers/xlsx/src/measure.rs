//! How much room text takes on a sheet, in pixels.

use moratus_writer_common::fonts::{self, LINE_HEIGHT};

use crate::style::Style;
use crate::text::Text;

/// One step of a cell's indent.
pub const INDENT: f64 = 10.0;
const PIXELS_PER_POINT: f64 = 4.0 / 3.0;
/// A screen's hinted text is wider than the font's design, and a number that is short of room
/// shows as `###`.
const SLACK: f64 = 1.08;
const CODE_EMS: f64 = 0.6;
const CELL_MARGINS: f64 = 8.0;

fn run_width(words: &str, style: &Style, bold: bool, code: bool) -> f64 {
    let points = match code {
        true => words.chars().count() as f64 * CODE_EMS * style.size,
        false => fonts::width(words, style.size, bold || style.bold, false),
    };
    points * PIXELS_PER_POINT * SLACK
}

/// Each word's width with its space, and whether a line ends after it.
fn words<'a>(text: &'a Text, style: &'a Style) -> impl Iterator<Item = (f64, bool)> + 'a {
    text.runs.iter().flat_map(move |(run, format)| {
        run.split_inclusive([' ', '\n']).map(move |word| {
            let width = run_width(word.trim_end_matches('\n'), style, format.bold, format.code);
            (width, word.ends_with('\n'))
        })
    })
}

fn margins(style: &Style) -> f64 {
    CELL_MARGINS + INDENT * f64::from(style.indent)
}

/// The column that shows the text without wrapping it.
pub fn width(text: &Text, style: &Style) -> f64 {
    let (mut widest, mut line) = (0.0_f64, 0.0);
    for (word, ends_line) in words(text, style) {
        widest = widest.max(line + word);
        line = if ends_line { 0.0 } else { line + word };
    }
    widest + margins(style)
}

/// The row that shows the text in a column of this width.
pub fn height(text: &Text, style: &Style, column: f64) -> f64 {
    let room = (column - margins(style)).max(INDENT) + 0.5;
    let (mut lines, mut line) = (1.0, 0.0);
    for (word, ends_line) in words(text, style) {
        if line > 0.0 && line + word > room {
            (lines, line) = (lines + 1.0, 0.0);
        }
        line += word;
        lines += (line / room).floor() + f64::from(u8::from(ends_line));
        line = if ends_line { 0.0 } else { line % room };
    }
    lines * (style.size * LINE_HEIGHT * PIXELS_PER_POINT + 2.0).ceil()
}
