//! Column widths, from the widths of their text.

use moratus_markdown::model::{Alignment, Table};
use moratus_writer_common::columns::{table_width, widen};

use crate::measure::{Font, extent};
use crate::page::Page;
use crate::rows::{SIDE_PADDING, rows};
use crate::style::Style;

/// With a little slack, so that rounding does not wrap a cell.
const PADDING: usize = 2 * SIDE_PADDING + 30;
/// In multiples of the font's size. A longer word, such as an address, may break.
const LONGEST_WORD: f64 = 12.0;
/// A longer cell wraps in any case, and must not starve the other columns.
const LONGEST_LINE: f64 = 40.0;
/// Sets text off from the numbers that end just before it.
const AFTER_NUMBERS: usize = 240;

pub struct Columns {
    pub widths: Vec<usize>,
    /// Out of room that the column does not need.
    pub indents: Vec<usize>,
    /// The smaller one if that is what it takes to keep words whole.
    pub style: Style,
}

/// Each column first gets its longest word, then the rest goes where text wraps.
pub fn fit(table: &Table, page: Page, indent: usize) -> Columns {
    let available = page.text_width().saturating_sub(indent);
    let mut words = vec![0.0_f64; table.alignments.len()];
    let mut lines = words.clone();
    for row in rows(table, false) {
        let font = Font {
            size: 1.0,
            bold: row.is_header,
            ..Font::of(&page.look(Style::TableText))
        };
        for ((word, line), cell) in words.iter_mut().zip(&mut lines).zip(row.cells) {
            let extent = extent(cell, font);
            *word = word.max(extent.word.min(LONGEST_WORD));
            *line = line.max(extent.line.min(LONGEST_LINE));
        }
    }
    let twips = |style: Style, ems: &[f64]| -> Vec<usize> {
        let size = page.look(style).size as f64;
        ems.iter()
            .map(|ems| (ems * size) as usize + PADDING)
            .collect()
    };
    let is_crowded = total(&twips(Style::TableText, &words)) > available;
    let style = if is_crowded {
        Style::TableTextSmall
    } else {
        Style::TableText
    };
    let (least, most) = (twips(style, &words), twips(style, &lines));

    let widths = if total(&most) <= available {
        share(
            table_width(total(&most) as f64, available as f64, most.len()) as usize,
            &most,
        )
    } else if total(&least) >= available {
        share(available, &least)
    } else {
        let exact = |widths: &[usize]| Vec::from_iter(widths.iter().map(|it| *it as f64));
        let widths = widen(exact(&least), &exact(&most), available as f64);
        widths.into_iter().map(|width| width as usize).collect()
    };
    let indent = |column: usize| match table.alignments[..=column] {
        [.., Alignment::Right, Alignment::Left] if lines[column] < LONGEST_LINE => widths[column]
            .saturating_sub(most[column])
            .min(AFTER_NUMBERS),
        _ => 0,
    };
    Columns {
        indents: (0..widths.len()).map(indent).collect(),
        widths,
        style,
    }
}

fn share(available: usize, weights: &[usize]) -> Vec<usize> {
    let sum = total(weights);
    weights
        .iter()
        .map(|weight| available * weight / sum)
        .collect()
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum()
}
