//! A table as a sheet that can be sorted, filtered and summed.

use moratus_markdown::model::{Alignment, Chart, Row, Table};
use moratus_markdown::text::excerpt;
use moratus_writer_common::look::MUTED;
use rust_xlsxwriter::utility::row_col_to_cell;
use rust_xlsxwriter::{Worksheet, XlsxError};

use crate::cells::{first_row, parts, readings};
use crate::chart::{self, Binding};
use crate::measure;
use crate::sheet::{Book, Sheet};
use crate::style::{Paint, Style};
use crate::text::{Text, marks};
use crate::values::Reading;

/// In pixels.
const MIN_WIDTH: f64 = 64.0;
const MAX_WIDTH: f64 = 400.0;
/// A header wraps rather than widen its column past this.
const MAX_HEADER_WIDTH: f64 = 190.0;
const FILTER_BUTTON: f64 = 22.0;
const GUTTER: f64 = 12.0;
const ROW_PADDING: f64 = 5.0;

struct Column {
    header: Text,
    cells: Vec<(Text, Reading)>,
    alignment: Alignment,
    width: f64,
}

pub fn sheet(
    book: &mut Book,
    name: &str,
    table: &Table,
    charts: &[(&Chart, Binding)],
    advance: &mut dyn FnMut(usize),
) -> Result<Worksheet, XlsxError> {
    let mut columns: Vec<Column> = (0..table.alignments.len())
        .map(|index| column(book, table, index))
        .collect();
    let citations = citations(book, table, &columns);
    let cited = citations.is_some().then_some(columns.len() as u16);
    columns.extend(citations);
    let widths: Vec<f64> = columns.iter().map(|column| column.width).collect();
    let mut sheet = Sheet::new(book, name, &widths)?;
    let first = first_row(table);
    let last = (first + table.rows.len() as u32).saturating_sub(1);
    if table.header.is_some() {
        header(
            &mut sheet,
            &columns,
            last - u32::from(ends_with_total(table)),
        )?;
    }
    sheet.trust_text(last)?;

    for (index, source) in table.rows.iter().enumerate() {
        let row = first + index as u32;
        let mut height = 0.0_f64;
        for (at, column) in (0..).zip(&mut columns) {
            let (text, reading) = std::mem::take(&mut column.cells[index]);
            let mut style = Style::body(column.alignment);
            if cited == Some(at) {
                style.colour = Paint::Fixed(MUTED);
                if let Some(note) = source.iter().find_map(|cell| parts(cell).1.first()) {
                    sheet.jump(row, at, sheet.book.sources, note + 1);
                }
            }
            if matches!(reading, Reading::Ambiguous) {
                let message = format!(
                    "\"{}\" in {} of \"{name}\" can be read in two ways, so it stays text. Write the whole column as the document's language does.",
                    excerpt(&text.words(), 40),
                    row_col_to_cell(row, at)
                );
                sheet.book.warnings.add("ambiguous_value", message);
            }
            height = height.max(measure::height(&text, &style, column.width));
            match table
                .formulas
                .get(&(index, usize::from(at)))
                .filter(|it| it.result.is_some())
            {
                Some(formula) => sheet.formula(row, at, formula, &text, &style)?,
                None => sheet.cell(row, at, text, reading.value(), &style)?,
            }
        }
        sheet.set_height(row, height + ROW_PADDING)?;
        advance(table.alignments.len());
    }
    if sheet.book.document.reads_right_to_left(table) {
        sheet.grid.set_right_to_left(true);
    }
    chart::place(&mut sheet, charts, last, widths.len())?;
    Ok(sheet.grid)
}

fn header(sheet: &mut Sheet, columns: &[Column], last_row: u32) -> Result<(), XlsxError> {
    let mut height = 0.0_f64;
    for (at, column) in (0..).zip(columns) {
        let style = Style::header(column.alignment);
        height = height.max(measure::height(&column.header, &style, column.width));
        sheet.text(0, at, column.header.clone(), &style)?;
    }
    sheet.set_height(0, height + 10.0)?;
    sheet
        .grid
        .autofilter(0, 0, last_row, columns.len().saturating_sub(1) as u16)?;
    sheet.fix_header()
}

/// A last row that alone begins in bold, which sorting should leave where it is.
fn ends_with_total(table: &Table) -> bool {
    let is_bold = |row: &Row| {
        row.first()
            .is_some_and(|cell| Text::of(parts(cell).0).format().bold)
    };
    matches!(table.rows.as_slice(), [others @ .., last] if others.len() > 1 && is_bold(last) && !others.iter().any(is_bold))
}

fn column(book: &Book, table: &Table, index: usize) -> Column {
    let header = table.header.as_ref().map_or(&[][..], |row| &row[index]);
    let texts: Vec<Text> = table
        .rows
        .iter()
        .map(|row| Text::of(parts(&row[index]).0))
        .collect();
    let readings = readings(table, index, &book.document.language);
    let numbers = readings
        .iter()
        .filter(|reading| matches!(reading, Reading::Number(_)))
        .count();
    let filled = texts.iter().filter(|text| !text.runs.is_empty()).count();
    let alignment = match table.alignments[index] {
        Alignment::Left if index > 0 && numbers * 2 > filled => Alignment::Right,
        alignment => alignment,
    };
    fitted(
        Text::of(header),
        texts.into_iter().zip(readings).collect(),
        alignment,
    )
}

fn fitted(header: Text, cells: Vec<(Text, Reading)>, alignment: Alignment) -> Column {
    let body = Style::body(alignment);
    let widest = cells
        .iter()
        .map(|(text, _)| measure::width(text, &body))
        .fold(0.0, f64::max)
        + GUTTER;
    let button = match alignment {
        Alignment::Left => FILTER_BUTTON,
        Alignment::Center => 2.0 * FILTER_BUTTON,
        Alignment::Right => GUTTER,
    };
    let titled =
        (measure::width(&header, &Style::header(alignment)) + button).min(MAX_HEADER_WIDTH);

    // Very long text needs width, since a row's height is limited.
    let limit = (widest / 20.0).clamp(MAX_WIDTH, 3.0 * MAX_WIDTH);
    let width = widest.max(titled).clamp(MIN_WIDTH, limit);
    Column {
        header,
        cells,
        alignment,
        width,
    }
}

/// A last column with each row's citations. Where several columns cite, it says which did.
fn citations(book: &Book, table: &Table, columns: &[Column]) -> Option<Column> {
    let cites = |index: &usize| {
        table
            .rows
            .iter()
            .any(|row| !parts(&row[*index]).1.is_empty())
    };
    let citing: Vec<usize> = (0..columns.len()).filter(cites).collect();
    if citing.is_empty() {
        return None;
    }
    let label = |index: usize| match excerpt(&columns[index].header.words(), 30) {
        _ if citing.len() == 1 => String::new(),
        title if title.is_empty() => {
            rust_xlsxwriter::utility::column_number_to_name(index as u16) + " "
        }
        title => title + " ",
    };
    let labels: Vec<String> = citing.iter().copied().map(label).collect();
    let cell = |row: &Row| {
        let notes = citing
            .iter()
            .map(|index| parts(&row[*index]).1)
            .zip(&labels);
        let entries: Vec<String> = notes
            .filter(|(notes, _)| !notes.is_empty())
            .map(|(notes, label)| format!("{label}{}", marks(notes)))
            .collect();
        (Text::plain(&entries.join("; ")), Reading::Text)
    };
    let language = &book.document.language;
    let mut title = language.word("Source", "Kaynak");
    if columns.iter().any(|column| column.header.words() == title) {
        title = language.word("Citation", "Atıf");
    }
    Some(fitted(
        Text::plain(title),
        table.rows.iter().map(cell).collect(),
        Alignment::Left,
    ))
}
