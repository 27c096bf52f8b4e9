//! Files with one item a line: plain text, and JSON.

use std::collections::HashMap;

use moratus_core::json::parse;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::header::folded;
use crate::item::INPUT;
use crate::remark::{Remark, remark};
use crate::{MAX_COLUMNS, Row, Table, bounded, too_wide};

fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// A bare line fills the one column that a template names, whatever it calls it.
fn lone_column<'a>(wanted: &[&'a str]) -> &'a str {
    let is_lone = |first: &&&str| wanted.iter().all(|name| folded(name) == folded(first));
    wanted.first().filter(is_lone).unwrap_or(&INPUT)
}

pub fn of_text(text: &str, wanted: &[&str]) -> Result<Table, Remark> {
    let rows = numbered(text).map(|(number, line)| Row {
        number,
        cells: vec![line.to_owned()],
        ..Row::default()
    });
    Ok(Table {
        columns: vec![lone_column(wanted).to_owned()],
        rows: bounded(rows)?,
    })
}

/// An object or a string on each line, or one list of them.
pub fn of_json(text: &str, wanted: &[&str]) -> Result<Table, Remark> {
    let mut columns = Columns::default();
    let row = |(number, json): (usize, &str)| {
        let fields = match parse(json.as_bytes()).ok() {
            Some(Value::Object(fields)) => Ok(with_written_numbers(fields, json)),
            Some(text @ Value::String(_)) if json.starts_with('"') => {
                Ok(Map::from_iter([(lone_column(wanted).into(), text)]))
            }
            Some(_) => Err(remark!(
                "it must be a JSON object or a string.",
                "bir JSON nesnesi ya da metin olmalı."
            )),
            None => Err(remark!(
                "it is not valid JSON. Each item must be on one line.",
                "geçerli bir JSON değil. Her öğe tek satırda olmalı."
            )),
        };
        match fields.and_then(|fields| columns.cells(fields)) {
            Ok(cells) => Row {
                number,
                cells,
                ..Row::default()
            },
            Err(flaw) => Row {
                number,
                flaw: Some(flaw),
                ..Row::default()
            },
        }
    };
    let whole = text.trim_start().starts_with('[').then(|| list(text));
    let mut rows = match whole.flatten() {
        Some(list) => bounded((1..).zip(list.into_iter().map(RawValue::get)).map(row))?,
        None => {
            let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
            let lines = numbered(text).filter(|(_, line)| !is_comment(line));
            let values = lines.map(|(n, line)| (n, line.trim_end_matches(',')));
            bounded(values.map(row))?
        }
    };
    if let (
        true,
        Some(Row {
            number,
            flaw: Some(flaw),
            ..
        }),
    ) = (columns.names.is_empty(), rows.first())
    {
        let Remark { english, turkish } = flaw.clone().of_row(*number);
        return Err(remark!(
            "No line can be read. {english}",
            "Hiçbir satır okunamıyor. {turkish}"
        ));
    }
    for row in &mut rows {
        row.cells.resize(columns.names.len(), String::new());
    }
    let columns = columns.names;
    Ok(Table { columns, rows })
}

fn list(text: &str) -> Option<Vec<&RawValue>> {
    // Within the limits, so that the list takes little memory.
    parse(text.as_bytes()).ok()?;
    serde_json::from_str(text).ok()
}

/// Each number as it was typed, since `1.10` may be a version and `1e3` a code.
fn with_written_numbers(mut fields: Map<String, Value>, json: &str) -> Map<String, Value> {
    let written: HashMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    for (name, value) in fields.iter_mut().filter(|(_, value)| value.is_f64()) {
        if let Some(number) = written.get(name) {
            *value = number.get().into();
        }
    }
    fields
}

/// The keys seen so far, in order.
#[derive(Default)]
struct Columns {
    names: Vec<String>,
    places: HashMap<String, usize>,
}

impl Columns {
    fn cells(&mut self, fields: Map<String, Value>) -> Result<Vec<String>, Remark> {
        if fields.len() > MAX_COLUMNS {
            return Err(too_wide());
        }
        let mut cells: Vec<String> = Vec::new();
        for (name, value) in fields {
            let key = folded(&name);
            let place = self.places.get(&key).copied().unwrap_or(self.names.len());
            if place == MAX_COLUMNS {
                return Err(too_wide());
            }
            if self.places.insert(key, place).is_none() {
                self.names.push(name.trim().to_owned());
            }
            cells.resize(cells.len().max(place + 1), String::new());
            if !cells[place].is_empty() {
                let name = &self.names[place];
                return Err(remark!(
                    "it has the key `{name}` twice.",
                    "`{name}` anahtarı iki kez geçiyor."
                ));
            }
            cells[place] = match value {
                Value::Null => String::new(),
                Value::String(text) => text.trim().to_owned(),
                other => other.to_string(),
            };
        }
        Ok(cells)
    }
}

#[cfg(test)]
mod tests {
    use super::of_json;

    #[test]
    fn numbers_keep_their_digits() {
        let line = r#"{"a": 12345678901234567890123, "b": 1.10, "c": [0.12345678901234567891]}"#;
        let cells = [
            "12345678901234567890123",
            "1.10",
            r#"["0.12345678901234567891"]"#,
        ];
        for text in [format!("{line}\n{line}"), format!("[{line},\n {line}]")] {
            assert_eq!(of_json(&text, &[]).unwrap().rows[1].cells, cells);
        }
    }
}
