//! A chart as SVG, for the formats that have no charts of their own.

mod bars_and_lines;
mod canvas;
mod pie;
mod rules;
mod scale;

use moratus_markdown::language::Language;
use moratus_markdown::model::{Chart, ChartKind};

use crate::fonts::width;
use crate::look::{Palette, SOFT_INK};
use canvas::{Anchor, Canvas, TEXT, fitted};
pub use rules::{Axis, Labels, axes, has_dots, has_legend, height, title};

/// In points, at which its text has the size of a table's.
pub const WIDTH: f64 = 460.0;

const TITLE: f64 = 11.0;
const LEGEND_ROW: f64 = 14.0;

/// One `svg` element, in which all text is escaped.
pub fn svg(chart: &Chart, language: &Language, palette: &Palette) -> String {
    let mut canvas = Canvas::new(title(chart), height(chart), palette);
    let mut top = 10.0;
    if !title(chart).is_empty() {
        canvas.heading(
            &fitted(title(chart), TITLE * 1.05, WIDTH),
            TITLE,
            &palette.accent,
        );
        top += TITLE + 12.0;
    }
    if chart.kind == ChartKind::Pie {
        pie::draw(&mut canvas, chart, language, top);
    } else {
        let bottom = if has_legend(chart) {
            legend(&mut canvas, chart)
        } else {
            canvas.height
        };
        bars_and_lines::draw(&mut canvas, chart, language, top, bottom);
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
    let top = canvas.height - LEGEND_ROW * rows.len() as f64;
    for (line, row) in rows.iter().enumerate() {
        let (mut x, y) = (
            (WIDTH - row_width(row)) / 2.0 + 6.0,
            top + LEGEND_ROW * line as f64 + 10.0,
        );
        for (index, name) in row {
            canvas.rectangle(x, y - 7.0, 7.5, 7.5, canvas.palette.series(*index));
            canvas.text(name, x + 11.0, y, Anchor::Start, SOFT_INK);
            x += room(name);
        }
    }
    top - 2.0
}
