//! A table's column names, and the rows below them.

use std::collections::HashSet;

use moratus_core::text::one_line;

use crate::letters::folded;
use crate::reading::{Reading, read};
use crate::{Cell, Table};

const MAX_NAME_CHARS: usize = 200;
const ROWS_LOOKED_AT: usize = 12;

pub struct Header(Vec<Vec<String>>);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    Word,
    Period,
    Amount,
}

impl Header {
    pub fn of(table: &Table) -> Header {
        let (mut texts, mut kinds) = (Vec::new(), Vec::new());
        (table.rows)(&mut |row| {
            texts.push(Vec::from_iter(row.iter().map(|cell| cell.text.to_owned())));
            kinds.push(Vec::from_iter(row.iter().map(kind)));
            texts.len() < table.header_rows + ROWS_LOOKED_AT
        });
        texts.truncate(table.header_rows.max(starts_with_names(&kinds).into()));
        Header(texts)
    }

    /// Empty where the header has none.
    pub fn name(&self, column: usize) -> String {
        let mut parts = Vec::from_iter(self.0.iter().map(|row| row[column].as_str()));
        parts.dedup();
        one_line(&parts.join(" "), MAX_NAME_CHARS)
    }

    /// Leaves out the header, also where a printout or a joined export repeats it.
    pub fn each_row(&self, table: &Table, mut visit: impl FnMut(&[Cell<'_>]) -> bool) {
        let mut seen = 0;
        (table.rows)(&mut |row| {
            seen += 1;
            let is_same =
                |names: &Vec<String>| names.iter().zip(row).all(|(name, cell)| name == cell.text);
            seen <= self.0.len() || (row.len() > 1 && self.0.iter().any(is_same)) || visit(row)
        });
    }
}

fn kind(cell: &Cell) -> Kind {
    let is_year = cell
        .text
        .parse()
        .is_ok_and(|year: u16| (1900..=2100).contains(&year));
    match read(cell) {
        Reading::Empty | Reading::Blank => Kind::Empty,
        Reading::Number(..) if !is_year => Kind::Amount,
        Reading::Number(..) | Reading::Date(_) => Kind::Period,
        _ => Kind::Word,
    }
}

/// A header such as `Region, 2024` looks like a row, and its year would be added to the sum.
fn starts_with_names(rows: &[Vec<Kind>]) -> bool {
    let [first, below @ ..] = rows else {
        return false;
    };
    let heads_amounts = |(column, own): (usize, &Kind)| {
        let mut below = below
            .iter()
            .map(|row| row[column])
            .filter(|it| *it != Kind::Empty)
            .peekable();
        matches!(own, Kind::Word | Kind::Period)
            && below.peek().is_some()
            && below.all(|it| it == Kind::Amount)
    };
    first.iter().enumerate().any(heads_amounts)
}

/// Gives each column a name that no other has.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn take(&mut self, wanted: &str) -> String {
        let others = (2..).map(|count| format!("{wanted} {count}"));
        let mut names = [wanted.to_owned()].into_iter().chain(others);
        names
            .find(|name| self.0.insert(folded(name)))
            .unwrap_or_default()
    }
}
