//! A chart's data as cells, and a native chart that follows them.

use moratus_markdown::language::Language;
use moratus_markdown::model::{self, Alignment, ChartKind};
use moratus_writer_common::chart::{has_legend, labels_values, title};
use moratus_writer_common::look::{ACCENT, GRID, MUTED, RULE, SOFT_INK, series_colour};
use moratus_writer_common::numbers::{decimals_for, grouped};
use rust_xlsxwriter::{
    Chart, ChartAxisLabelPosition, ChartAxisTickType, ChartDataLabel, ChartDataLabelPosition,
    ChartFont, ChartFormat, ChartLegendPosition, ChartLine, ChartMarker, ChartMarkerType,
    ChartPoint, ChartSeries, ChartSolidFill, ChartType, Worksheet, XlsxError,
};

use crate::measure;
use crate::sheet::{Book, Sheet};
use crate::style::Style;
use crate::text::Text;
use crate::values::{Value, digits_format};

/// In pixels.
const SIZE: (u32, u32) = (640, 340);
const WIDTHS: (f64, f64) = (90.0, 260.0);
/// Under more rows than this, the chart would open out of sight.
const MAX_ROWS_ABOVE: usize = 8;
const MAX_DOTTED_LABELS: usize = 30;
const MIN_WHOLE_RANGE: f64 = 20.0;

pub fn sheet(book: &mut Book, name: &str, chart: &model::Chart) -> Result<Worksheet, XlsxError> {
    let language = &book.document.language;
    let decimals = decimals_for(
        chart
            .series
            .iter()
            .flat_map(|series| series.values.iter().flatten().copied()),
    );
    let format = digits_format(true, decimals);
    let corner = if looks_like_reference(title(chart)) {
        title(chart)
    } else {
        language.word("Category", "Kategori")
    };
    let labels = chart.labels.iter().map(|label| (Text::plain(label), None));
    let mut columns = vec![(
        Text::plain(corner),
        Alignment::Left,
        labels.collect::<Vec<_>>(),
    )];
    for (index, series) in chart.series.iter().enumerate() {
        let header = match series.name.as_str() {
            "" if chart.series.len() == 1 => language.word("Value", "Değer").to_owned(),
            "" => format!("{} {}", language.word("Series", "Seri"), index + 1),
            name => name.to_owned(),
        };
        let shown = |value: &Option<f64>| {
            value
                .map(|value| grouped(value, decimals, language))
                .unwrap_or_default()
        };
        let cells = series
            .values
            .iter()
            .map(|value| (Text::plain(&shown(value)), *value));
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
        for (row, (text, number)) in [(header, None)].into_iter().chain(cells).enumerate() {
            let style = if row == 0 {
                Style::header(alignment)
            } else {
                Style::body(alignment)
            };
            heights[row] = heights[row].max(measure::height(&text, &style, *width));
            let value = number.map(|number| Value {
                number,
                format: format.clone(),
            });
            sheet.cell(row as u32, column, text, value.as_ref(), &style)?;
        }
    }
    for (row, height) in (0..).zip(heights) {
        sheet.set_height(row, height + if row == 0 { 10.0 } else { 5.0 })?;
    }
    let last = chart.labels.len() as u32;
    sheet.fix_header()?;
    sheet.trust_text(last)?;
    let drawing = drawing(name, chart, &format, language);
    if chart.labels.len() <= MAX_ROWS_ABOVE {
        sheet.grid.insert_chart(last + 2, 0, &drawing)?;
    } else {
        sheet.grid.set_landscape().insert_chart_with_offset(
            1,
            widths.len() as u16,
            &drawing,
            24,
            8,
        )?;
    }
    Ok(sheet.grid)
}

/// Such a title would be taken for a range, so it is given as a cell that holds it.
fn looks_like_reference(title: &str) -> bool {
    title.starts_with('=') || title.contains('!')
}

fn drawing(sheet: &str, chart: &model::Chart, format: &str, language: &Language) -> Chart {
    let mut drawing = Chart::new(match chart.kind {
        ChartKind::Bar => ChartType::Column,
        ChartKind::Line => ChartType::Line,
        ChartKind::Pie => ChartType::Pie,
    });
    drawing
        .set_width(SIZE.0)
        .set_height(SIZE.1)
        .set_alt_text(title(chart));
    drawing
        .chart_area()
        .set_format(ChartFormat::new().set_no_border());
    match title(chart) {
        "" => drawing.title().set_hidden(),
        title if looks_like_reference(title) => drawing.title().set_name((sheet, 0, 0)),
        title => drawing.title().set_name(title),
    }
    .set_font(font(ACCENT).set_size(13).set_bold());

    let last = chart.labels.len() as u32;
    for index in 0..chart.series.len() {
        let column = index as u16 + 1;
        let series = drawing.add_series();
        series
            .set_name((sheet, 0, column))
            .set_categories((sheet, 1, 0, last, 0))
            .set_values((sheet, 1, column, last, column));
        paint(series, chart, index);
        let mut label = ChartDataLabel::new();
        label
            .set_font(&font(SOFT_INK))
            .set_position(match chart.kind {
                ChartKind::Line => ChartDataLabelPosition::Above,
                ChartKind::Bar | ChartKind::Pie => ChartDataLabelPosition::OutsideEnd,
            });
        if chart.kind == ChartKind::Pie {
            series.set_data_label(
                label
                    .show_percentage()
                    .set_num_format(language.word("0%", "%0")),
            );
        } else if labels_values(chart) {
            series.set_data_label(label.show_value().set_num_format(format));
        }
    }

    let side = if chart.kind == ChartKind::Pie {
        ChartLegendPosition::Right
    } else {
        ChartLegendPosition::Bottom
    };
    match has_legend(chart) {
        true => drawing
            .legend()
            .set_position(side)
            .set_font(&font(SOFT_INK)),
        false => drawing.legend().set_hidden(),
    };
    if chart.kind != ChartKind::Pie {
        let (x, none) = (drawing.x_axis(), ChartAxisTickType::None);
        x.set_font(&font(SOFT_INK))
            .set_format(&mut line(RULE, 0.75))
            .set_major_tick_type(none);
        // Or the labels would lie across bars that go below zero.
        x.set_label_position(ChartAxisLabelPosition::Low);
        let y = drawing.y_axis().set_num_format(axis_format(chart));
        y.set_font(&font(MUTED))
            .set_format(ChartFormat::new().set_no_line())
            .set_major_tick_type(none);
        y.set_major_gridlines(true)
            .set_major_gridlines_line(&line(GRID, 0.75));
        // Left to itself, Excel cuts the foot off bars of similar height.
        if chart.kind == ChartKind::Bar
            && chart
                .series
                .iter()
                .flat_map(|series| series.values.iter().flatten())
                .all(|value| *value >= 0.0)
        {
            y.set_min(0);
        }
    }
    drawing
}

/// Excel picks the ticks, and over a narrow range they may have any decimals.
fn axis_format(chart: &model::Chart) -> &'static str {
    let values = chart
        .series
        .iter()
        .flat_map(|series| series.values.iter().flatten());
    let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), value| {
        (least.min(*value), most.max(*value))
    });
    let least = if chart.kind == ChartKind::Bar {
        least.min(0.0)
    } else {
        least
    };
    if most - least >= MIN_WHOLE_RANGE {
        "#,##0"
    } else {
        "General"
    }
}

fn paint(series: &mut ChartSeries, chart: &model::Chart, index: usize) {
    let colour = series_colour(index);
    match chart.kind {
        ChartKind::Bar => series
            .set_format(&mut fill(colour))
            .set_gap(55)
            .set_overlap(-6),
        ChartKind::Line => {
            let mut marker = ChartMarker::new();
            // A value between two gaps has no line to show it.
            if chart.labels.len() <= MAX_DOTTED_LABELS || chart.series[index].values.contains(&None)
            {
                marker
                    .set_type(ChartMarkerType::Circle)
                    .set_size(5)
                    .set_format(fill(colour).set_border(&line(colour, 0.75)));
            } else {
                marker.set_none();
            }
            series
                .set_format(&mut line(colour, 2.0))
                .set_marker(&marker)
                .set_smooth(false)
        }
        ChartKind::Pie => {
            let slice = |index| {
                ChartPoint::new()
                    .set_format(fill(series_colour(index)).set_border(&line("FFFFFF", 1.0)))
            };
            series.set_points(&(0..chart.labels.len()).map(slice).collect::<Vec<_>>())
        }
    };
}

fn font(colour: &str) -> ChartFont {
    ChartFont::new().set_size(10).set_color(colour).clone()
}

fn line(colour: &str, width: f64) -> ChartLine {
    ChartLine::new().set_color(colour).set_width(width).clone()
}

fn fill(colour: &str) -> ChartFormat {
    ChartFormat::new()
        .set_solid_fill(ChartSolidFill::new().set_color(colour))
        .clone()
}
