//! A table, and the widths of its columns.

use moratus_markdown::model::{Alignment, Row, Table};
use moratus_writer_common::columns::{table_width, widen};

use crate::design::Design;
use crate::geometry::rounded;
use crate::text::{Font, Text};

/// A cell's margins in ems: at each side, and above and below.
pub const CELL_MARGINS: (f64, f64) = (0.6, 0.32);
const LEAST_SIZE: f64 = 11.0;
/// In ems. A longer word, such as an address, may break.
const LONGEST_WORD: f64 = 12.0;
/// A longer cell wraps in any case, and must not starve the other columns.
const LONGEST_LINE: f64 = 45.0;

pub struct Grid {
    pub columns: Vec<Column>,
    pub has_header: bool,
    /// The header is the first.
    pub rows: Vec<Vec<Text>>,
    /// The largest type that keeps words whole, in every part of the table.
    largest_size: f64,
    /// The width that there is for it.
    room: f64,
    pub font: Font,
    pub is_right_to_left: bool,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub alignment: Alignment,
    /// In ems with margins: what keeps words whole, and what keeps lines whole.
    least: f64,
    most: f64,
}

impl Grid {
    /// One grid, or several if the table is too wide to read. Each begins with the first column.
    pub fn split(table: &Table, design: &Design) -> Vec<Self> {
        let (room, least_size) = (design.body.width, design.scaled(LEAST_SIZE).max(9.0));
        let font = Font {
            typeface: design.font.typeface,
            ..Font::default()
        };
        let texts = |row: &Row| row.iter().map(|cell| Text::new(cell)).collect();
        let rows: Vec<Vec<Text>> = table.header.iter().chain(&table.rows).map(texts).collect();
        let has_header = table.header.is_some();
        if rows.is_empty() {
            return Vec::new();
        }
        let columns = measured(&table.alignments, &rows, has_header, font);
        let least = |band: &[usize]| band.iter().map(|at| columns[*at].least).sum::<f64>();
        let mut bands = vec![Vec::new()];
        for (index, column) in columns.iter().enumerate() {
            let has_room =
                |band: &&mut Vec<usize>| (least(band) + column.least) * least_size <= room;
            match bands.last_mut().filter(has_room) {
                Some(band) => band.push(index),
                None => bands.push(vec![0, index]),
            }
        }
        let widest = bands.iter().map(|band| least(band)).fold(0.0, f64::max);
        let grid = |band: &Vec<usize>| {
            let cells =
                |row: &Vec<Text>| band.iter().filter_map(|at| row.get(*at)).cloned().collect();
            Self {
                columns: band.iter().map(|at| columns[*at]).collect(),
                has_header,
                rows: rows.iter().map(cells).collect(),
                largest_size: (room / widest).floor().max(1.0),
                room,
                font,
                is_right_to_left: rows[0].first().is_some_and(Text::is_right_to_left),
            }
        };
        bands.iter().map(grid).collect()
    }

    /// Smaller than the slide's text, and smaller still if that keeps words whole.
    pub fn size(&self, base: f64) -> f64 {
        rounded((base * 0.78).max(10.0)).min(self.largest_size)
    }

    /// Each gets its longest word, and the rest goes where text wraps.
    pub fn widths(&self, size: f64) -> Vec<f64> {
        let least = self.columns.iter().map(|column| column.least * size);
        let most = Vec::from_iter(self.columns.iter().map(|column| column.most * size));
        let widths = widen(least.collect(), &most, self.room);
        let needed: f64 = widths.iter().sum();
        let stretch = table_width(needed * 1.25, self.room, widths.len()) / needed;
        widths.iter().map(|width| width * stretch).collect()
    }
}

fn measured(
    alignments: &[Alignment],
    rows: &[Vec<Text>],
    has_header: bool,
    font: Font,
) -> Vec<Column> {
    let margins = 2.0 * CELL_MARGINS.0 + 0.1;
    let narrowest = |&alignment| Column {
        alignment,
        least: 1.5 + margins,
        most: 1.5 + margins,
    };
    let mut columns: Vec<_> = alignments.iter().map(narrowest).collect();
    for (index, row) in rows.iter().enumerate() {
        for (column, cell) in columns.iter_mut().zip(row) {
            let (word, line) = cell.extent(font.bold(has_header && index == 0));
            column.least = column.least.max(word.min(LONGEST_WORD) + margins);
            column.most = column.most.max(line.min(LONGEST_LINE) + margins);
        }
    }
    columns
}
