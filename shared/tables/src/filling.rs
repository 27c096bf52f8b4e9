//! Inserts a table's rows, with their groups' labels, and notes which may be totals.

use moratus_core::output::ColumnType;
use rusqlite::Result;
use rusqlite::types::{ToSqlOutput, Value};

use crate::Cell;
use crate::columns::{Column, Holds};
use crate::survey::Survey;
use crate::totals::{Label, Totals, label};

pub struct Filler<'a> {
    columns: &'a [Column],
    /// The latest label of each column that is filled down.
    labels: Vec<String>,
    /// The columns of text that nearly every row fills.
    names: Vec<usize>,
    /// The columns in which `Total` may stand.
    texts: Vec<usize>,
    numbers: Vec<f64>,
    pub totals: Totals,
}

impl<'a> Filler<'a> {
    pub fn new(
        columns: &'a [Column],
        surveys: &[Survey],
        levels: usize,
        rows: usize,
    ) -> Filler<'a> {
        let texts = (0..surveys.len()).filter(|at| surveys[*at].texts > 0);
        let is_name = |at: &usize| (surveys[*at].texts + surveys[*at].dates) * 2 > rows;
        Filler {
            columns,
            labels: vec![String::new(); levels],
            names: (0..surveys.len()).filter(is_name).collect(),
            texts: texts.collect(),
            numbers: Vec::new(),
            totals: Totals::default(),
        }
    }

    pub fn insert(&mut self, row: &[Cell], insert: &mut rusqlite::Statement) -> Result<()> {
        for at in (0..self.labels.len()).filter(|at| !row[*at].text.is_empty()) {
            // A new group ends those inside the one before.
            self.labels[at..].iter_mut().for_each(String::clear);
            self.labels[at].push_str(row[at].text);
        }
        self.numbers.clear();
        for (at, column) in self.columns.iter().enumerate() {
            let own = row[column.from];
            let label = self.labels.get(column.from).filter(|_| !column.counts_once);
            let value = column.value(&match label {
                Some(text) => Cell { text, ..own },
                None if column.counts_once && own.is_from_above => Cell::default(),
                None => own,
            });
            if column.info.r#type == ColumnType::Number
                && column.holds == Holds::Values
                && label.is_none()
            {
                self.numbers.push(match value {
                    ToSqlOutput::Owned(Value::Real(number)) => number,
                    _ => 0.0,
                });
            }
            insert.raw_bind_parameter(at + 1, value)?;
        }
        let labelled = self
            .texts
            .iter()
            .filter_map(|at| Some((label(row[*at].text)?, row[*at].text)));
        let labelled = labelled.reduce(|best, it| if it.0 > best.0 { it } else { best });
        let is_nameless =
            !self.names.is_empty() && self.names.iter().all(|at| row[*at].text.is_empty());
        let is_complete =
            || self.names.len() > 1 && self.names.iter().all(|at| !row[*at].text.is_empty());
        let labelled = labelled.map(|(label, text)| match label {
            Label::Possible if is_complete() => (Label::Unlikely, text),
            _ => (label, text),
        });
        self.totals.add(
            labelled.or(is_nameless.then_some((Label::Possible, ""))),
            &self.numbers,
        );
        insert.raw_execute().map(drop)
    }
}
