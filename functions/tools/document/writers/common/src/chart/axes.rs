//! Bars and lines, over a scale of round numbers.

use moratus_markdown::language::Language;
use moratus_markdown::model::{Chart, ChartKind};

use super::canvas::{Anchor, Canvas, TEXT, fitted};
use super::{WIDTH, labels_values};
use crate::fonts::width;
use crate::look::{GRID, MUTED, RULE, SOFT_INK, series_colour};
use crate::numbers::{decimals_for, grouped};

const TICKS: f64 = 5.0;
/// The share of a label's slot that its bars fill.
const BARS_SHARE: f64 = 0.66;
const MAX_BAR: f64 = 56.0;
const SLANTED_ROOM: f64 = 70.0;
const SLANTED_GAP: f64 = 14.0;
const MAX_DOTTED_LABELS: usize = 30;

pub fn draw(canvas: &mut Canvas, chart: &Chart, language: &Language, top: f64, bottom: f64) {
    let values = || {
        chart
            .series
            .iter()
            .flat_map(|series| series.values.iter().flatten().copied())
    };
    let ticks = ticks(chart.kind, values());
    let tick_decimals = decimals_for(ticks.iter().copied());
    let names: Vec<String> = ticks
        .iter()
        .map(|tick| grouped(*tick, tick_decimals, language))
        .collect();
    let left = widest(&names) + 7.0;
    let slot = (WIDTH - left - 4.0) / chart.labels.len() as f64;
    let centre = |index: usize| left + slot * (index as f64 + 0.5);
    let bottom = labels(canvas, chart, slot, &centre, bottom);
    let (low, high) = (ticks[0], ticks[ticks.len() - 1]);
    let height_of = |value: f64| bottom - (value - low) / (high - low) * (bottom - top);
    for (tick, name) in ticks.iter().zip(&names) {
        let (y, is_axis) = (height_of(*tick), *tick == 0f64.max(low));
        canvas.line(
            &[(left, y), (WIDTH - 4.0, y)],
            0.6,
            if is_axis { RULE } else { GRID },
        );
        canvas.text(name, left - 5.0, y + 3.0, Anchor::End, MUTED);
    }

    let (count, decimals) = (chart.series.len() as f64, decimals_for(values()));
    let bar = (slot * BARS_SHARE / count).min(MAX_BAR);
    let written: Vec<String> = values()
        .map(|value| grouped(value, decimals, language))
        .collect();
    let room = if chart.series.len() > 1 {
        bar + 2.0
    } else {
        slot
    };
    let shows_values = labels_values(chart) && widest(&written) <= room;
    for (index, series) in chart.series.iter().enumerate() {
        let colour = series_colour(index);
        let shift = if chart.kind == ChartKind::Bar {
            bar * (index as f64 - (count - 1.0) / 2.0)
        } else {
            0.0
        };
        let points = series.values.iter().enumerate();
        let points: Vec<_> = points
            .map(|(at, value)| value.map(|value| (centre(at) + shift, height_of(value), value)))
            .collect();
        for stretch in points.split(Option::is_none) {
            let path: Vec<(f64, f64)> =
                stretch.iter().flatten().map(|(x, y, _)| (*x, *y)).collect();
            if chart.kind == ChartKind::Line && path.len() > 1 {
                canvas.line(&path, 1.8, colour);
            }
            for &(x, y, value) in stretch.iter().flatten() {
                if chart.kind == ChartKind::Bar {
                    canvas.rectangle(
                        x - bar * 0.47,
                        y.min(height_of(0.0)),
                        bar * 0.94,
                        (y - height_of(0.0)).abs(),
                        colour,
                    );
                } else if path.len() == 1 || chart.labels.len() <= MAX_DOTTED_LABELS {
                    canvas.dot(x, y, 2.4, colour);
                }
                if shows_values {
                    let y = if value < 0.0 && chart.kind == ChartKind::Bar {
                        y + 10.0
                    } else {
                        y - 5.0
                    };
                    canvas.text(
                        &grouped(value, decimals, language),
                        x,
                        y,
                        Anchor::Middle,
                        SOFT_INK,
                    );
                }
            }
        }
    }
}

fn widest(texts: &[String]) -> f64 {
    texts
        .iter()
        .map(|text| width(text, TEXT, false, false))
        .fold(0.0, f64::max)
}

/// Level where they fit, else slanted, and thinned out if need be. Returns the foot of the plot.
fn labels(
    canvas: &mut Canvas,
    chart: &Chart,
    slot: f64,
    centre: &dyn Fn(usize) -> f64,
    bottom: f64,
) -> f64 {
    let widest = widest(&chart.labels);
    if widest + 4.0 <= slot {
        for (index, label) in chart.labels.iter().enumerate() {
            canvas.text(label, centre(index), bottom - 4.0, Anchor::Middle, SOFT_INK);
        }
        return bottom - 17.0;
    }
    let foot = bottom - widest.min(SLANTED_ROOM) * 0.71 - 14.0;
    for (index, label) in chart
        .labels
        .iter()
        .enumerate()
        .step_by((SLANTED_GAP / slot).ceil() as usize)
    {
        let room = SLANTED_ROOM.min(centre(index) / 0.71);
        canvas.slanted_text(
            &fitted(label, TEXT, room),
            centre(index) + 3.0,
            foot + 10.0,
            SOFT_INK,
        );
    }
    foot
}

/// At least two. Bars start at zero, and so do lines unless they stay close to their top.
fn ticks(kind: ChartKind, values: impl Iterator<Item = f64>) -> Vec<f64> {
    let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), value| {
        (least.min(value), most.max(value))
    });
    let is_narrow =
        kind == ChartKind::Line && least > most * 5.0 / 6.0 && most - least > most * 1e-9;
    let (least, most) = if is_narrow {
        (least, most)
    } else {
        (least.min(0.0), most.max(0.0))
    };
    if most - least < 1e-9 {
        return vec![0.0, 1.0];
    }
    // Leaves room for a value written past the longest bar.
    let margin = (most - least) * 0.07;
    let (least, most) = (
        if least < 0.0 { least - margin } else { least },
        if most > 0.0 { most + margin } else { most },
    );
    let power = 10f64.powf(((most - least) / TICKS).log10().floor());
    let steps = [1.0, 2.0, 2.5, 5.0]
        .map(|factor| factor * power)
        .into_iter();
    let step = steps
        .into_iter()
        .find(|step| (most - least) / step <= TICKS + 1.0)
        .unwrap_or(10.0 * power);
    ((least / step).floor() as i64..=(most / step).ceil() as i64)
        .map(|index| index as f64 * step)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_is_round_and_covers_every_value() {
        for (kind, values, expected) in [
            (
                ChartKind::Bar,
                &[30_093.0, 11_534.0][..],
                &[0.0, 10_000.0, 20_000.0, 30_000.0, 40_000.0][..],
            ),
            (
                ChartKind::Bar,
                &[-3.0, 4.0],
                &[-4.0, -2.0, 0.0, 2.0, 4.0, 6.0],
            ),
            (
                ChartKind::Line,
                &[101.0, 104.0],
                &[101.0, 102.0, 103.0, 104.0, 105.0],
            ),
            (ChartKind::Line, &[0.0], &[0.0, 1.0]),
            (ChartKind::Bar, &[], &[0.0, 1.0]),
        ] {
            assert_eq!(ticks(kind, values.iter().copied()), expected);
        }
    }
}
