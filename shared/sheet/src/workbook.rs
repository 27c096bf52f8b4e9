//! Excel workbooks, read cell by cell, since one cell far down would make a grid of gigabytes.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::header::{self, ROWS_SEARCHED};
use crate::{MAX_COLUMNS, MAX_ROWS, MAX_TEXT_BYTES, Row, Table, too_many, too_much_text, too_wide};

const MAX_UNPACKED_BYTES: u64 = 128 << 20;
const MAX_SHEETS: usize = 20;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn unreadable<E>(_: E) -> String {
    "The file is not an Excel workbook, or is damaged or has a password. Save it again as .xlsx."
        .into()
}

/// The first visible sheet that has the wanted columns, or else the first that has anything.
pub fn read(bytes: &[u8], wanted: &[&str]) -> Result<Table, String> {
    check_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter();
    let shown =
        sheets.filter(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    let mut chosen = None;
    for name in Vec::from_iter(shown.take(MAX_SHEETS).map(|sheet| sheet.name.clone())) {
        let top = rows(&mut workbook, &name, ROWS_SEARCHED)?;
        if header::find(&top, wanted).is_some() {
            chosen = Some(name);
            break;
        }
        chosen = chosen.or(Some(name).filter(|_| !top.is_empty()));
    }
    let rows = rows(
        &mut workbook,
        &chosen.ok_or("The file is empty.")?,
        MAX_ROWS + 1,
    )?;
    if rows.len() > MAX_ROWS {
        return Err(too_many());
    }
    header::table(rows, wanted)
}

/// By unpacking, since an archive can lie about its sizes.
fn check_size(bytes: &[u8]) -> Result<(), String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut left = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        left -= io::copy(&mut part.take(left), &mut io::sink()).map_err(unreadable)?;
        if left == 0 {
            return Err(format!(
                "The workbook unpacks to over {} MB.",
                MAX_UNPACKED_BYTES >> 20
            ));
        }
    }
    Ok(())
}

fn rows(workbook: &mut Workbook, sheet: &str, most: usize) -> Result<Vec<Row>, String> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut rows, mut bytes) = (Vec::<Row>::new(), 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (text, (row, column)) = (shown(cell.get_value()), cell.get_position());
        let (number, column) = (row as usize + 1, column as usize);
        bytes += text.len();
        if bytes > MAX_TEXT_BYTES {
            return Err(too_much_text());
        } else if text.is_empty() {
            continue;
        }
        if rows.last().is_none_or(|last| last.number != number) {
            if rows.len() == most {
                break;
            }
            rows.push(Row {
                number,
                ..Row::default()
            });
        }
        match rows.last_mut() {
            Some(row) if column < MAX_COLUMNS => {
                row.cells
                    .resize(row.cells.len().max(column + 1), String::new());
                row.cells[column] = text;
            }
            Some(row) => row.flaw = Some(too_wide()),
            None => {}
        }
    }
    Ok(rows)
}

fn shown(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => digits(*number),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::DateTime(time) => moment(time),
        DataRef::Error(error) => error.to_string(),
    }
}

/// Excel shows fifteen digits, which hides what 0.1 + 0.2 leaves over.
pub fn digits(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().unwrap_or(number);
    match rounded == 0.0 || (1e-15..1e21).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:E}"),
    }
}

/// A date in the order of ISO 8601, or hours, minutes and seconds.
pub fn moment(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        return format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
