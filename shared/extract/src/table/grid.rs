//! Lays out cells that span rows and columns.

use super::{Cell, Table};

const MAX_COLUMNS: usize = 1000;
/// What spans may add to a table, in bytes, for each cell that the source wrote.
const COPIES_FOR_A_CELL: usize = 400;
const COPIES_AT_FIRST: usize = 20_000;

#[derive(Default)]
pub struct Grid {
    rows: Vec<Vec<Cell>>,
    /// For each column, the cell from above that covers it, and for how many more rows.
    covered: Vec<(Cell, usize)>,
    /// The columns of the current row's only cell, while it has just one.
    lone: Option<(usize, usize)>,
    /// Bytes that spans have added, and cells that were placed.
    copied: usize,
    placed: usize,
}

impl Grid {
    pub fn start_row(&mut self) {
        self.end_row();
        self.rows.push(Vec::new());
    }

    /// Puts the cell in the current row's next free column.
    pub fn place(&mut self, cell: Cell, columns: usize, rows: usize) {
        self.placed += 1;
        self.fill_covered(false);
        let Some(start) = self.rows.last().map(Vec::len) else {
            return;
        };
        let end = (start.saturating_add(columns).min(MAX_COLUMNS)).max(start + 1);
        self.lone = (start == 0 && rows <= 1).then_some((start, end));
        for column in start..end {
            let Some(copy) = (if column == start {
                Some(cell.clone())
            } else {
                self.copy(&cell)
            }) else {
                break;
            };
            if rows > 1 {
                if self.covered.len() <= column {
                    self.covered.resize(column + 1, Default::default());
                }
                self.covered[column] = (copy.clone(), rows - 1);
            }
            self.push(copy);
        }
    }

    pub fn finish(mut self, header_rows: usize) -> Table {
        self.end_row();
        Table::new(self.rows, header_rows)
    }

    fn push(&mut self, cell: Cell) {
        if let Some(row) = self.rows.last_mut() {
            row.push(cell);
        }
    }

    /// `None` once spans have added far more than the source holds.
    fn copy(&mut self, cell: &Cell) -> Option<Cell> {
        let copied = self.copied + size_of::<Cell>() + cell.text.len();
        (copied <= COPIES_AT_FIRST + COPIES_FOR_A_CELL * self.placed).then(|| {
            self.copied = copied;
            cell.clone()
        })
    }

    /// Carries cells down into the next columns: those that touch, or all that are left.
    fn fill_covered(&mut self, to_the_end: bool) {
        let start = self.rows.last().map_or(0, Vec::len);
        for column in start..self.covered.len() {
            let (cell, rows) = std::mem::take(&mut self.covered[column]);
            if rows == 0 && !to_the_end {
                break;
            }
            let Some(copy) = self.copy(&cell) else {
                return self.covered.clear();
            };
            self.push(copy);
            if rows > 1 {
                self.covered[column] = (cell, rows - 1);
            }
        }
        while self.covered.pop_if(|(_, rows)| *rows == 0).is_some() {}
    }

    /// A title or note across a whole row is written once.
    fn end_row(&mut self) {
        self.fill_covered(true);
        if let (Some((start, end)), Some(row)) = (self.lone.take(), self.rows.last_mut())
            && row.len() == end
        {
            row.truncate(start + 1);
        }
    }
}
