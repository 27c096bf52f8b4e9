//! One table of a sheet with all of its rows: a merged cell stands in each place that it covers.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::layout::{Merges, Row};
use super::packed::{Packed, Store};
use crate::office::writer::MAX_CELLS;
use crate::table::count_header_rows;
use crate::{Cell, Table};

/// How many empty places a filled cell may bring with it.
const SPARSENESS: usize = 30;
/// Room for the first rows, from which the header is told, also where the text has none left.
const HEADER_CHARS: usize = 100_000;

#[derive(Debug, PartialEq)]
pub struct Whole {
    store: Arc<Store>,
    rows: Vec<Row>,
    /// The sheet's columns that it uses.
    columns: Vec<u32>,
    /// Rows and columns by their place in the table, in the order of their first rows.
    merged: Vec<(Range<usize>, Range<usize>, Packed)>,
    pub header_rows: usize,
}

/// The table with as many rows as fit in `room` characters, and the sheet's number for each row.
pub fn table(
    mut rows: Vec<Row>,
    merges: &Merges,
    store: &Arc<Store>,
    room: usize,
) -> (Table, Vec<u32>) {
    let numbers = Vec::from_iter(rows.iter().map(|row| row.number));
    let most = MAX_CELLS.max(SPARSENESS * rows.iter().map(|row| row.cells.len()).sum::<usize>());
    let mut columns = BTreeSet::new();
    let fitting = rows.iter().zip(1..).take_while(|(row, count)| {
        columns.extend(row.cells.iter().map(|it| it.column));
        columns.len() * count <= most
    });
    let fitting = fitting.count();
    rows.truncate(fitting);
    let mut whole = Whole {
        store: store.clone(),
        rows,
        columns: Vec::from_iter(columns),
        merged: Vec::new(),
        header_rows: 0,
    };
    whole.find_merged(merges, &numbers[..fitting]);
    let grid = whole.first_rows(room.max(HEADER_CHARS));
    whole.header_rows = count_header_rows(&grid);
    let table = Table::new(grid, whole.header_rows);
    let table = Table {
        is_cut: fitting < numbers.len(),
        whole: Some(whole.into()),
        ..table
    };
    (table, numbers)
}

impl Whole {
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn each_row(&self, visit: &mut dyn FnMut(&[moratus_tables::Cell<'_>]) -> bool) {
        let (mut cells, mut above) = (Vec::new(), vec![None; self.width()]);
        self.each_packed(|row| {
            let unpack = |(cell, above): (&Option<Packed>, &Option<Packed>)| {
                let unpacked = cell.map(|it| moratus_tables::Cell {
                    text: self.store.text(&it),
                    number: self.store.number(&it),
                    is_from_above: cell == above,
                });
                unpacked.unwrap_or_default()
            };
            cells.clear();
            cells.extend(row.iter().zip(&above).map(unpack));
            above.copy_from_slice(row);
            visit(&cells)
        });
    }

    fn place(&self, column: u32) -> usize {
        self.columns.partition_point(|it| *it < column)
    }

    fn find_merged(&mut self, merges: &Merges, numbers: &[u32]) {
        for (top, row) in self.rows.iter().enumerate().filter(|_| !merges.is_empty()) {
            let is_label = row.is_lone_text() && Some(&row.left()) == self.columns.first();
            for cell in &row.cells {
                if let Some(end) = merges.get(&(row.number, cell.column)) {
                    let (left, bottom) = (
                        self.place(cell.column),
                        numbers.partition_point(|it| *it <= end.0),
                    );
                    // A heading across the table is written once.
                    let right = if is_label {
                        left + 1
                    } else {
                        self.place(end.1.saturating_add(1))
                    };
                    self.merged.push((top..bottom, left..right, *cell));
                }
            }
        }
    }

    fn each_packed(&self, mut visit: impl FnMut(&[Option<Packed>]) -> bool) {
        // For each column, the merged cell that covers it, and the row at which that ends.
        let mut covered = vec![(None, 0); self.width()];
        let (mut merged, mut cells) = (self.merged.iter().peekable(), Vec::new());
        for (at, row) in self.rows.iter().enumerate() {
            while let Some((rows, columns, cell)) = merged.next_if(|it| it.0.start == at) {
                columns
                    .clone()
                    .for_each(|column| covered[column] = (Some(*cell), rows.end));
            }
            cells.clear();
            cells.extend(covered.iter().map(|(cell, end)| cell.filter(|_| at < *end)));
            row.cells
                .iter()
                .for_each(|cell| cells[self.place(cell.column)] = Some(*cell));
            if !visit(&cells) {
                return;
            }
        }
    }

    fn first_rows(&self, mut room: usize) -> Vec<Vec<Cell>> {
        let mut grid = Vec::new();
        self.each_packed(|row| {
            let chars = row
                .iter()
                .flatten()
                .map(|cell| self.store.text(cell).chars().count() + 3);
            let left = room
                .checked_sub(chars.sum())
                .filter(|_| (grid.len() + 1) * row.len() <= MAX_CELLS);
            let unpack =
                |cell: &Option<Packed>| cell.map(|it| self.store.unpack(&it)).unwrap_or_default();
            grid.extend(left.map(|_| Vec::from_iter(row.iter().map(unpack))));
            room = left.unwrap_or(0);
            left.is_some()
        });
        grid
    }
}
