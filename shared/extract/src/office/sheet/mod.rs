//! A sheet's cells, whatever file they come from. Only filled cells are kept.

mod format;
mod layout;
pub(super) mod xls;
mod xls_records;
pub(super) mod xlsb;
pub(super) mod xlsx;
mod xlsx_parts;
pub(super) mod xml2003;

use std::collections::BTreeMap;

pub(super) use calamine::Dimensions as Area;

use super::Writer;
use super::flow::{Block, by_author, labelled};
pub use super::line::text_cell;
use crate::{Cell, Value};
pub(super) use format::NumberFormat;

/// A row and a column, from 0.
type Position = (u32, u32);
/// Each cell with its column, from left to right.
type Cells = Vec<(u32, Cell)>;

/// What a sheet may hold in memory. A row counts as two cells more.
const MAX_KEPT_CELLS: usize = 450_000;

pub struct Sheet {
    rows: BTreeMap<u32, Cells>,
    pub(super) merges: Vec<Area>,
    /// Charts and text boxes.
    pub(super) drawings: Vec<Block>,
    comments: Vec<Block>,
    /// Characters that may still be added.
    room: usize,
    kept: usize,
    /// The row at which there was no more room.
    cut: Option<u32>,
}

/// Writes sheets under their names.
pub(super) struct Workbook<'a> {
    out: &'a mut Writer,
}

impl<'a> Workbook<'a> {
    pub fn new(out: &'a mut Writer) -> Workbook<'a> {
        Workbook { out }
    }

    /// `None` once there is no room.
    pub fn start(&mut self, name: &str, is_hidden: bool) -> Option<Sheet> {
        if self.out.is_full() {
            self.out
                .leave_out(&format!("The sheet \"{name:.100}\" is not read."));
            return None;
        }
        let hidden = if is_hidden { " (hidden)" } else { "" };
        self.out.write(vec![Block::Heading(
            2,
            format!("{name}{hidden}").as_str().into(),
        )]);
        Some(Sheet::new(self.out))
    }

    pub fn write(&mut self, sheet: Sheet) {
        sheet.write(self.out);
    }
}

impl Sheet {
    pub fn new(out: &Writer) -> Sheet {
        Sheet {
            rows: BTreeMap::new(),
            merges: Vec::new(),
            drawings: Vec::new(),
            comments: Vec::new(),
            room: out.room(),
            kept: 0,
            cut: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.cut.is_some()
    }

    /// False if there is no more room, and reading should stop.
    pub fn put(&mut self, (row, column): Position, cell: Cell) -> bool {
        if !cell.is_empty() && !self.is_full() {
            self.kept += 1;
            let is_within = self.kept + 2 * self.rows.len() < MAX_KEPT_CELLS;
            match self.room.checked_sub(cost(&cell)).filter(|_| is_within) {
                Some(room) => {
                    self.room = room;
                    self.rows.entry(row).or_default().push((column, cell));
                }
                None => self.cut_at(row),
            }
        }
        !self.is_full()
    }

    /// Half a row would look like a whole one with empty cells.
    pub fn cut_at(&mut self, row: u32) {
        self.rows.remove(&row);
        self.cut.get_or_insert(row);
    }

    pub(super) fn comment(&mut self, position: Position, author: &str, blocks: Vec<Block>) {
        // The tables show no addresses, so the row is also named by its first cell.
        let first = self.rows.get(&position.0).and_then(|cells| cells.first());
        let row = first.map(|(_, cell)| format!(" (in the row of \"{:.60}\")", cell.text));
        let label = format!(
            "Comment on {}{}",
            address(position),
            row.unwrap_or_default()
        );
        self.comments
            .extend(labelled(&by_author(&label, author), blocks));
    }

    pub fn write(self, out: &mut Writer) {
        let cut = layout::write(self.rows, self.merges, out).or(self.cut);
        if let Some(row) = cut {
            out.leave_out(&format!(
                "The table stops before its row {}.",
                u64::from(row) + 1
            ));
        }
        out.write(self.drawings);
        out.write(self.comments);
    }
}

/// About the characters that it takes in a table.
fn cost(cell: &Cell) -> usize {
    cell.markdown
        .as_deref()
        .unwrap_or(&cell.text)
        .chars()
        .count()
        + 3
}

/// Such as `B7`.
fn address((row, column): Position) -> String {
    let rests = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters = Vec::from_iter(rests.map(|rest| char::from(b'A' + (rest % 26) as u8)));
    format!(
        "{}{}",
        String::from_iter(letters.iter().rev()),
        u64::from(row) + 1
    )
}

fn position(address: &str) -> Option<Position> {
    let (letters, digits) = address.split_at(address.find(|c: char| c.is_ascii_digit())?);
    let column =
        letters
            .bytes()
            .filter(u8::is_ascii_alphabetic)
            .try_fold(0_u32, |column, letter| {
                column
                    .checked_mul(26)?
                    .checked_add(u32::from(letter & 0x1f))
            });
    Some((
        digits.parse::<u32>().ok()?.checked_sub(1)?,
        column?.checked_sub(1)?,
    ))
}

pub(super) fn boolean(truth: bool) -> Cell {
    Cell {
        value: Some(Value::Boolean(truth)),
        ..Cell::new(if truth { "TRUE" } else { "FALSE" })
    }
}

pub(super) fn uncalculated(formula: &str) -> Cell {
    match formula {
        "" => Cell::new("[not calculated]"),
        _ => Cell::new(&format!("[not calculated: ={formula:.200}]")),
    }
}

/// From ISO 8601.
pub(super) fn date(stored: &str) -> Cell {
    let date = stored.trim_end_matches("T00:00:00");
    Cell {
        value: Some(Value::Date(date.into())),
        ..Cell::new(&date.replace('T', " "))
    }
}
