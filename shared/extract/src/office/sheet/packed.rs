//! Cells in sixteen bytes each, so that a sheet of millions fits in memory.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use moratus_sheet::{MAX_COLUMNS, MAX_ROWS, MAX_TEXT_BYTES};

use crate::table::is_figure;
use crate::{Cell, Value};

/// The first kinds of value. Any higher is a number's place in the list.
const WORDS: u32 = 0;
const FIGURE: u32 = 1;
const BOOLEAN: u32 = 2;
const DATE: u32 = 3;
const NUMBER: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packed {
    pub column: u32,
    start: u32,
    length: u32,
    value: u32,
}

impl Packed {
    pub fn is_figure(&self) -> bool {
        self.value != WORDS
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Store {
    text: String,
    numbers: Vec<f64>,
    /// By where their text starts.
    markdown: HashMap<u32, Box<str>>,
}

impl Store {
    pub fn pack(&mut self, column: u32, cell: Cell) -> Packed {
        let value = match cell.value {
            Some(Value::Number(number)) => {
                self.numbers.push(number);
                NUMBER + self.numbers.len() as u32 - 1
            }
            Some(Value::Boolean(_)) => BOOLEAN,
            Some(Value::Date(_)) => DATE,
            None if is_figure(&cell) => FIGURE,
            None => WORDS,
        };
        let (start, length) = (self.text.len() as u32, cell.text.len() as u32);
        self.text.push_str(&cell.text);
        self.markdown.extend(cell.markdown.map(|it| (start, it)));
        Packed {
            column,
            start,
            length,
            value,
        }
    }

    pub fn text(&self, cell: &Packed) -> &str {
        &self.text[cell.start as usize..][..cell.length as usize]
    }

    pub fn number(&self, cell: &Packed) -> Option<f64> {
        Some(self.numbers[cell.value.checked_sub(NUMBER)? as usize])
    }

    pub fn unpack(&self, cell: &Packed) -> Cell {
        let text = self.text(cell);
        Cell {
            text: text.to_owned(),
            value: match cell.value {
                BOOLEAN => Some(Value::Boolean(text == "TRUE")),
                DATE => Some(Value::Date(text.replace(' ', "T").into())),
                _ => self.number(cell).map(Value::Number),
            },
            markdown: self.markdown.get(&cell.start).cloned(),
            is_from_above: false,
        }
    }
}

/// What a file's sheets may still take. It grows with the file, so a small one cannot unpack to much.
#[derive(Clone, Copy)]
pub struct Budget {
    /// A row counts as five more.
    cells: usize,
    bytes: usize,
    deadline: Option<Instant>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            cells: 450_000,
            bytes: 8 << 20,
            deadline: None,
        }
    }
}

impl Budget {
    const MAX_CELLS: usize = 14_000_000;
    const MAX_BYTES: usize = 110 << 20;

    pub fn for_file(bytes: usize, time: Duration) -> Budget {
        let least = Budget::default();
        Budget {
            cells: Budget::MAX_CELLS.min(least.cells + 3 * bytes),
            bytes: Budget::MAX_BYTES.min(least.bytes + 30 * bytes),
            deadline: Some(Instant::now() + time),
        }
    }

    pub fn for_list() -> Budget {
        Budget {
            cells: MAX_ROWS * (MAX_COLUMNS + 5),
            bytes: MAX_TEXT_BYTES,
            deadline: None,
        }
    }

    /// False once it is spent.
    pub fn take(&mut self, cell: &Cell, starts_row: bool) -> bool {
        let is_late = starts_row && self.deadline.is_some_and(|it| Instant::now() > it);
        let bytes = cell.text.len() + cell.markdown.as_ref().map_or(0, |it| it.len());
        self.bytes = self.bytes.saturating_sub(bytes);
        self.cells = if is_late {
            0
        } else {
            self.cells.saturating_sub(1 + 5 * usize::from(starts_row))
        };
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.cells == 0 || self.bytes == 0
    }
}
