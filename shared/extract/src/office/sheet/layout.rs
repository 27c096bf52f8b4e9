//! Finds a sheet's titles, tables and notes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Area, Cells, Position, cost};
use crate::office::Writer;
use crate::office::writer::MAX_CELLS;
use crate::table::{count_header_rows, is_figure, names_periods};
use crate::{Cell, Table};

/// How many rows a header may have before its figures must begin.
const HEADER_REACH: usize = 5;
/// Text this long, with little beside it, is a title and no column's name.
const TITLE_CHARS: usize = 30;

struct Row {
    number: u32,
    cells: Cells,
}

/// Where each merge ends, by where it starts.
type Merges = HashMap<Position, Position>;

/// Gives the first row that there was no room for.
pub fn write(rows: BTreeMap<u32, Cells>, merges: Vec<Area>, out: &mut Writer) -> Option<u32> {
    let merges = Merges::from_iter(merges.into_iter().map(|area| (area.start, area.end)));
    let rows = rows.into_iter().map(|(number, mut cells)| {
        cells.sort_by_key(|(column, _)| *column);
        Row { number, cells }
    });
    let sides = side_by_side(rows.collect(), &merges);
    let mut blocks = sides.into_iter().flat_map(one_above_another);
    blocks.find_map(|rows| write_block(rows, &merges, out))
}

impl Row {
    fn has_figures(&self) -> bool {
        self.cells.iter().any(|(_, cell)| is_figure(cell))
    }

    fn is_lone_text(&self) -> bool {
        self.cells.len() == 1 && !self.has_figures()
    }

    fn could_be_header(&self) -> bool {
        self.cells.len() > 1
            && (!self.has_figures() || names_periods(self.cells.iter().map(|it| &it.1)))
    }

    fn left(&self) -> u32 {
        self.cells[0].0
    }
}

fn used_columns(rows: &[Row]) -> BTreeSet<u32> {
    rows.iter()
        .flat_map(|row| &row.cells)
        .map(|it| it.0)
        .collect()
}

/// Parts the sheet at empty columns. One may also be a spacer within a table, so it parts only
/// what has labels of its own, and rows of its own.
fn side_by_side(rows: Vec<Row>, merges: &Merges) -> Vec<Vec<Row>> {
    // For each column: its first and last row, and how many more figures than words it has.
    let mut columns = BTreeMap::<u32, (u32, u32, i64)>::new();
    for row in rows.iter().filter(|row| !row.is_lone_text()) {
        for (column, cell) in &row.cells {
            let (_, last, figures) = columns.entry(*column).or_insert((row.number, 0, 0));
            *last = row.number;
            *figures += if is_figure(cell) { 1 } else { -1 };
        }
    }
    let columns = Vec::from_iter(columns);
    let groups = Vec::from_iter(columns.chunk_by(|a, b| a.0 + 1 == b.0));
    let last_row = |group: &[(u32, (u32, u32, i64))]| group.iter().map(|it| it.1.1).max();
    let mut starts = BTreeSet::new();
    for pair in groups.windows(2) {
        let (left, right) = (pair[0], pair[1]);
        let has_labels = |group: &[(u32, (u32, u32, i64))]| {
            group[0].1.2 < 0 && group.iter().any(|it| it.1.2 > 0)
        };
        if has_labels(left) && has_labels(right) && last_row(left) != last_row(right) {
            starts.insert(right[0].0);
        }
    }
    // A merge across a gap ties its sides together.
    for (start, end) in merges.iter().filter(|(start, end)| start.1 < end.1) {
        while let Some(&tied) = starts.range(start.1 + 1..=end.1).next() {
            starts.remove(&tied);
        }
    }
    if starts.is_empty() {
        return vec![rows];
    }
    let mut sides = BTreeMap::<Option<u32>, Vec<Row>>::new();
    for Row { number, cells } in rows {
        for cell in cells {
            let side = sides
                .entry(starts.range(..=cell.0).next_back().copied())
                .or_default();
            match side.last_mut().filter(|row| row.number == number) {
                Some(row) => row.cells.push(cell),
                None => side.push(Row {
                    number,
                    cells: vec![cell],
                }),
            }
        }
    }
    sides.into_values().collect()
}

/// Parts rows at an empty one, where a new header follows a table's body.
fn one_above_another(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let wide = Vec::from_iter((0..rows.len()).filter(|at| !rows[*at].is_lone_text()));
    let (mut starts, mut has_body) = (Vec::new(), false);
    for pair in wide.windows(2) {
        let (above, at) = (pair[0], pair[1]);
        has_body |= rows[above].has_figures() && !rows[above].could_be_header();
        // What follows the first empty row belongs to the next table, as its title.
        let gap = (above + 1..=at).find(|at| rows[*at].number - rows[at - 1].number > 1);
        let below = rows[at + 1..].iter().take(HEADER_REACH);
        if let Some(gap) = gap
            && has_body
            && rows[at].could_be_header()
            && below.clone().any(Row::has_figures)
            && heads_figures(&rows[at], &rows[above], below)
        {
            starts.push(gap);
            has_body = false;
        }
    }
    let mut blocks = Vec::from_iter(starts.into_iter().rev().map(|at| rows.split_off(at)));
    blocks.push(rows);
    blocks.reverse();
    blocks
}

/// Whether a name stands over figures, as it does not in a row of `n/a` or of labels alone.
fn heads_figures<'a>(row: &Row, above: &Row, mut below: impl Iterator<Item = &'a Row>) -> bool {
    let is_name = |cell: &Cell| {
        cell.text.chars().filter(|c| c.is_alphanumeric()).count() > 2
            || cell.text.len() == 2 && !cell.text.contains(['.', 'N'])
    };
    let names = BTreeSet::from_iter(row.cells.iter().filter(|it| is_name(&it.1)).map(|it| it.0));
    let is_shifted = row.left() != above.left() && row.cells.len() >= above.cells.len();
    is_shifted
        || below.any(|row| {
            row.cells
                .iter()
                .any(|(column, cell)| is_figure(cell) && names.contains(column))
        })
}

/// How many rows at the top are titles.
fn count_titles(rows: &[Row], merges: &Merges) -> usize {
    let early = rows
        .iter()
        .filter(|row| !row.is_lone_text())
        .take(2 * HEADER_REACH);
    let Some(widest) = early.clone().max_by_key(|row| row.cells.len()) else {
        return rows.len();
    };
    let left = early.map(Row::left).min().unwrap_or(0);
    let right = widest.cells[widest.cells.len() - 1].0;
    let is_title = |(at, row): &(usize, &Row)| {
        let next = rows
            .get(at + 1)
            .filter(|next| next.number == row.number + 1);
        let end = merges.get(&(row.number, row.left()));
        if !row.is_lone_text() {
            let is_sparse = row.cells.len() == 2 && widest.cells.len() > 3 && !row.has_figures();
            return is_sparse
                && row.left() <= left
                && row.cells[0].1.text.chars().count() > TITLE_CHARS;
        }
        let names_group = end.is_some_and(|end| row.left() > left && end.1 <= right)
            && !row.cells[0].1.text.starts_with(['(', '[']);
        let names_column = next.is_some_and(|next| {
            next.cells.len() == 1 && next.has_figures() && next.left() == row.left()
        });
        let reaches_down = end
            .zip(next)
            .is_some_and(|(end, next)| end.0 >= next.number);
        !(names_group && next.is_some_and(|next| !next.is_lone_text())
            || names_column
            || reaches_down)
    };
    let preamble = count_preamble(rows, widest.cells.len());
    preamble
        + rows
            .iter()
            .enumerate()
            .skip(preamble)
            .take_while(is_title)
            .count()
}

/// Short rows such as `Updated, 2024-02-01`, which an empty row parts from a far wider header.
fn count_preamble(rows: &[Row], width: usize) -> usize {
    let short = rows
        .iter()
        .take_while(|row| row.cells.len() <= 2 && width > 3)
        .count();
    let has_header = rows.get(short).is_some_and(Row::could_be_header) && short <= 2 * HEADER_REACH;
    let is_after_gap = |at: &usize| has_header && rows[*at].number - rows[at - 1].number > 1;
    (1..=short).rfind(is_after_gap).unwrap_or(0)
}

fn write_block(mut rows: Vec<Row>, merges: &Merges, out: &mut Writer) -> Option<u32> {
    let mut table = rows.split_off(count_titles(&rows, merges));
    let last_wide = table.iter().rposition(|row| !row.is_lone_text());
    let mut end = last_wide.map_or(0, |at| at + 1);
    // A note stands apart, or at the left under figures. Any other lone cell is a row.
    let has_figures = table.iter().any(Row::has_figures);
    let left = table.iter().map(Row::left).min().filter(|_| has_figures);
    let is_row = |at: &usize| {
        *at > 0 && table[*at].number - table[at - 1].number == 1 && Some(table[*at].left()) != left
    };
    end += (end..table.len()).take_while(is_row).count();
    let notes = table.split_off(end);
    write_text(rows, out)
        .or_else(|| write_table(table, merges, out))
        .or_else(|| write_text(notes, out))
}

fn write_text(rows: Vec<Row>, out: &mut Writer) -> Option<u32> {
    rows.into_iter().find_map(|row| {
        let cells = row
            .cells
            .iter()
            .map(|(_, cell)| cell.markdown.as_deref().unwrap_or(&cell.text));
        out.paragraph(&Vec::from_iter(cells).join(" | "));
        out.is_full().then_some(row.number)
    })
}

fn write_table(rows: Vec<Row>, merges: &Merges, out: &mut Writer) -> Option<u32> {
    let numbers = Vec::from_iter(rows.iter().map(|row| row.number));
    // As many rows as fit when each is as wide as all of them together.
    let mut seen = BTreeSet::new();
    let fitting = rows.iter().zip(1..).take_while(|(row, count)| {
        seen.extend(row.cells.iter().map(|it| it.0));
        seen.len() * count <= MAX_CELLS
    });
    let fitting = fitting.count();
    let columns = Vec::from_iter(used_columns(&rows[..fitting]));
    let mut grid = vec![vec![Cell::default(); columns.len()]; fitting];
    let (mut merged, mut room) = (Vec::new(), out.room());
    for (top, row) in rows.into_iter().take(fitting).enumerate() {
        let is_label = row.is_lone_text() && Some(&row.left()) == columns.first();
        for (column, cell) in row.cells {
            let left = columns.partition_point(|it| *it < column);
            if let Some(end) = merges.get(&(row.number, column)) {
                let bottom = numbers[..fitting].partition_point(|it| *it <= end.0);
                let right = columns.partition_point(|it| *it <= end.1);
                // A heading across the table is written once.
                merged.push((top..bottom, left..if is_label { left + 1 } else { right }));
            }
            grid[top][left] = cell;
        }
    }
    'merges: for (rows, columns) in merged {
        let cell = grid[rows.start][columns.start].clone();
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |it| (row, it))) {
            let Some(left) = room.checked_sub(cost(&cell)) else {
                grid.truncate(row);
                break 'merges;
            };
            room = left;
            if grid[row][column].is_empty() {
                grid[row][column] = cell.clone();
            }
        }
    }
    let header_rows = count_header_rows(&grid);
    numbers
        .get(out.table(Table::new(grid, header_rows)))
        .copied()
}
