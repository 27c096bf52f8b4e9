//! A chart as SVG, for the formats that have no charts of their own.

mod axes;
mod canvas;
mod pie;

use moratus_markdown::language::Language;
use moratus_markdown::model::{Chart, ChartKind};

use crate::fonts::width;
use crate::look::{ACCENT, SOFT_INK, series_colour};
use canvas::{Anchor, Canvas, TEXT, fitted};

/// In points, at which its text has the size of a table's.
pub const WIDTH: f64 = 460.0;
pub const HEIGHT: f64 = 230.0;

const TITLE: f64 = 11.0;
const LEGEND_ROW: f64 = 14.0;
/// More values than this, written at their marks, would crowd each other.
const MAX_LABELLED_VALUES: usize = 16;

/// Whether each value is written at its bar or point.
pub fn labels_values(chart: &Chart) -> bool {
    let crosses = chart.kind == ChartKind::Line && chart.series.len() > 1;
    !crosses && chart.labels.len() * chart.series.len() <= MAX_LABELLED_VALUES
}

pub fn has_legend(chart: &Chart) -> bool {
    chart.kind == ChartKind::Pie || chart.series.len() > 1
}

/// The title, or else the name of a lone series, which has no legend to show it.
pub fn title(chart: &Chart) -> &str {
    match chart.series.as_slice() {
        [only] if chart.title.is_empty() => &only.name,
        _ => &chart.title,
    }
}

/// One `svg` element, in which all text is escaped.
pub fn svg(chart: &Chart, language: &Language) -> String {
    let mut canvas = Canvas::new(title(chart));
    let mut top = 10.0;
    if !title(chart).is_empty() {
        canvas.heading(&fitted(title(chart), TITLE * 1.05, WIDTH), TITLE, ACCENT);
        top += TITLE + 12.0;
    }
    if chart.kind == ChartKind::Pie {
        pie::draw(&mut canvas, chart, language, top);
    } else {
        let bottom = if has_legend(chart) {
            legend(&mut canvas, chart)
        } else {
            HEIGHT
        };
        axes::draw(&mut canvas, chart, language, top, bottom);
    }
    canvas.finish()
}

/// Centred rows at the foot. Returns where they begin.
fn legend(canvas: &mut Canvas, chart: &Chart) -> f64 {
    let room = |name: &str| width(name, TEXT, false, false) + 24.0;
    let row_width = |row: &[(usize, String)]| row.iter().map(|(_, name)| room(name)).sum::<f64>();
    let mut rows: Vec<Vec<(usize, String)>> = Vec::new();
    for (index, series) in chart.series.iter().enumerate() {
        let name = fitted(&series.name, TEXT, WIDTH / 3.0 - 24.0);
        match rows
            .last_mut()
            .filter(|row| row_width(row) + room(&name) <= WIDTH)
        {
            Some(row) => row.push((index, name)),
            None => rows.push(vec![(index, name)]),
        }
    }
    let top = HEIGHT - LEGEND_ROW * rows.len() as f64;
    for (line, row) in rows.iter().enumerate() {
        let (mut x, y) = (
            (WIDTH - row_width(row)) / 2.0 + 6.0,
            top + LEGEND_ROW * line as f64 + 10.0,
        );
        for (index, name) in row {
            canvas.rectangle(x, y - 7.0, 7.5, 7.5, series_colour(*index));
            canvas.text(name, x + 11.0, y, Anchor::Start, SOFT_INK);
            x += room(name);
        }
    }
    top - 2.0
}
