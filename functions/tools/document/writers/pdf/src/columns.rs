//! The widths of a table's columns, and the size of type at which its words stay whole.

use moratus_markdown::model::{Alignment, Inline, Table};
use moratus_writer_common::columns::{table_width, widen};

use crate::glyphs::advance;
use crate::line::mark_width;

/// In ems, as are all extents: on each side of a cell.
pub const PADDING: f64 = 0.5;
/// Keeps rounding from breaking a word that just fits.
const SLACK: f64 = 0.05;
/// A longer word, such as an address, may break.
const LONGEST_WORD: f64 = 12.0;
/// A longer cell wraps in any case, and must not starve the other columns.
const LONGEST_LINE: f64 = 40.0;
/// A column is never narrower than a wide letter and its padding.
const NARROWEST: f64 = 2.1;
/// Sets text off from the numbers that end just before it.
const AFTER_NUMBERS: f64 = 1.2;
/// In points. Words break before the type gets smaller than this.
const SMALLEST_TYPE: f64 = 6.0;

pub struct Columns {
    /// In points, with the padding.
    pub widths: Vec<f64>,
    /// In ems: what each column adds to its left padding, out of room that it does not need.
    pub indents: Vec<f64>,
    pub size: f64,
}

impl Columns {
    /// The width that is left for a column's text.
    pub fn room(&self, column: usize) -> f64 {
        self.widths[column] - (2.0 * PADDING + self.indents[column]) * self.size
    }
}

#[derive(Clone, Copy, Default)]
pub struct Extent {
    word: f64,
    line: f64,
    /// Of all its text, end to end.
    pub length: f64,
}

/// Each column first gets its longest word, then the rest goes where text wraps.
pub fn fit(table: &Table, available: f64, usual_size: f64) -> Columns {
    let count = table.alignments.len();
    let (mut least, mut most) = (vec![NARROWEST; count], vec![NARROWEST; count]);
    let header = table.header.iter().map(|row| (row, true));
    for (row, is_bold) in header.chain(table.rows.iter().map(|row| (row, false))) {
        for ((least, most), cell) in least.iter_mut().zip(&mut most).zip(row) {
            let extent = Extent::of(cell, is_bold);
            *least = least.max(extent.word.min(LONGEST_WORD) + 2.0 * PADDING + SLACK);
            *most = most.max(extent.line.min(LONGEST_LINE) + 2.0 * PADDING + SLACK);
        }
    }
    let narrowest = vec![NARROWEST; count];
    let size = (available / total(&least))
        .max(SMALLEST_TYPE)
        .min(usual_size)
        .min(available / total(&narrowest));
    let room = available / size;
    let ems: Vec<f64> = if total(&most) <= room {
        most.iter()
            .map(|width| width * table_width(total(&most), room, count) / total(&most))
            .collect()
    } else if total(&least) <= room {
        widen(least, &most, room)
    } else {
        widen(narrowest, &least, room)
    };
    let indent = |column: usize| match table.alignments[..=column] {
        [.., Alignment::Right, Alignment::Left] => {
            (ems[column] - most[column]).clamp(0.0, AFTER_NUMBERS)
        }
        _ => 0.0,
    };
    Columns {
        indents: (0..count).map(indent).collect(),
        widths: ems.iter().map(|width| width * size).collect(),
        size,
    }
}

fn total(widths: &[f64]) -> f64 {
    widths.iter().sum()
}

impl Extent {
    pub fn of(cell: &[Inline], is_bold: bool) -> Extent {
        let mut extent = Extent::default();
        let (mut word, mut line) = (0.0, 0.0);
        let mut include = |c: char, width: f64| {
            word = if matches!(c, ' ' | '\n') {
                0.0
            } else {
                word + width
            };
            line = if c == '\n' { 0.0 } else { line + width };
            extent.word = extent.word.max(word);
            extent.line = extent.line.max(line);
            extent.length += width;
        };
        for inline in cell {
            match inline {
                Inline::Text(text, format) => text
                    .chars()
                    .for_each(|c| include(c, advance(c, format, is_bold))),
                Inline::Equation(equation) => equation
                    .text
                    .chars()
                    .for_each(|c| include(c.max('_'), 0.65)),
                Inline::Break => include('\n', 0.0),
                Inline::Notes(notes) => notes
                    .iter()
                    .for_each(|index| include(',', mark_width(*index))),
            }
        }
        extent
    }
}
