//! A table as a full grid: a merged cell stands in each place that it covers.

mod grid;
mod header;

use std::sync::Arc;

use moratus_tables::notation::{date, is_code, number};

pub(crate) use grid::Grid;
pub(crate) use header::{count_header_rows, names_periods};

use crate::office::sheet::Whole;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// How many of the first rows name the columns.
    pub header_rows: usize,
    /// All of one length.
    pub rows: Vec<Vec<Cell>>,
    pub(crate) title: String,
    /// It starts a page, with nothing new said since the table before it.
    pub(crate) goes_on: bool,
    /// Its last rows could not be read.
    pub(crate) is_cut: bool,
    /// All rows of a sheet's table, of which the text may have only the first.
    pub(crate) whole: Option<Arc<Whole>>,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// Plain text on one line.
    pub text: String,
    /// What a workbook stores for it. `None` where there is only text.
    pub value: Option<Value>,
    /// Written in place of `text`, where the cell has links or emphasis.
    pub(crate) markdown: Option<Box<str>>,
    /// It is the cell above it, which spans this row too.
    pub(crate) is_from_above: bool,
}

/// A cell that spans rows is the same in each of them.
impl PartialEq for Cell {
    fn eq(&self, other: &Cell) -> bool {
        (&self.text, &self.value, &self.markdown) == (&other.text, &other.value, &other.markdown)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Boolean(bool),
    /// A date, a time or both, in ISO 8601.
    Date(Box<str>),
}

impl Cell {
    pub fn new(text: &str) -> Cell {
        Cell {
            text: Vec::from_iter(text.split_whitespace()).join(" "),
            ..Cell::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(crate) fn for_sql(&self) -> moratus_tables::Cell<'_> {
        let number = match self.value {
            Some(Value::Number(number)) => Some(number),
            _ => None,
        };
        moratus_tables::Cell {
            text: &self.text,
            number,
            is_from_above: self.is_from_above,
        }
    }
}

/// Whether it is a number or a date in any reading.
pub(crate) fn is_figure(cell: &Cell) -> bool {
    let text = &cell.text;
    cell.value.is_some()
        || is_code(text)
        || number(text) != [None, None]
        || date(text) != [None, None]
}

impl Table {
    /// Drops the rows and columns that are empty, and fills short rows.
    pub fn new(mut rows: Vec<Vec<Cell>>, header_rows: usize) -> Table {
        let is_filled = |row: &Vec<Cell>| !row.iter().all(Cell::is_empty);
        let header_rows = rows.iter().take(header_rows).filter(|row| is_filled(row));
        let header_rows = header_rows.count();
        rows.retain(is_filled);
        let mut used = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &rows {
            for (used, cell) in used.iter_mut().zip(row) {
                *used |= !cell.is_empty();
            }
        }
        let width = used.iter().filter(|used| **used).count();
        for row in &mut rows {
            let mut used = used.iter();
            row.retain(|_| used.next() == Some(&true));
            row.resize(width, Cell::default());
        }
        Table {
            header_rows,
            rows,
            ..Table::default()
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    pub(crate) fn header(&self) -> &[Vec<Cell>] {
        &self.rows[..self.header_rows]
    }

    /// GFM has one header row, so further ones follow it in bold. A table with none gets an empty one.
    pub fn to_markdown(&self) -> String {
        let width = self.width();
        let (header, body) = self.rows.split_at(self.header_rows);
        let mut out = String::new();
        match header.first() {
            Some(row) => write_row(row, "", &mut out),
            None => write_row(&vec![Cell::default(); width], "", &mut out),
        }
        out.push('|');
        out.push_str(&" --- |".repeat(width));
        out.push('\n');
        for row in header.iter().skip(1) {
            write_row(row, "**", &mut out);
        }
        for row in body {
            write_row(row, "", &mut out);
        }
        out.pop();
        out
    }
}

fn write_row(row: &[Cell], mark: &str, out: &mut String) {
    out.push('|');
    for cell in row {
        if !cell.is_empty() {
            let markdown = cell.markdown.as_deref().filter(|_| mark.is_empty());
            let text = markdown.unwrap_or(&cell.text).replace('|', "\\|");
            out.extend([" ", mark, &text, mark]);
        }
        out.push_str(" |");
    }
    out.push('\n');
}
