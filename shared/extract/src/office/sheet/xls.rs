//! Excel's binary `.xls`.

use std::io::Cursor;

use office_oxide::xls::{CellValue, XlsDocument};

use super::xls_records::Details;
use super::{Area, NumberFormat, Workbook, boolean};
use crate::Cell;
use crate::office::flow::Block;
use crate::office::legacy::{INCOMPLETE, MEMORY_BYTES};
use crate::office::{Error, Result, Writer};

/// `records` is the file's workbook stream.
pub fn read(bytes: &[u8], records: Vec<u8>, out: &mut Writer) -> Result<()> {
    let (mut details, general) = (Details::read(&records), NumberFormat::default());
    drop(records);
    office_oxide::limits::set_max_memory_bytes(MEMORY_BYTES);
    let mut file =
        XlsDocument::from_reader(Cursor::new(bytes)).map_err(office_oxide::OfficeError::Xls)?;
    if file.truncated() {
        if out.grids.is_some() {
            return Err(Error::Damaged);
        }
        out.paragraph(INCOMPLETE);
    }
    let mut workbook = Workbook::new(out);
    for stored in std::mem::take(&mut file.sheets) {
        let Some(mut sheet) = workbook.start(&stored.name, stored.hidden) else {
            continue;
        };
        sheet.set_active(details.active.as_ref() == Some(&stored.name));
        for row in details.hidden_rows.remove(&stored.name).unwrap_or_default() {
            sheet.hide(row..row + 1);
        }
        'rows: for (row, values) in stored.rows.into_iter().enumerate() {
            for (column, value) in values.iter().enumerate() {
                let at = (row as u32, column as u32);
                let cell = match value {
                    CellValue::Empty => continue,
                    CellValue::String(text) => sheet.text(details.marked(at, text)),
                    CellValue::Bool(truth) => boolean(*truth),
                    CellValue::Error(_) => Cell::new(&value.as_text()),
                    CellValue::Number(number) => {
                        let style = stored.xf.get(row).and_then(|it| it.get(column));
                        let format = style.and_then(|it| details.formats.get(usize::from(*it)));
                        sheet.number(at, *number, format.unwrap_or(&general), details.is_1904)
                    }
                };
                if !sheet.put(at, cell) {
                    break 'rows;
                }
            }
        }
        for &(top, bottom, left, right) in &stored.merged_cells {
            let (start, end) = ((top.into(), left.into()), (bottom.into(), right.into()));
            sheet.merges.push(Area::new(start, end));
        }
        for it in &stored.comments {
            let author = it.author.as_deref().unwrap_or_default();
            sheet.comment(
                (it.row.into(), it.col.into()),
                author,
                vec![Block::text(&it.text)],
            );
        }
        sheet.drawings = details.drawings.remove(&stored.name).unwrap_or_default();
        workbook.write(sheet);
    }
    Ok(())
}
