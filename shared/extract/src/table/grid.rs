//! Lays out cells that span rows and columns.

use super::{Cell, Table};

const MAX_COLUMNS: usize = 1000;
/// What spans may add to a table, in bytes, for each cell that the source wrote.
const COPIES_FOR_A_CELL: usize = 2000;
const COPIES_AT_FIRST: usize = 20_000;
const CUT: &str = "[The rest of this table is left out: its merged cells are too large.]";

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
    /// The row in which there was no more room for copies. Its later cells would be out of place.
    cut_at: Option<usize>,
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
                let below = Cell {
                    is_from_above: true,
                    ..copy.clone()
                };
                self.covered[column] = (below, rows - 1);
            }
            self.push(copy);
        }
    }

    pub fn finish(mut self, header_rows: usize) -> Table {
        self.end_row();
        if let Some(row) = self.cut_at {
            self.rows.truncate(row);
            self.rows.push(vec![Cell::new(CUT)]);
        }
        Table {
            is_cut: self.cut_at.is_some(),
            ..Table::new(self.rows, header_rows)
        }
    }

    fn push(&mut self, cell: Cell) {
        if let Some(row) = self.rows.last_mut() {
            row.push(cell);
        }
    }

    /// `None` once spans have added far more than the source holds.
    fn copy(&mut self, cell: &Cell) -> Option<Cell> {
        let copied = self.copied + size_of::<Cell>() + cell.text.len();
        if copied > COPIES_AT_FIRST + COPIES_FOR_A_CELL * self.placed {
            self.cut_at.get_or_insert(self.rows.len().saturating_sub(1));
        }
        self.copied = copied;
        self.cut_at.is_none().then(|| cell.clone())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn last_cells(span: usize) -> Vec<String> {
        let mut grid = Grid::default();
        for row in 0..100 {
            grid.start_row();
            grid.place(Cell::new("Mersin"), span, 1);
            grid.place(Cell::new(&row.to_string()), 1, 1);
        }
        let last = |row: &Vec<Cell>| {
            row.iter()
                .rfind(|cell| !cell.is_empty())
                .unwrap()
                .text
                .clone()
        };
        grid.finish(0).rows.iter().map(last).collect()
    }

    #[test]
    fn a_table_ends_with_a_note_before_a_cell_would_be_out_of_place() {
        assert_eq!(last_cells(40)[99], "99");
        assert_eq!(last_cells(200), ["0", CUT]);
    }
}
