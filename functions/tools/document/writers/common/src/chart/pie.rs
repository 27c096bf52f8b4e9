//! A pie, with each slice's name and share beside it.

use std::f64::consts::TAU;

use moratus_markdown::language::Language;
use moratus_markdown::model::Chart;

use super::WIDTH;
use super::canvas::{Anchor, Canvas, TEXT, fitted};
use crate::fonts::width;
use crate::look::{MUTED, SOFT_INK};
use crate::numbers::percent;

const ROWS_IN_A_COLUMN: usize = 12;
const ROW: f64 = 15.0;
const GAP: f64 = 24.0;
/// What a legend's row takes besides its name: the swatch, the share, and space.
const AROUND_NAME: f64 = 50.0;

pub fn draw(canvas: &mut Canvas, chart: &Chart, language: &Language, top: f64) {
    let values = chart
        .series
        .iter()
        .flat_map(|series| &series.values)
        .map(|value| value.unwrap_or(0.0));
    let total: f64 = values.clone().sum();
    let whole = chart.whole_of_percentages().unwrap_or(total);
    let radius = (canvas.height - top - 10.0) / 2.0;
    let columns = chart.labels.len().div_ceil(ROWS_IN_A_COLUMN);
    let rows = chart.labels.len().div_ceil(columns);
    let widest = chart
        .labels
        .iter()
        .map(|label| width(label, TEXT, false, false))
        .fold(0.0, f64::max);
    let name_room = widest.min((WIDTH - 2.0 * radius - GAP) / columns as f64 - AROUND_NAME);
    let column = name_room + AROUND_NAME;
    let left = (WIDTH - 2.0 * radius - GAP - column * columns as f64) / 2.0;
    let (cx, cy) = (left + radius, top + radius);
    let on_rim = |turn: f64| {
        format!(
            "{:.2} {:.2}",
            cx + radius * (turn * TAU).sin(),
            cy - radius * (turn * TAU).cos()
        )
    };

    let mut turn = 0.0;
    for (index, (value, label)) in values.zip(&chart.labels).enumerate() {
        let (share, colour) = (value / total, canvas.palette.series(index));
        if share > 0.9999 {
            canvas.dot(cx, cy, radius, colour);
        } else if share > 0.0 {
            let (from, to, is_large) = (on_rim(turn), on_rim(turn + share), u8::from(share > 0.5));
            canvas.slice(
                &format!("M{cx:.2} {cy:.2}L{from}A{radius} {radius} 0 {is_large} 1 {to}Z"),
                colour,
            );
        }
        turn += share;
        let x = cx + radius + GAP + column * (index / rows) as f64;
        let y = cy + ROW * ((index % rows) as f64 - rows as f64 / 2.0) + 10.0;
        canvas.rectangle(x, y - 7.0, 7.5, 7.5, colour);
        canvas.text(
            &fitted(label, TEXT, name_room),
            x + 11.0,
            y,
            Anchor::Start,
            SOFT_INK,
        );
        canvas.text(
            &percent(value / whole, language),
            x + column - 8.0,
            y,
            Anchor::End,
            MUTED,
        );
    }
}
