//! A sheet's cells, whatever file they come from. Only filled cells are kept.

mod format;
mod layout;
mod list;
mod packed;
mod unseen;
mod values;
mod whole;
pub(super) mod xls;
mod xls_records;
pub(super) mod xlsb;
pub(super) mod xlsx;
mod xlsx_parts;
pub(super) mod xml2003;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

pub(super) use calamine::Dimensions as Area;

use moratus_sheet::Grid;

use super::Writer;
use super::flow::{Block, by_author, labelled};
pub use super::line::text_cell;
use crate::{Cell, Value};
pub(super) use format::NumberFormat;
pub(super) use list::Shown;
pub use packed::Budget;
use packed::{Packed, Store};
use unseen::Unseen;
pub use whole::Whole;

/// A row and a column, from 0.
type Position = (u32, u32);
pub struct Sheet {
    rows: BTreeMap<u32, Vec<Packed>>,
    store: Store,
    pub(super) merges: Vec<Area>,
    /// Charts and text boxes.
    pub(super) drawings: Vec<Block>,
    comments: Vec<Block>,
    unseen: Unseen,
    budget: Budget,
    /// The row at which there was no more room.
    cut: Option<u32>,
    /// Where it is read as a batch's list: all but its cells, and how its numbers look.
    list: Option<(Grid, HashMap<Position, Shown>)>,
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
        if self.out.grids.is_some() {
            let grid = Grid {
                name: name.to_owned(),
                is_hidden,
                ..Grid::default()
            };
            return Some(Sheet {
                list: Some((grid, HashMap::new())),
                ..Sheet::new(self.out)
            });
        }
        if self.out.budget.is_spent() {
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
        match &mut self.out.grids {
            Some((grids, locale)) => grids.extend(sheet.into_grid(*locale)),
            // So that a long sheet leaves room for those after it.
            None => sheet.write(self.out, true),
        }
    }
}

impl Sheet {
    pub fn new(out: &Writer) -> Sheet {
        Sheet {
            rows: BTreeMap::new(),
            merges: Vec::new(),
            drawings: Vec::new(),
            comments: Vec::new(),
            unseen: Unseen::default(),
            store: Store::default(),
            budget: out.budget,
            cut: None,
            list: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.cut.is_some()
    }

    /// False if there is no more room, and reading should stop.
    pub fn put(&mut self, (row, column): Position, cell: Cell) -> bool {
        if !cell.is_empty() && !self.is_full() {
            let starts_row = self
                .rows
                .last_key_value()
                .is_none_or(|(last, _)| *last != row);
            if self.budget.take(&cell, starts_row) {
                // Most rows are as wide as the one before.
                let width = self
                    .rows
                    .last_key_value()
                    .map_or(0, |(_, cells)| cells.len().min(64));
                let cells = self
                    .rows
                    .entry(row)
                    .or_insert_with(|| Vec::with_capacity(width));
                cells.push(self.store.pack(column, cell));
            } else {
                self.cut_at(row);
            }
        }
        !self.is_full()
    }

    /// Half a row would look like a whole one with empty cells.
    fn cut_at(&mut self, row: u32) {
        self.rows.remove(&row);
        self.cut.get_or_insert(row);
    }

    pub(super) fn comment(&mut self, position: Position, author: &str, blocks: Vec<Block>) {
        // The tables show no addresses, so the row is also named by its first cell.
        let first = self.rows.get(&position.0).and_then(|cells| cells.first());
        let row = first.map(|cell| format!(" (in the row of \"{:.60}\")", self.store.text(cell)));
        let label = format!(
            "Comment on {}{}",
            address(position),
            row.unwrap_or_default()
        );
        self.comments
            .extend(labelled(&by_author(&label, author), blocks));
    }

    pub fn write(self, out: &mut Writer, shares_room: bool) {
        out.budget = self.budget;
        let first_text = |rows: &Range<u32>| {
            let (_, cells) = self.rows.range(rows.clone()).next()?;
            Some(self.store.text(cells.first()?))
        };
        let last_column = self
            .rows
            .values()
            .filter_map(|it| it.last())
            .map(|it| it.column)
            .max();
        out.write(
            self.unseen
                .notes(first_text, last_column.map_or(0, |it| it.saturating_add(1))),
        );
        let layout = layout::Layout {
            store: self.store.into(),
            merges: self
                .merges
                .into_iter()
                .map(|area| (area.start, area.end))
                .collect(),
            is_cut: self.cut.is_some(),
            shares_room,
        };
        let cut = layout.write(self.rows, out).or(self.cut);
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
