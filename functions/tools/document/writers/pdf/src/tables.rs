//! Tables, and what of them is kept on one page.

use moratus_markdown::model::{Alignment, Inline, Row, Table};
use moratus_writer_common::fonts::LINE_HEIGHT;
use serde_json::{Value, json};

use crate::columns::{self, Columns, Extent, PADDING};
use crate::data::Builder;
use crate::layout::Region;
use crate::line::Line;

/// Of the size of the text around it.
const TYPE_SCALE: f64 = 10.0 / 11.0;
/// What is kept whole can overflow, so only what is far shorter than a page is. Of its height.
const MAX_WHOLE_TABLE: f64 = 0.45;
const MAX_WHOLE_ROW: f64 = 0.22;
/// Of the usual size of its type.
const LEAST_UPRIGHT: f64 = 0.9;

pub fn is_crowded(table: &Table, place: Region) -> bool {
    let usual = place.size * TYPE_SCALE;
    columns::fit(table, place.width, usual).size < LEAST_UPRIGHT * usual
}

impl Builder<'_> {
    pub fn table(&mut self, table: &Table, place: Region) -> Value {
        let columns = columns::fit(table, place.width, place.size * TYPE_SCALE);
        let header = table
            .header
            .as_ref()
            .map(|row| self.row(row, &columns, true));
        let rows: Vec<_> = table
            .rows
            .iter()
            .map(|row| self.row(row, &columns, false))
            .collect();
        let heights = table
            .header
            .iter()
            .chain(&table.rows)
            .map(|row| height(row, &columns));
        let alignments = table.alignments.iter().map(|alignment| match alignment {
            Alignment::Left => "start",
            Alignment::Center => "center",
            Alignment::Right => "right",
        });
        let mut set = json!({
            "kind": "table",
            "size": columns.size,
            "widths": columns.widths,
            "indents": columns.indents,
            "alignments": alignments.collect::<Vec<_>>(),
            "whole": heights.sum::<f64>() <= MAX_WHOLE_TABLE * self.height,
            "rtl": self.document.reads_right_to_left(table),
            "header": header,
        });
        set["rows"] = rows.into();
        set
    }

    fn row(&mut self, row: &Row, columns: &Columns, is_bold: bool) -> Value {
        let cells = row.iter().enumerate();
        let cells = cells.map(|(column, cell)| {
            self.runs(cell, Line::new(columns.room(column), columns.size, is_bold))
        });
        json!({"cells": cells.collect::<Vec<_>>(), "whole": height(row, columns) <= MAX_WHOLE_ROW * self.height})
    }
}

/// An estimate, which ragged lines can at worst double.
fn height(row: &Row, columns: &Columns) -> f64 {
    let lines = row.iter().enumerate().map(|(column, cell)| {
        let breaks = cell
            .iter()
            .filter(|inline| matches!(inline, Inline::Break))
            .count();
        (Extent::of(cell, false).length * columns.size / columns.room(column)).ceil()
            + breaks as f64
    });
    (lines.fold(1.0, f64::max) * LINE_HEIGHT + PADDING) * columns.size
}
