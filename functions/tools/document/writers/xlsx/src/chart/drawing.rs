//! A chart in Excel's own terms.

use moratus_markdown::model::{self, ChartKind};
use moratus_writer_common::chart::{Axis, Labels, axes, has_dots, has_legend, height, title};
use moratus_writer_common::look::{GRID, MUTED, Palette, RULE, SOFT_INK};
use rust_xlsxwriter::{
    Chart, ChartAxis, ChartAxisCrossing, ChartAxisLabelPosition, ChartAxisTickType, ChartDataLabel,
    ChartDataLabelPosition, ChartFont, ChartFormat, ChartLegendPosition, ChartLine, ChartMarker,
    ChartMarkerType, ChartPoint, ChartSeries, ChartSolidFill, ChartType,
};

use super::Binding;
use super::binding::Cells;
use crate::sheet::Book;
use crate::values::digits_format;

const MIN_WHOLE_RANGE: f64 = 20.0;

/// In pixels.
pub fn size(chart: &model::Chart) -> (u32, u32) {
    (640, (height(chart) * 1.48) as u32)
}

/// Or a name such as `=A1` or `Up!` would be taken for a range.
fn literal(name: &str) -> String {
    let name = name.replace('!', "ǃ");
    if name.starts_with('=') {
        format!(" {name}")
    } else {
        name
    }
}

pub fn drawing(sheet: &str, chart: &model::Chart, binding: &Binding, book: &Book) -> Chart {
    // Excel combines two charts. Bars come first, so that lines are drawn over them.
    let kinds = [ChartKind::Pie, ChartKind::Bar, ChartKind::Line].into_iter();
    let mut parts = kinds
        .filter(|kind| chart.series.iter().any(|it| it.kind == *kind))
        .map(|it| part(sheet, chart, it, binding, book));
    let (mut drawing, lines) = (parts.next().unwrap_or_else(Chart::new_line), parts.next());
    if let Some(lines) = lines {
        drawing.combine(&lines);
    }
    let (width, height) = size(chart);
    drawing
        .set_width(width)
        .set_height(height)
        .set_alt_text(title(chart));
    drawing
        .chart_area()
        .set_format(ChartFormat::new().set_no_border());
    match title(chart) {
        "" => drawing.title().set_hidden(),
        title => drawing.title().set_name(&literal(title)),
    }
    .set_font(font(&book.palette.accent).set_size(13).set_bold());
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
    drawing
}

/// Its series of one kind, with the axes.
fn part(
    sheet: &str,
    chart: &model::Chart,
    kind: ChartKind,
    binding: &Binding,
    book: &Book,
) -> Chart {
    let mut drawing = Chart::new(match (kind, chart.is_horizontal, chart.is_stacked) {
        (ChartKind::Bar, false, false) => ChartType::Column,
        (ChartKind::Bar, false, true) => ChartType::ColumnStacked,
        (ChartKind::Bar, true, false) => ChartType::Bar,
        (ChartKind::Bar, true, true) => ChartType::BarStacked,
        (ChartKind::Line, ..) => ChartType::Line,
        (ChartKind::Pie, ..) => ChartType::Pie,
    });
    let range = |(top, left, bottom, right): Cells| (sheet, top, left, bottom, right);
    let percent = |digits: String| {
        book.document
            .language
            .word("{}%", "%{}")
            .replace("{}", &digits)
    };
    for axis in axes(chart) {
        for (index, written) in axis.of_kind(kind) {
            let (series, bound) = (drawing.add_series(), &binding.series[index]);
            match bound.name {
                Some((row, column)) => series.set_name((sheet, row, column)),
                None => series.set_name(&literal(&written.name)),
            };
            series
                .set_categories(range(binding.labels))
                .set_values(range(bound.values))
                .set_secondary_axis(axis.is_secondary);
            paint(series, chart, index, &book.palette);
            let (mut label, digits) = (ChartDataLabel::new(), digits_format(true, axis.decimals()));
            let (position, colour) = match (kind, axis.labels(kind)) {
                (ChartKind::Pie, _) | (ChartKind::Bar, Some(Labels::Outside)) => {
                    (ChartDataLabelPosition::OutsideEnd, SOFT_INK)
                }
                (_, Some(Labels::Inside)) => {
                    (ChartDataLabelPosition::Center, book.palette.ink_on(index))
                }
                (_, Some(Labels::Outside)) => (ChartDataLabelPosition::Above, SOFT_INK),
                (_, None) => continue,
            };
            label.set_font(&font(colour)).set_position(position);
            series.set_data_label(match kind {
                ChartKind::Pie => label
                    .show_percentage()
                    .set_num_format(percent("0".to_owned())),
                _ => label.show_value().set_num_format(if bound.is_percent {
                    percent(digits)
                } else {
                    digits
                }),
            });
        }
        if kind != ChartKind::Pie {
            let is_percent = axis.series().all(|it| binding.series[it.0].is_percent);
            let format = is_percent.then(|| {
                percent(digits_format(
                    false,
                    usize::from(axis.extent().1 - axis.extent().0 < MIN_WHOLE_RANGE),
                ))
            });
            values(
                if axis.is_secondary {
                    drawing.y2_axis()
                } else if chart.is_horizontal {
                    drawing.x_axis()
                } else {
                    drawing.y_axis()
                },
                axis,
                format,
            );
        }
    }
    if kind != ChartKind::Pie {
        let labels = if chart.is_horizontal {
            drawing.y_axis()
        } else {
            drawing.x_axis()
        };
        labels
            .set_font(&font(SOFT_INK))
            .set_format(&mut line(RULE, 0.75))
            .set_major_tick_type(ChartAxisTickType::None);
        // Or the labels would lie across bars that go below zero.
        labels.set_label_position(ChartAxisLabelPosition::Low);
        if chart.is_horizontal {
            labels.set_reverse().set_crossing(ChartAxisCrossing::Max);
        }
    }
    drawing
}

fn values(drawn: &mut ChartAxis, axis: Axis, format: Option<String>) {
    let (least, most) = axis.extent();
    // Excel picks the ticks, and over a narrow range they may have any decimals.
    let usual = if most - least >= MIN_WHOLE_RANGE {
        "#,##0"
    } else {
        "General"
    };
    drawn
        .set_num_format(format.as_deref().unwrap_or(usual))
        .set_font(&font(MUTED));
    drawn
        .set_format(ChartFormat::new().set_no_line())
        .set_major_tick_type(ChartAxisTickType::None);
    if let Some(title) = axis.title() {
        drawn
            .set_name(&literal(&title))
            .set_name_font(font(MUTED).unset_bold());
    }
    if !axis.is_secondary {
        drawn
            .set_major_gridlines(true)
            .set_major_gridlines_line(&line(GRID, 0.75));
    }
    // Left to itself, Excel cuts the foot off bars of similar height.
    if axis.has_bars() && least == 0.0 {
        drawn.set_min(0);
    }
}

fn paint(series: &mut ChartSeries, chart: &model::Chart, index: usize, palette: &Palette) {
    let colour = palette.series(index);
    match chart.series[index].kind {
        ChartKind::Bar => series
            .set_format(&mut fill(colour))
            .set_gap(55)
            .set_overlap(if chart.is_stacked { 100 } else { -6 }),
        ChartKind::Line => {
            let mut marker = ChartMarker::new();
            match has_dots(&chart.series[index]) {
                true => marker
                    .set_type(ChartMarkerType::Circle)
                    .set_size(5)
                    .set_format(fill(colour).set_border(&line(colour, 0.75))),
                false => marker.set_none(),
            };
            series
                .set_format(&mut line(colour, 2.0))
                .set_marker(&marker)
                .set_smooth(false)
        }
        ChartKind::Pie => {
            let slice = |index| {
                ChartPoint::new()
                    .set_format(fill(palette.series(index)).set_border(&line("FFFFFF", 1.0)))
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
