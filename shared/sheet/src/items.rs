//! From a table's rows to items.

use std::collections::HashMap;

use moratus_core::locale::Locale;
use moratus_core::text::shorten;

use crate::header::folded;
use crate::item::{INPUT, Item, MAX_ITEMS};
use crate::remark::{Remark, remark};
use crate::template::{Part, Template};
use crate::{MAX_TEXT_BYTES, Row, Sheet, Table, too_many, too_much_text};

const ID: &str = "id";
pub const MAX_ID_CHARS: usize = 200;
pub const MAX_INPUT_BYTES: usize = 1 << 20;
const MAX_LISTED_CHARS: usize = 300;
/// What a spreadsheet shows for a formula that failed.
const CELL_ERRORS: &str = "#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! \
    #YOK #BAŞV! #DEĞER! #SAYI/0! #BÖL/0! #AD? #SAYI! #BOŞ!";

enum Piece<'a> {
    Text(&'a str),
    Cell { column: usize, is_optional: bool },
}

pub fn of(table: Table, template: Option<&Template>, locale: Locale) -> Result<Sheet, Remark> {
    let Table { columns, rows } = table;
    match rows.len() {
        0 => {
            return Err(remark!(
                "The file has no items.",
                "Dosyada çalıştırılacak satır yok."
            ));
        }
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
            Ok(input) if first != row.number => (
                input,
                Some(remark!(
                    "its id is that of row {first}.",
                    "kimliği {first}. satırınkiyle aynı."
                )),
            ),
            Ok(input) => (input, None),
            Err(flaw) => (String::new(), Some(flaw)),
        };
        bytes += input.len() + row.cells.iter().map(|cell| cell.len() + 3).sum::<usize>();
        if bytes > MAX_TEXT_BYTES {
            return Err(too_much_text());
        }
        items.push(Item {
            flaw: flaw.map(|it| it.of_row(row.number).problem(locale)),
            id,
            input,
            cells: row.cells,
            typed: row.typed,
            slot: None,
        });
    }
    Ok(Sheet {
        columns,
        items,
        warnings: Vec::new(),
    })
}

fn request_column(columns: &[String], id_column: Option<usize>) -> Result<&str, Remark> {
    if place_of(INPUT, columns)?.is_some() {
        return Ok(INPUT);
    }
    let others = columns.iter().enumerate();
    let mut others = others.filter(|(place, name)| Some(*place) != id_column && !name.is_empty());
    match (others.next(), others.next()) {
        (Some((_, only)), None) => Ok(only),
        _ => {
            let all = listed(columns);
            Err(remark!(
                "No column is named `input`, so give a `template` that names the columns to use. The columns are: {all}.",
                "`input` adında bir sütun yok, bu yüzden istekte kullanılacak sütunları belirtin. Sütunlar: {all}."
            ))
        }
    }
}

fn bound<'a>(part: &'a Part, columns: &[String]) -> Result<Piece<'a>, Remark> {
    match part {
        Part::Text(text) => Ok(Piece::Text(text)),
        Part::Column { name, is_optional } => {
            let missing = || {
                let all = listed(columns);
                remark!(
                    "The template names `{name}`, and no column is called that. The columns are: {all}.",
                    "İstekte `{name}` geçiyor, ancak bu adda bir sütun yok. Sütunlar: {all}."
                )
            };
            Ok(Piece::Cell {
                column: place_of(name, columns)?.ok_or_else(missing)?,
                is_optional: *is_optional,
            })
        }
    }
}

fn place_of(name: &str, columns: &[String]) -> Result<Option<usize>, Remark> {
    let wanted = folded(name);
    let mut places =
        Vec::from_iter((0..columns.len()).filter(|at| folded(&columns[*at]) == wanted));
    if places.len() < 2 {
        return Ok(places.pop());
    }
    places.retain(|at| columns[*at] == name);
    match places[..] {
        [exact] => Ok(Some(exact)),
        _ => Err(remark!(
            "More than one column is called `{name}`. Rename all but one.",
            "Birden çok sütunun adı `{name}`. Biri dışındakilerin adını değiştirin."
        )),
    }
}

fn listed(columns: &[String]) -> String {
    shorten(&columns.join(", "), MAX_LISTED_CHARS)
}

fn request(row: &Row, pieces: &[Piece], columns: &[String]) -> Result<String, Remark> {
    row.flaw.clone().map_or(Ok(()), Err)?;
    let mut texts = Vec::new();
    for piece in pieces {
        texts.push(match *piece {
            Piece::Text(text) => text,
            Piece::Cell {
                column,
                is_optional,
            } => match (row.cells[column].as_str(), &columns[column]) {
                (cell, _) if !cell.is_empty() && !is_error(cell) => cell,
                _ if is_optional => "",
                ("", name) => return Err(remark!("`{name}` is empty.", "`{name}` boş.")),
                (error, name) => {
                    return Err(remark!(
                        "`{name}` holds the error {error}.",
                        "`{name}` hücresinde {error} hatası var."
                    ));
                }
            },
        });
    }
    if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_INPUT_BYTES {
        return Err(remark!(
            "its request is longer than {MAX_INPUT_BYTES} bytes.",
            "isteği {MAX_INPUT_BYTES} bayttan uzun."
        ));
    }
    let input = texts.concat();
    (!input.trim().is_empty())
        .then_some(input)
        .ok_or_else(|| remark!("its request is empty.", "isteği boş."))
}

fn is_error(cell: &str) -> bool {
    CELL_ERRORS.split(' ').any(|it| it == cell)
        || cell
            .strip_prefix("Err:")
            .is_some_and(|it| it.parse::<u16>().is_ok())
        || cell.starts_with("[not calculated")
}
