//! Finds a sheet's titles, tables and notes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use std::sync::Arc;

use super::packed::{Packed, Store};
use super::{Position, whole};
use crate::office::Writer;
use crate::table::names_periods;

/// How many rows a header may have before its figures must begin.
const HEADER_REACH: usize = 5;
/// Text this long, with little beside it, is a title and no column's name.
const TITLE_CHARS: usize = 30;

#[derive(Debug, PartialEq)]
pub struct Row {
    pub number: u32,
    /// From left to right.
    pub cells: Vec<Packed>,
}

/// Where each merge ends, by where it starts.
pub type Merges = HashMap<Position, Position>;

pub struct Layout {
    pub store: Arc<Store>,
    pub merges: Merges,
    /// The sheet has more rows than were read.
    pub is_cut: bool,
    /// A table that does not fit in the text takes only half of what is left.
    pub shares_room: bool,
}

impl Layout {
    /// Gives the first row that there was no room for.
    pub fn write(&self, rows: BTreeMap<u32, Vec<Packed>>, out: &mut Writer) -> Option<u32> {
        let rows = rows.into_iter().map(|(number, mut cells)| {
            cells.sort_by_key(|cell| cell.column);
            Row { number, cells }
        });
        let sides = side_by_side(rows.collect(), &self.merges);
        let blocks = sides
            .into_iter()
            .flat_map(|rows| one_above_another(rows, &self.store));
        // SQL gets the tables that the text has no room for too.
        blocks
            .map(|rows| self.write_block(rows, out))
            .fold(None, Option::or)
    }
}

impl Row {
    fn has_figures(&self) -> bool {
        self.cells.iter().any(Packed::is_figure)
    }

    pub fn is_lone_text(&self) -> bool {
        self.cells.len() == 1 && !self.has_figures()
    }

    fn could_be_header(&self, store: &Store) -> bool {
        let cells = || Vec::from_iter(self.cells.iter().map(|it| store.unpack(it)));
        self.cells.len() > 1 && (!self.has_figures() || names_periods(&cells()))
    }

    pub fn left(&self) -> u32 {
        self.cells[0].column
    }
}

/// Parts the sheet at empty columns. One may also be a spacer within a table, so it parts only
/// what has labels of its own, and rows of its own.
fn side_by_side(rows: Vec<Row>, merges: &Merges) -> Vec<Vec<Row>> {
    // For each column: its first and last row, and how many more figures than words it has.
    let mut columns = BTreeMap::<u32, (u32, u32, i64)>::new();
    for row in rows.iter().filter(|row| !row.is_lone_text()) {
        for cell in &row.cells {
            let (_, last, figures) = columns.entry(cell.column).or_insert((row.number, 0, 0));
            *last = row.number;
            *figures += if cell.is_figure() { 1 } else { -1 };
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
                .entry(starts.range(..=cell.column).next_back().copied())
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
fn one_above_another(mut rows: Vec<Row>, store: &Store) -> Vec<Vec<Row>> {
    let wide = Vec::from_iter((0..rows.len()).filter(|at| !rows[*at].is_lone_text()));
    let (mut starts, mut has_body) = (Vec::new(), false);
    for pair in wide.windows(2) {
        let (above, at) = (pair[0], pair[1]);
        has_body = has_body || rows[above].has_figures() && !rows[above].could_be_header(store);
        // What follows the first empty row belongs to the next table, as its title.
        let gap = (above + 1..=at).find(|at| rows[*at].number - rows[at - 1].number > 1);
        let below = rows[at + 1..].iter().take(HEADER_REACH);
        if let Some(gap) = gap
            && has_body
            && rows[at].could_be_header(store)
            && below.clone().any(Row::has_figures)
            && heads_figures(&rows[at], &rows[above], below, store)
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
fn heads_figures<'a>(
    row: &Row,
    above: &Row,
    mut below: impl Iterator<Item = &'a Row>,
    store: &Store,
) -> bool {
    let is_name = |text: &str| {
        text.chars().filter(|c| c.is_alphanumeric()).count() > 2
            || text.len() == 2 && !text.contains(['.', 'N'])
    };
    let names = row.cells.iter().filter(|it| is_name(store.text(it)));
    let names = BTreeSet::from_iter(names.map(|it| it.column));
    let is_shifted = row.left() != above.left() && row.cells.len() >= above.cells.len();
    is_shifted
        || below.any(|row| {
            row.cells
                .iter()
                .any(|cell| cell.is_figure() && names.contains(&cell.column))
        })
}

/// How many rows at the top are titles.
fn count_titles(rows: &[Row], merges: &Merges, store: &Store) -> usize {
    let early = rows
        .iter()
        .filter(|row| !row.is_lone_text())
        .take(2 * HEADER_REACH);
    let Some(widest) = early.clone().max_by_key(|row| row.cells.len()) else {
        return rows.len();
    };
    let left = early.map(Row::left).min().unwrap_or(0);
    let right = widest.cells[widest.cells.len() - 1].column;
    let is_title = |(at, row): &(usize, &Row)| {
        let next = rows
            .get(at + 1)
            .filter(|next| next.number == row.number + 1);
        let end = merges.get(&(row.number, row.left()));
        if !row.is_lone_text() {
            let is_sparse = row.cells.len() == 2 && widest.cells.len() > 3 && !row.has_figures();
            return is_sparse
                && row.left() <= left
                && store.text(&row.cells[0]).chars().count() > TITLE_CHARS;
        }
        let names_group = end.is_some_and(|end| row.left() > left && end.1 <= right)
            && !store.text(&row.cells[0]).starts_with(['(', '[']);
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
    let preamble = count_preamble(rows, widest.cells.len(), store);
    preamble
        + rows
            .iter()
            .enumerate()
            .skip(preamble)
            .take_while(is_title)
            .count()
}

/// Short rows such as `Updated, 2024-02-01`, which an empty row parts from a far wider header.
fn count_preamble(rows: &[Row], width: usize, store: &Store) -> usize {
    let short = rows
        .iter()
        .take_while(|row| row.cells.len() <= 2 && width > 3)
        .count();
    let has_header =
        rows.get(short).is_some_and(|it| it.could_be_header(store)) && short <= 2 * HEADER_REACH;
    let is_after_gap = |at: &usize| has_header && rows[*at].number - rows[at - 1].number > 1;
    (1..=short).rfind(is_after_gap).unwrap_or(0)
}

impl Layout {
    fn write_block(&self, mut rows: Vec<Row>, out: &mut Writer) -> Option<u32> {
        let mut table = rows.split_off(count_titles(&rows, &self.merges, &self.store));
        let last_wide = table.iter().rposition(|row| !row.is_lone_text());
        let mut end = last_wide.map_or(0, |at| at + 1);
        // A note stands apart, or at the left under figures. Any other lone cell is a row.
        let has_figures = table.iter().any(Row::has_figures);
        let left = table.iter().map(Row::left).min().filter(|_| has_figures);
        let is_row = |at: &usize| {
            *at > 0
                && table[*at].number - table[at - 1].number == 1
                && Some(table[*at].left()) != left
        };
        end += (end..table.len()).take_while(is_row).count();
        let notes = table.split_off(end);
        let cuts = [
            self.write_text(rows, out),
            self.write_table(table, out),
            self.write_text(notes, out),
        ];
        cuts.into_iter().flatten().next()
    }

    fn write_text(&self, rows: Vec<Row>, out: &mut Writer) -> Option<u32> {
        rows.into_iter().find_map(|row| {
            let cells = row.cells.iter().map(|it| self.store.unpack(it));
            let cells = cells.map(|cell| cell.markdown.map_or(cell.text, String::from));
            out.paragraph(&Vec::from_iter(cells).join(" | "));
            out.is_full().then_some(row.number)
        })
    }

    fn write_table(&self, rows: Vec<Row>, out: &mut Writer) -> Option<u32> {
        rows.first()?;
        let (mut table, numbers) = whole::table(rows, &self.merges, &self.store, out.room());
        table.is_cut |= self.is_cut;
        let gives_way = self.shares_room && table.rows.len() < numbers.len();
        if gives_way {
            table
                .rows
                .truncate(table.header_rows.max(table.rows.len() / 2));
        }
        let left_out = *numbers.get(out.table(table))?;
        if !gives_way || out.is_full() {
            return Some(left_out);
        }
        out.abridge(&format!(
            "The table stops before its row {}.",
            u64::from(left_out) + 1
        ));
        None
    }
}
