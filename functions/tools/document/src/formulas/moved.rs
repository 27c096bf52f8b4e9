//! Finds formulas that an edit has left pointing at other rows or columns than before.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use moratus_markdown::model::{Table, plain_text};
use moratus_markdown::text::excerpt;

use super::checked::{Checked, Place};
use super::title;

/// A row that opens with a year is named by it.
const FIRST_YEAR: u16 = 1000;

/// A table's rows by their names, and its columns by their titles.
#[derive(PartialEq, Eq, Hash)]
pub struct Labels {
    rows: Axis,
    columns: Axis,
}

#[derive(PartialEq, Eq, Hash)]
struct Axis {
    in_order: Vec<String>,
    all: BTreeSet<String>,
}

impl FromIterator<String> for Axis {
    fn from_iter<I: IntoIterator<Item = String>>(labels: I) -> Axis {
        let in_order = Vec::from_iter(labels);
        Axis {
            all: in_order.iter().cloned().collect(),
            in_order,
        }
    }
}

impl Labels {
    fn of(table: &Table) -> Labels {
        // A row's number changes when the row moves, so the cell beside it is its name.
        let is_numbered = table.rows.iter().take(2).all(|row| match &row[..] {
            [number, name, ..] => {
                let number = plain_text(number)
                    .trim_end_matches(['.', ')'])
                    .parse::<u16>();
                number.is_ok_and(|it| it < FIRST_YEAR)
                    && plain_text(name).starts_with(char::is_alphabetic)
            }
            _ => false,
        });
        let names = table
            .rows
            .iter()
            .map(|row| plain_text(&row[usize::from(is_numbered)]));
        Labels {
            rows: names.collect(),
            columns: (0..table.alignments.len())
                .map(|column| title(table, column))
                .collect(),
        }
    }

    fn key(&self, table: &Table, place: Place) -> [String; 3] {
        let typed = &table.formulas[&place].text;
        [
            &self.rows.in_order[place.0],
            &self.columns.in_order[place.1],
            typed,
        ]
        .map(String::clone)
    }
}

/// The tables of a document as they were before an edit.
#[derive(Default)]
pub struct Before {
    tables: HashSet<Rc<Labels>>,
    /// By a formula's row, column and text.
    formulas: HashMap<[String; 3], Rc<Labels>>,
}

impl Before {
    pub fn add(&mut self, table: &Table) {
        let labels = Rc::new(Labels::of(table));
        for place in table.formulas.keys() {
            self.formulas
                .insert(labels.key(table, *place), labels.clone());
        }
        self.tables.insert(labels);
    }

    /// `None` unless the edit changed this table's rows or columns.
    pub fn changed(&self, table: &Table) -> Option<Labels> {
        let now = (!self.formulas.is_empty()).then(|| Labels::of(table));
        now.filter(|it| !self.tables.contains(it))
    }

    /// Why a formula that the edit left as it was no longer reads the same cells.
    pub fn flaw(
        &self,
        table: &Table,
        now: &Labels,
        place: Place,
        formula: &Checked,
    ) -> Option<String> {
        let then = self.formulas.get(&now.key(table, place))?;
        let (kind, label) = formula.inputs.iter().find_map(|(rows, columns)| {
            let row = displaced(rows, &then.rows, &now.rows).map(|it| ("row", it));
            row.or_else(|| displaced(columns, &then.columns, &now.columns).map(|it| ("column", it)))
        })?;
        Some(format!(
            "read the {kind} \"{}\", which this edit moves or removes. Correct it in the same edit, or write it with $, as in $B$2, if it is right as it is",
            excerpt(label, 40)
        ))
    }
}

/// The label that an end of `read` had, if another has taken its place. A new name is no move.
fn displaced<'a>(read: &Range<usize>, then: &'a Axis, now: &Axis) -> Option<&'a str> {
    // Sorting leaves a range right.
    if read.len() != 1 && then.in_order.len() == now.in_order.len() {
        return None;
    }
    let ends = read.clone().take(1).chain(read.clone().next_back());
    ends.filter_map(|at| Some((then.in_order.get(at)?, now.in_order.get(at)?)))
        .find(|(old, new)| old != new && (now.all.contains(*old) || then.all.contains(*new)))
        .map(|(old, _)| old.as_str())
}
