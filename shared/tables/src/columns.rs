//! The SQL columns that a table's columns become.
//!
//! A number's column holds only numbers, or SQL would quietly read `1.234,5 kg` as 1.234. What does
//! not fit goes in a column beside it.

use moratus_core::output::{ColumnInfo, ColumnType};
use rusqlite::types::{ToSqlOutput, Value};

use crate::groups::Grouping;
use crate::header::{Header, Names};
use crate::notation::Readings;
use crate::reading::{Reading, is_currency, read};
use crate::survey::{Evidence, Survey};
use crate::{Cell, Table};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// `reading` settles a cell that has two. `measures` is whether all have one unit, such as `kg`.
    Number {
        reading: usize,
        measures: bool,
    },
    Date {
        reading: usize,
    },
    Boolean,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Values,
    /// The cells that are not of the column's kind, as they were written.
    Misfits,
    Currency,
    /// A number that stands for several rows, on each of them. Its own column has it once.
    EachRow,
}

pub struct Column {
    pub info: ColumnInfo,
    /// Its place in the table's rows.
    pub from: usize,
    pub kind: Kind,
    pub holds: Holds,
    /// A value that stands for several rows is on the first of them alone.
    pub counts_once: bool,
}

/// And what the model must know of them.
pub fn plan(
    table: &Table,
    header: &Header,
    surveys: &[Survey],
    grouping: &Grouping,
) -> (Vec<Column>, Vec<String>) {
    let numbers = Evidence::joined(
        surveys
            .iter()
            .filter(|it| it.numbers > it.texts)
            .map(|it| &it.decimal_marks),
    );
    let by_separator = (table.has_decimal_point && numbers.is_silent()).then_some(0);
    let dates = Evidence::joined(surveys.iter().map(|it| &it.date_orders)).reading();
    let mut plan = Plan::default();
    for (from, survey) in surveys.iter().enumerate() {
        let name = Some(header.name(from)).filter(|it| !it.is_empty());
        let name = name.unwrap_or_else(|| format!("column {}", from + 1));
        let (kind, misfits) = kind_of(survey);
        let (evidence, own, others) = match kind {
            Kind::Date { .. } => (&survey.date_orders, survey.date_orders.reading(), dates),
            _ => {
                let others = numbers
                    .reading()
                    .or(by_separator.filter(|_| !survey.has_dotted_money()));
                (&survey.decimal_marks, survey.own_reading(), others)
            }
        };
        let reading = own.or(others.filter(|_| evidence.is_silent()));
        let doubtful = evidence
            .doubtful
            .as_deref()
            .filter(|_| reading.is_none() && kind.read_as(1) != kind);
        match doubtful {
            Some(cell) => plan.both_readings(&name, from, kind, cell, survey),
            None => plan.add(
                &name,
                from,
                kind.read_as(reading.unwrap_or(0)),
                Holds::Values,
                unit(kind, survey),
            ),
        }
        if grouping.counts_once[from] && doubtful.is_none() && matches!(kind, Kind::Number { .. }) {
            let (name, read) = (
                format!("{name} [each row]"),
                kind.read_as(reading.unwrap_or(0)),
            );
            plan.add(&name, from, read, Holds::EachRow, unit(kind, survey));
        }
        if misfits > 0 {
            plan.add(&format!("{name} [text]"), from, kind, Holds::Misfits, None);
        }
        if matches!(kind, Kind::Number { .. }) && survey.currencies.len() > 1 {
            plan.add(
                &format!("{name} [currency]"),
                from,
                kind,
                Holds::Currency,
                None,
            );
        }
    }
    for column in &mut plan.columns {
        column.counts_once = grouping.counts_once[column.from]
            && matches!(
                (column.kind, column.holds),
                (Kind::Number { .. }, Holds::Values)
            );
    }
    (plan.columns, plan.notes)
}

#[derive(Default)]
struct Plan {
    columns: Vec<Column>,
    names: Names,
    notes: Vec<String>,
}

impl Plan {
    fn add(&mut self, name: &str, from: usize, kind: Kind, holds: Holds, unit: Option<String>) {
        let r#type = match (holds, kind) {
            (Holds::Values | Holds::EachRow, Kind::Number { .. }) => ColumnType::Number,
            (Holds::Values, Kind::Date { .. }) => ColumnType::Date,
            (Holds::Values, Kind::Boolean) => ColumnType::Boolean,
            _ => ColumnType::Text,
        };
        let info = ColumnInfo {
            name: self.names.take(name),
            r#type,
            unit,
        };
        self.columns.push(Column {
            info,
            from,
            kind,
            holds,
            counts_once: false,
        });
    }

    /// No column has the plain name, so a query cannot take one reading unawares.
    fn both_readings(&mut self, name: &str, from: usize, kind: Kind, cell: &str, survey: &Survey) {
        let ways = match kind {
            Kind::Date { .. } => ["day first", "month first"],
            _ => ["decimal point", "decimal comma"],
        };
        for (reading, way) in ways.iter().enumerate() {
            self.add(
                &format!("{name} [{way}]"),
                from,
                kind.read_as(reading),
                Holds::Values,
                unit(kind, survey),
            );
        }
        self.notes.push(format!(
            "\"{name}\" is ambiguous: `{cell}` can be read in two ways, and no cell shows which. There is a column for each. Choose by the context or ask, and tell the user."
        ));
    }
}

/// And how many cells are not of it.
fn kind_of(survey: &Survey) -> (Kind, usize) {
    let measures = survey.numbers == 0 && survey.other_units.len() == 1;
    let numbers = if measures {
        survey.measures
    } else {
        survey.numbers
    };
    let all = survey.numbers
        + survey.measures
        + survey.dates
        + survey.booleans
        + survey.codes
        + survey.texts;
    let kinds = [
        // Beside `06420`, `34000` is a code too.
        (
            Kind::Number {
                reading: 0,
                measures,
            },
            if survey.codes > 0 && survey.decimal_marks.is_silent() {
                0
            } else {
                numbers
            },
        ),
        (Kind::Date { reading: 0 }, survey.dates),
        (Kind::Boolean, survey.booleans),
    ];
    let most = kinds
        .into_iter()
        .find(|(_, count)| count * 2 > all || (*count > 1 && count * 2 == all));
    most.map_or((Kind::Text, 0), |(kind, count)| (kind, all - count))
}

fn unit(kind: Kind, survey: &Survey) -> Option<String> {
    match (kind, &survey.currencies[..]) {
        (Kind::Number { measures: true, .. }, _) => survey.other_units.first().cloned(),
        (Kind::Number { .. }, _) if survey.has_percent => Some("18.5% is 0.185".to_owned()),
        (Kind::Number { .. }, [only]) => Some(only.clone()),
        _ => None,
    }
}

impl Kind {
    fn read_as(self, reading: usize) -> Kind {
        match self {
            Kind::Number { measures, .. } => Kind::Number { reading, measures },
            Kind::Date { .. } => Kind::Date { reading },
            other => other,
        }
    }

    /// `None` for a cell that is not of this kind.
    fn value(self, cell: &Cell) -> Option<Value> {
        fn choose<T>([first, second]: Readings<T>, reading: usize) -> Option<T> {
            if reading == 0 {
                first.or(second)
            } else {
                second.or(first)
            }
        }
        match (self, read(cell)) {
            (_, Reading::Empty | Reading::Blank) => Some(Value::Null),
            (Kind::Number { reading, measures }, Reading::Number(values, unit))
                if measures || matches!(unit, "" | "%") || is_currency(unit) =>
            {
                choose(values, reading).map(Value::Real)
            }
            (Kind::Date { reading }, Reading::Date(values)) => {
                choose(values, reading).map(|it| Value::Text(it.into()))
            }
            (Kind::Boolean, Reading::Boolean(truth)) => Some(truth.into()),
            _ => None,
        }
    }
}

impl Column {
    pub fn value<'a>(&self, cell: &Cell<'a>) -> ToSqlOutput<'a> {
        let text = |text: &'a str| {
            if text.is_empty() {
                ToSqlOutput::Owned(Value::Null)
            } else {
                text.into()
            }
        };
        match (self.holds, self.kind) {
            (_, Kind::Text) => text(cell.text),
            (Holds::Values | Holds::EachRow, kind) => {
                ToSqlOutput::Owned(kind.value(cell).unwrap_or(Value::Null))
            }
            (Holds::Misfits, kind) => text(if kind.value(cell).is_none() {
                cell.text
            } else {
                ""
            }),
            (Holds::Currency, _) => match read(cell) {
                Reading::Number(_, unit) => text(unit),
                _ => text(""),
            },
        }
    }
}
