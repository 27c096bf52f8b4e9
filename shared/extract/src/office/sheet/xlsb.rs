//! Excel's `.xlsb`. Of its number formats, `calamine` tells only dates from the rest.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsb};

use super::{NumberFormat, Workbook, boolean, text_cell};
use crate::Cell;
use crate::office::{Error, Result, Writer};

pub fn read(bytes: &[u8], out: &mut Writer) -> Result<()> {
    let mut file = Xlsb::new(Cursor::new(bytes)).map_err(|_| Error::Damaged)?;
    let (mut workbook, is_1904) = (Workbook::new(out), file.has_1904_epoch());
    let mut sheets = file.sheets_metadata().to_vec();
    sheets.retain(|it| it.typ == SheetType::WorkSheet);
    for listed in sheets {
        let Some(mut sheet) = workbook.start(&listed.name, listed.visible != SheetVisible::Visible)
        else {
            continue;
        };
        sheet.merges = file
            .merge_cells_by_sheet_name(&listed.name)
            .map_err(|_| Error::Damaged)?;
        let mut cells = file
            .worksheet_cells_reader(&listed.name)
            .map_err(|_| Error::Damaged)?;
        while let Some(next) = cells.next_cell().map_err(|_| Error::Damaged)?
            && sheet.put(next.get_position(), cell(next.get_value(), is_1904))
        {}
        workbook.write(sheet);
    }
    Ok(())
}

fn cell(value: &DataRef, is_1904: bool) -> Cell {
    let number = |code, number| NumberFormat::parse(code).cell(number, is_1904);
    match value {
        DataRef::Empty => Cell::default(),
        DataRef::Int(whole) => number("", *whole as f64),
        DataRef::Float(float) => number("", *float),
        DataRef::DateTime(time) if time.is_duration() => number("[h]", time.as_f64()),
        DataRef::DateTime(time) => number("yyyy", time.as_f64()),
        DataRef::Bool(truth) => boolean(*truth),
        DataRef::Error(error) => Cell::new(&error.to_string()),
        DataRef::SharedString(text) => text_cell(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text_cell(text)
        }
    }
}
