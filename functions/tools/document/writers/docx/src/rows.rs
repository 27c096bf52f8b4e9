//! A table's rows: their padding, and where a page may break among them.

use moratus_markdown::model::{Inline, Row, Table};

use crate::density::Density;

pub const SIDE_PADDING: usize = 100;
/// A table of up to this many rows stays on one page.
const SHORT_TABLE: usize = 16;
/// With more text than this, only half as many do.
const SHORT_TABLE_BYTES: usize = 2000;
/// Word cuts off a row that may not split and is taller than the page, so a long one may split.
const SHORT_ROW_BYTES: usize = 600;

/// Above and below a cell's text.
pub fn padding(density: Density) -> usize {
    20 + density.space(40)
}

pub struct PlacedRow<'a> {
    pub cells: &'a Row,
    pub is_header: bool,
    pub may_split: bool,
    pub keep_with_next: bool,
}

/// `keep_with_next` is for its last row.
pub fn rows(table: &Table, keep_with_next: bool) -> impl Iterator<Item = PlacedRow<'_>> {
    let count = table.rows.len() + usize::from(table.header.is_some());
    let bytes = |inline: &Inline| match inline {
        Inline::Text(text, _) => text.len(),
        // It takes up a line.
        Inline::Break => 20,
        Inline::Equation(equation) => equation.text.len(),
        Inline::Notes(_) => 0,
    };
    let is_short = count <= SHORT_TABLE / 2
        || (count <= SHORT_TABLE
            && table
                .rows
                .iter()
                .flatten()
                .flatten()
                .map(bytes)
                .sum::<usize>()
                <= SHORT_TABLE_BYTES);
    let all = table.header.iter().chain(&table.rows).enumerate();
    all.map(move |(index, cells)| {
        let is_header = index == 0 && table.header.is_some();
        let may_split = cells.iter().flatten().map(bytes).sum::<usize>() > SHORT_ROW_BYTES;
        // A long table leaves no row alone at either end.
        let holds_on = is_short || index <= 1 || index + 2 == count;
        let keep_with_next = if index + 1 < count {
            is_header || (!may_split && holds_on)
        } else {
            keep_with_next
        };
        PlacedRow {
            cells,
            is_header,
            may_split,
            keep_with_next,
        }
    })
}
