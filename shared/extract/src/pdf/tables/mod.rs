//! Finds tables, by their rules or else by their alignment, and works out their cells.

mod aligned;
mod bands;
mod cells;
mod columns;
mod continuation;
mod fit;
mod frames;
mod header;
mod rows;
mod ruled;
mod sequel;
mod sheet;
mod spans;

use std::collections::BTreeSet;

use kurbo::Rect;

use super::lines::Line;
use super::paragraphs::line_text;
use super::rules::Rules;
use crate::{Cell, Table};
pub use aligned::find as aligned;
use columns::Column;
pub use continuation::Continuation;
pub use ruled::find as ruled;
pub use sequel::Sequel;

/// What a page draws beside its text.
pub struct Artwork {
    pub rules: Rules,
    pub curves: Vec<Rect>,
    pub boxes: Vec<Rect>,
}

impl Artwork {
    /// Curves cover much of a chart. In a table they are ticks, arrows or one slashed corner.
    fn is_chart(&self, area: Rect) -> bool {
        let inside = self
            .curves
            .iter()
            .filter(|curve| area.inflate(5.0, 5.0).contains(curve.center()));
        let large = inside
            .map(|curve| curve.intersect(area).size().max_side())
            .filter(|side| *side > 14.0);
        let many = self
            .curves
            .iter()
            .filter(|curve| area.contains(curve.center()))
            .count();
        large.sum::<f64>() > 0.6 * area.width() || many as f64 > area.area() / 100.0
    }

    /// Boxes of several lengths that start from one line.
    fn has_bars(&self, area: Rect) -> bool {
        let inside = self
            .boxes
            .iter()
            .filter(|rect| area.contains(rect.center()) && rect.size().min_side() > 3.0);
        let lying = inside.clone().map(|rect| {
            (
                true,
                rect.x0.round() as i32,
                rect.height().round() as i32,
                rect.width() as i32 / 3,
            )
        });
        let standing = inside.map(|rect| {
            (
                false,
                rect.y1.round() as i32,
                rect.width().round() as i32,
                rect.height() as i32 / 3,
            )
        });
        let bars = Vec::from_iter(BTreeSet::from_iter(lying.chain(standing)));
        bars.chunk_by(|a, b| (a.0, a.1, a.2) == (b.0, b.1, b.2))
            .any(|lengths| lengths.len() >= 4)
    }
}

pub struct Found {
    pub area: Rect,
    /// Some cells hold figures that seem to belong to columns of their own.
    pub is_unsure: bool,
    /// Too few rows for a table, unless they end the one of the page before. Else this is their text.
    fragment: Option<String>,
    has_figures: bool,
    columns: Vec<Column>,
    header_rows: usize,
    rows: Vec<Vec<String>>,
    /// Those of the first line and of the body.
    fonts: (u32, u32),
}

impl Found {
    pub fn into_table(self) -> Table {
        let cells = |row: Vec<String>| row.iter().map(|text| Cell::new(text)).collect();
        Table::new(self.rows.into_iter().map(cells).collect(), self.header_rows)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().flatten().map(String::as_str)
    }

    fn into_fragment(self, lines: &[Line]) -> Option<Found> {
        let text = Vec::from_iter(lines.iter().map(line_text)).join("\n");
        (self.columns.len() > 2).then_some(Found {
            fragment: Some(text),
            ..self
        })
    }

    /// The share of its cells that have text.
    fn fullness(&self) -> f64 {
        let filled = self.cells().filter(|cell| !cell.is_empty()).count();
        filled as f64 / (self.rows.len() * self.columns.len()) as f64
    }

    /// How many rows have more than a label.
    fn wide_rows(&self) -> usize {
        let is_wide = |row: &&Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count() > 1;
        self.rows.iter().filter(is_wide).count()
    }
}
