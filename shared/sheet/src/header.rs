//! Finds a table's header under any titles, by the columns that the request needs.

use std::collections::HashSet;

use deunicode::deunicode;
use moratus_core::text::shorten;

use crate::{Row, Table};

pub const ROWS_SEARCHED: usize = 40;
/// A title that is one of the header's names stands within this many rows of it.
const TITLE_REACH: usize = 3;
const TOTALS: [&str; 5] = ["total", "totals", "grandtotal", "toplam", "geneltoplam"];
const MAX_NAME_WORDS: usize = 4;
const MAX_QUOTED_CHARS: usize = 60;

/// `ŞİRKET ADI`, `Şirket adı` and `sirket_adi` are one name.
pub fn folded(name: &str) -> String {
    let plain = deunicode(name).to_lowercase();
    plain
        .chars()
        .filter(|c| !c.is_whitespace() && !"_-?".contains(*c))
        .collect()
}

fn filled(row: &Row) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// The place of the row that has every wanted name.
pub fn find(rows: &[Row], wanted: &[&str]) -> Option<usize> {
    let has_all = |row: &Row| {
        let names: HashSet<String> = row.cells.iter().map(|cell| folded(cell)).collect();
        wanted.iter().all(|name| names.contains(&folded(name)))
    };
    let first = rows.iter().take(ROWS_SEARCHED).position(has_all)?;
    let mut near = rows.iter().enumerate().skip(first).take(TITLE_REACH + 1);
    let wider = near.find(|(_, row)| filled(row) > 1 && has_all(row));
    Some(wider.map_or(first, |(place, _)| place))
}

/// Where no name helps: the first of the fullest rows near the top.
pub fn guess(rows: &[Row]) -> Option<usize> {
    let early = rows.iter().take(ROWS_SEARCHED / 4).enumerate();
    early
        .min_by_key(|(_, row)| std::cmp::Reverse(filled(row)))
        .map(|(place, _)| place)
}

pub fn table(mut rows: Vec<Row>, wanted: &[&str]) -> Result<Table, String> {
    let found = find(&rows, wanted);
    let place = found.or_else(|| guess(&rows)).ok_or("The file is empty.")?;
    let mut body = rows.split_off(place + 1);
    let header = rows.swap_remove(place);
    if let Some(flaw) = header.flaw {
        return Err(format!("Row {}: {flaw}", header.number));
    }
    if found.is_none() && wanted == [crate::item::INPUT] && filled(&header) == 1 {
        check_lone_name(&header, &body)?;
    }
    // Exports that were joined repeat it.
    body.retain(|row| row.cells != header.cells);
    if filled(&header) > 1 {
        if body.first().is_some_and(is_units) {
            body.remove(0);
        }
        if let Some(last) = body.last_mut().filter(|last| is_total(last)) {
            last.flaw = Some("it looks like a total. If it is an item, move it up.".to_owned());
        }
    }
    let is_used = |column: &usize| {
        let has_it = |row: &Row| row.cells.get(*column).is_some_and(|cell| !cell.is_empty());
        has_it(&header) || body.iter().any(has_it)
    };
    let used = Vec::from_iter((0..header.cells.len()).filter(is_used));
    for row in &mut body {
        let mut take = |column: &usize| row.cells.get_mut(*column).map(std::mem::take);
        row.cells = used
            .iter()
            .map(|column| take(column).unwrap_or_default())
            .collect();
    }
    Ok(Table {
        columns: used
            .iter()
            .map(|column| header.cells[*column].clone())
            .collect(),
        rows: body,
    })
}

/// Such as `(kg)`, `[TL]` and a dash for none, right under the names.
fn is_units(row: &Row) -> bool {
    let is_unit = |cell: &String| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    row.cells
        .iter()
        .all(|cell| cell.trim_matches('-').is_empty() || is_unit(cell))
}

/// A firm may be called Total, so such a row is reported and not dropped.
fn is_total(row: &Row) -> bool {
    let mut words = row
        .cells
        .iter()
        .filter(|cell| cell.contains(char::is_alphabetic));
    let is_label = |cell: &String| TOTALS.contains(&folded(cell).trim_end_matches(':'));
    words.next().is_some_and(is_label) && words.next().is_none()
}

/// With one column of any name, nothing but its look tells a header from a title or a request.
fn check_lone_name(header: &Row, body: &[Row]) -> Result<(), String> {
    let name = header.cells.concat();
    let stands_apart = matches!(body, [first, second, ..]
        if first.number > header.number + 1 && second.number == first.number + 1);
    if !stands_apart
        && name.split_whitespace().count() <= MAX_NAME_WORDS
        && !name.ends_with(['?', '.'])
    {
        return Ok(());
    }
    Err(format!(
        "Row {}, \"{}\", may be a title, the column's name or a request. Head the column `input`, name it in a `template`, or save plain lines as .txt.",
        header.number,
        shorten(&name, MAX_QUOTED_CHARS)
    ))
}
