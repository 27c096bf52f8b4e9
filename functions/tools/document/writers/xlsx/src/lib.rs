//! A document as an Excel workbook: a sheet for each table with its charts, one for the text around
//! them, one for the sources, and one for the evidence of its figures.

mod cells;
mod chart;
mod evidence;
mod measure;
mod names;
mod outline;
mod overview;
mod sheet;
mod sources;
mod style;
mod table;
mod text;
mod values;

use moratus_markdown::model::Document;
use moratus_writer_common::look::Palette;
use moratus_writer_common::{Options, WriteError, Written};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, XlsxError};

pub use cells::{parts, readings};
use outline::Outline;
use sheet::Book;
pub use values::{Reading, Value, digits_format};

/// Tables and charts together. Each is a sheet, and Excel is slow to open thousands.
pub const MAX_SHEETS: usize = 2_000;
/// Excel's own limit.
const MAX_ROWS: usize = 1 << 20;
/// The rest of the time goes to compressing.
const SHEETS_SHARE: f64 = 0.6;

pub fn write(document: &Document, options: Options) -> Result<Written, WriteError> {
    let outline = Outline::of(document);
    check_size(&outline)?;
    let mut book = Book::new(document, &outline.sources, Palette::of(options.template));
    if options.max_pages.is_some() {
        let message = "A workbook has no pages, so max_pages was ignored.";
        book.warnings.add("max_pages_ignored", message);
    }
    let bytes = assemble(&outline, &mut book, options).map_err(WriteError::failed)?;
    (options.progress)(1.0);
    let warnings = book.warnings.into_vec();
    Ok(Written {
        bytes,
        pages: None,
        warnings,
    })
}

fn check_size(outline: &Outline) -> Result<(), WriteError> {
    let sheets = outline.tables.len()
        + outline.charts.len()
        + outline.bound.values().map(Vec::len).sum::<usize>();
    if sheets > MAX_SHEETS {
        return Err(WriteError::TooLarge(format!(
            "The document has {sheets} tables and charts, and a workbook takes {MAX_SHEETS}. Join tables, or make several workbooks."
        )));
    }
    if outline.lines.len() > MAX_ROWS {
        return Err(WriteError::TooLarge(format!(
            "The text needs more than the {MAX_ROWS} rows of a sheet. Shorten it, or make several workbooks."
        )));
    }
    Ok(())
}

fn assemble(
    outline: &Outline,
    book: &mut Book,
    Options {
        progress, evidence, ..
    }: Options,
) -> Result<Vec<u8>, XlsxError> {
    let total = (outline.cells() + outline.lines.len()).max(1) as f64;
    let mut done = 0;
    let mut advance = |cells: usize| {
        done += cells;
        progress(SHEETS_SHARE * (done as f64 / total).min(1.0));
    };

    let mut sheets = Vec::new();
    for (name, table) in &outline.tables {
        sheets.push(table::sheet(
            book,
            name,
            table,
            outline
                .bound
                .get(&std::ptr::from_ref(*table))
                .map_or(&[], Vec::as_slice),
            &mut advance,
        )?);
    }
    for (name, chart) in &outline.charts {
        sheets.push(chart::sheet(book, name, chart)?);
        advance(chart.labels.len() * chart.series.len());
    }
    if outline.needs_overview() {
        let place = if outline.is_mostly_data() {
            sheets.len()
        } else {
            0
        };
        sheets.insert(place, overview::sheet(book, outline, &mut advance)?);
    }
    if !book.document.notes.is_empty() {
        sheets.push(sources::sheet(book)?);
    }

    if !evidence.is_empty() {
        sheets.push(evidence::sheet(book, &outline.evidence, evidence)?);
    }
    let mut workbook = Workbook::new();
    let created = ExcelDateTime::parse_from_str(&book.document.created)?;
    let properties = DocProperties::new().set_title(&book.document.title);
    workbook.set_properties(&properties.set_creation_datetime(&created));
    for sheet in sheets {
        workbook.push_worksheet(sheet);
    }
    workbook.save_to_buffer()
}
