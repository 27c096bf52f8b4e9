//! From a table's rows to items.

use std::collections::HashMap;

use moratus_core::problem::{Code, Problem};
use moratus_core::text::shorten;

use crate::header::folded;
use crate::item::{INPUT, Item, MAX_ITEMS};
use crate::template::{Part, Template};
use crate::{MAX_TEXT_BYTES, Row, Sheet, Table, too_many, too_much_text};

const ID: &str = "id";
pub const MAX_ID_CHARS: usize = 200;
pub const MAX_INPUT_BYTES: usize = 1 << 20;
const MAX_LISTED_CHARS: usize = 300;
/// What a spreadsheet shows for a formula that failed.
const CELL_ERRORS: [&str; 7] = [
    "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!",
];

enum Piece<'a> {
    Text(&'a str),
    Cell { column: usize, is_optional: bool },
}

pub fn of(table: Table, template: Option<&Template>) -> Result<Sheet, String> {
    let Table { columns, rows } = table;
    match rows.len() {
        0 => return Err("The file has no items.".to_owned()),
        1..=MAX_ITEMS => {}
        _ => return Err(too_many()),
    }
    let id_column = place_of(ID, &columns)?;
    let plain;
    let template = match template {
        Some(template) => template,
        None => {
            plain = Template::of_column(request_column(&columns, id_column)?);
            &plain
        }
    };
    let pieces = template.0.iter().map(|part| bound(part, &columns));
    let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
    let (mut items, mut rows_by_id, mut bytes) = (Vec::new(), HashMap::new(), 0);
    for (place, row) in (1..).zip(rows) {
        let given = id_column
            .map(|column| &row.cells[column])
            .filter(|id| !id.is_empty());
        let id = given.map_or_else(|| format!("{place}"), |id| shorten(id, MAX_ID_CHARS));
        let first = *rows_by_id.entry(id.clone()).or_insert(row.number);
        let (input, flaw) = match request(&row, &pieces, &columns) {
            Ok(input) if first != row.number => {
                (input, Some(format!("its id is that of row {first}.")))
            }
            Ok(input) => (input, None),
            Err(flaw) => (String::new(), Some(flaw)),
        };
        bytes += input.len() + row.cells.iter().map(|cell| cell.len() + 3).sum::<usize>();
        if bytes > MAX_TEXT_BYTES {
            return Err(too_much_text());
        }
        let problem =
            |flaw| Problem::new(Code::InvalidRequest, format!("Row {}: {flaw}", row.number));
        items.push(Item {
            flaw: flaw.map(problem),
            id,
            input,
            cells: row.cells,
            slot: None,
        });
    }
    Ok(Sheet { columns, items })
}

fn request_column(columns: &[String], id_column: Option<usize>) -> Result<&str, String> {
    if place_of(INPUT, columns)?.is_some() {
        return Ok(INPUT);
    }
    let others = columns.iter().enumerate();
    let mut others = others.filter(|(place, name)| Some(*place) != id_column && !name.is_empty());
    match (others.next(), others.next()) {
        (Some((_, only)), None) => Ok(only),
        _ => Err(format!(
            "No column is named `input`, so give a `template` that names the columns to use. {}",
            listed(columns)
        )),
    }
}

fn bound<'a>(part: &'a Part, columns: &[String]) -> Result<Piece<'a>, String> {
    match part {
        Part::Text(text) => Ok(Piece::Text(text)),
        Part::Column { name, is_optional } => {
            let missing = || {
                format!(
                    "The template names `{name}`, and no column is called that. {}",
                    listed(columns)
                )
            };
            Ok(Piece::Cell {
                column: place_of(name, columns)?.ok_or_else(missing)?,
                is_optional: *is_optional,
            })
        }
    }
}

fn place_of(name: &str, columns: &[String]) -> Result<Option<usize>, String> {
    let wanted = folded(name);
    let mut places =
        Vec::from_iter((0..columns.len()).filter(|at| folded(&columns[*at]) == wanted));
    if places.len() < 2 {
        return Ok(places.pop());
    }
    places.retain(|at| columns[*at] == name);
    match places[..] {
        [exact] => Ok(Some(exact)),
        _ => Err(format!(
            "More than one column is called `{name}`. Rename all but one."
        )),
    }
}

fn listed(columns: &[String]) -> String {
    format!(
        "The columns are: {}.",
        shorten(&columns.join(", "), MAX_LISTED_CHARS)
    )
}

fn request(row: &Row, pieces: &[Piece], columns: &[String]) -> Result<String, String> {
    row.flaw.clone().map_or(Ok(()), Err)?;
    let mut texts = Vec::new();
    for piece in pieces {
        texts.push(match *piece {
            Piece::Text(text) => text,
            Piece::Cell {
                column,
                is_optional,
            } => match row.cells[column].as_str() {
                cell if !cell.is_empty() && !CELL_ERRORS.contains(&cell) => cell,
                _ if is_optional => "",
                "" => return Err(format!("`{}` is empty.", columns[column])),
                error => return Err(format!("`{}` holds the error {error}.", columns[column])),
            },
        });
    }
    if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_INPUT_BYTES {
        return Err(format!(
            "its request is longer than {MAX_INPUT_BYTES} bytes."
        ));
    }
    let input = texts.concat();
    (!input.trim().is_empty())
        .then_some(input)
        .ok_or_else(|| "its request is empty.".to_owned())
}
