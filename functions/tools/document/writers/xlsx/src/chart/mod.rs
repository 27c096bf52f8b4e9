//! A native chart that follows its cells: a table's, or else its own on a sheet of its own.

mod binding;
mod drawing;

use moratus_markdown::model::{self, Alignment};
use moratus_writer_common::numbers::{decimals_for, grouped};
use rust_xlsxwriter::{Worksheet, XlsxError};

use crate::measure;
use crate::sheet::{Book, Sheet};
use crate::style::Style;
use crate::text::Text;
use crate::values::{Value, digits_format};
pub use binding::Binding;
use drawing::{drawing, size};

/// In pixels.
const WIDTHS: (f64, f64) = (90.0, 260.0);
/// Under more rows than this, the chart would open out of sight.
const MAX_ROWS_ABOVE: u32 = 12;

pub fn sheet(book: &mut Book, name: &str, chart: &model::Chart) -> Result<Worksheet, XlsxError> {
    let language = &book.document.language;
    let labels = chart.labels.iter().map(|label| (Text::plain(label), None));
    let mut columns = vec![(
        Text::plain(language.word("Category", "Kategori")),
        Alignment::Left,
        labels.collect::<Vec<_>>(),
    )];
    for (index, series) in chart.series.iter().enumerate() {
        let header = match series.name.as_str() {
            "" if chart.series.len() == 1 => language.word("Value", "Değer").to_owned(),
            "" => format!("{} {}", language.word("Series", "Seri"), index + 1),
            name => name.to_owned(),
        };
        let decimals = decimals_for(series.values.iter().flatten().copied());
        let shown = |value: &Option<f64>| {
            value
                .map(|value| grouped(value, decimals, language))
                .unwrap_or_default()
        };
        let cells = series.values.iter().map(|value| {
            (
                Text::plain(&shown(value)),
                value.map(|number| Value {
                    number,
                    format: digits_format(true, decimals),
                }),
            )
        });
        columns.push((Text::plain(&header), Alignment::Right, cells.collect()));
    }
    let widths = columns.iter().map(|(header, alignment, cells)| {
        let texts = cells.iter().map(|(text, _)| text).chain([header]);
        let widest = texts
            .map(|text| measure::width(text, &Style::header(*alignment)))
            .fold(0.0, f64::max);
        (widest + measure::INDENT).clamp(WIDTHS.0, WIDTHS.1)
    });
    let widths: Vec<f64> = widths.collect();

    let mut sheet = Sheet::new(book, name, &widths)?;
    let mut heights = vec![0.0_f64; chart.labels.len() + 1];
    for ((column, (header, alignment, cells)), width) in (0..).zip(columns).zip(&widths) {
        for (row, (text, value)) in [(header, None)].into_iter().chain(cells).enumerate() {
            let style = if row == 0 {
                Style::header(alignment)
            } else {
                Style::body(alignment)
            };
            heights[row] = heights[row].max(measure::height(&text, &style, *width));
            sheet.cell(row as u32, column, text, value.as_ref(), &style)?;
        }
    }
    for (row, height) in (0..).zip(heights) {
        sheet.set_height(row, height + if row == 0 { 10.0 } else { 5.0 })?;
    }
    let last = chart.labels.len() as u32;
    sheet.fix_header()?;
    sheet.trust_text(last)?;
    place(
        &mut sheet,
        &[(chart, Binding::own(chart))],
        last,
        widths.len(),
    )?;
    Ok(sheet.grid)
}

/// Under a short table, and else beside it.
pub fn place(
    sheet: &mut Sheet,
    charts: &[(&model::Chart, Binding)],
    last_row: u32,
    columns: usize,
) -> Result<(), XlsxError> {
    let (name, mut down) = (sheet.grid.name(), 8);
    for (chart, binding) in charts {
        let drawing = drawing(&name, chart, binding, sheet.book);
        if last_row <= MAX_ROWS_ABOVE {
            sheet
                .grid
                .insert_chart_with_offset(last_row + 2, 0, &drawing, 0, down)?;
        } else {
            sheet.grid.set_landscape().insert_chart_with_offset(
                1,
                columns as u16,
                &drawing,
                24,
                down,
            )?;
        }
        down += size(chart).1 + 16;
    }
    Ok(())
}
