//! Bars and lines, over one scale or two.

use moratus_markdown::language::Language;
use moratus_markdown::model::{Chart, ChartKind};

use super::canvas::{Anchor, Canvas, TEXT, fitted};
use super::scale::Scale;
use super::{Labels, WIDTH, axes, has_dots};
use crate::fonts::width;
use crate::look::{GRID, MUTED, RULE, SOFT_INK};
use crate::numbers::grouped;

/// The share of a label's slot that its bars fill.
const BARS_SHARE: f64 = 0.66;
const MAX_BAR: f64 = 56.0;
const SLANTED_ROOM: f64 = 70.0;
/// The least distance between two labels that are slanted, or stand one above the other.
const LABEL_GAP: f64 = 12.0;

struct Plot<'a> {
    chart: &'a Chart,
    language: &'a Language,
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

pub fn draw(canvas: &mut Canvas, chart: &Chart, language: &Language, top: f64, bottom: f64) {
    let scales = Vec::from_iter(axes(chart).map(|it| Scale::new(it, language)));
    let mut plot = Plot {
        chart,
        language,
        top,
        bottom,
        left: widest(&scales[0].names) + 7.0,
        right: WIDTH - 4.0,
    };
    if let Some(second) = scales.get(1) {
        plot.right -= widest(&second.names) + 17.0;
    }
    match chart.is_horizontal {
        true => plot.labels_beside(canvas, widest(&scales[0].names)),
        false => plot.labels_below(canvas),
    }
    scales.iter().for_each(|it| plot.scale(canvas, it));
    scales.iter().for_each(|it| plot.bars(canvas, it));
    scales.iter().for_each(|it| plot.lines(canvas, it));
}

fn widest(texts: &[String]) -> f64 {
    texts
        .iter()
        .map(|text| width(text, TEXT, false, false))
        .fold(0.0, f64::max)
}

impl Plot<'_> {
    fn slot(&self) -> f64 {
        let length = if self.chart.is_horizontal {
            self.bottom - self.top
        } else {
            self.right - self.left
        };
        length / self.chart.labels.len() as f64
    }

    fn centre(&self, label: usize) -> f64 {
        self.slot() * (label as f64 + 0.5)
    }

    /// From a distance along the labels, and a share of the scale.
    fn point(&self, along: f64, share: f64) -> (f64, f64) {
        match self.chart.is_horizontal {
            true => (
                self.left + share * (self.right - self.left),
                self.top + along,
            ),
            false => (
                self.left + along,
                self.bottom - share * (self.bottom - self.top),
            ),
        }
    }

    /// Thinned out if need be.
    fn spaced_labels(&self) -> impl Iterator<Item = (usize, &String)> {
        self.chart
            .labels
            .iter()
            .enumerate()
            .step_by((LABEL_GAP / self.slot()).ceil().max(1.0) as usize)
    }

    /// Level where they fit, else slanted. They take their room from the plot.
    fn labels_below(&mut self, canvas: &mut Canvas) {
        let widest = widest(&self.chart.labels);
        if widest + 4.0 <= self.slot() {
            for (index, label) in self.chart.labels.iter().enumerate() {
                canvas.text(
                    label,
                    self.left + self.centre(index),
                    self.bottom - 4.0,
                    Anchor::Middle,
                    SOFT_INK,
                );
            }
            self.bottom -= 17.0;
            return;
        }
        self.bottom -= widest.min(SLANTED_ROOM) * 0.71 + 14.0;
        for (index, label) in self.spaced_labels() {
            let x = self.left + self.centre(index);
            let label = fitted(label, TEXT, SLANTED_ROOM.min(x / 0.71));
            canvas.turned_text(
                &label,
                (x + 3.0, self.bottom + 10.0),
                -45,
                Anchor::End,
                SOFT_INK,
            );
        }
    }

    fn labels_beside(&mut self, canvas: &mut Canvas, tick_width: f64) {
        let room = widest(&self.chart.labels).clamp(tick_width / 2.0, WIDTH / 3.0 + tick_width);
        (self.left, self.right, self.bottom) = (
            room + 7.0,
            self.right - tick_width / 2.0 - 8.0,
            self.bottom - 15.0,
        );
        for (index, label) in self.spaced_labels() {
            canvas.text(
                &fitted(label, TEXT, room),
                room,
                self.top + self.centre(index) + 3.0,
                Anchor::End,
                SOFT_INK,
            );
        }
    }

    fn scale(&self, canvas: &mut Canvas, scale: &Scale) {
        let length = self.slot() * self.chart.labels.len() as f64;
        for (tick, name) in scale.ticks.iter().zip(&scale.names) {
            let [from, to] = [0.0, length].map(|along| self.point(along, scale.share(*tick)));
            if scale.axis.is_secondary {
                canvas.text(name, to.0 + 5.0, to.1 + 3.0, Anchor::Start, MUTED);
                continue;
            }
            canvas.line(
                &[from, to],
                0.6,
                if *tick == 0f64.max(scale.ticks[0]) {
                    RULE
                } else {
                    GRID
                },
            );
            match self.chart.is_horizontal {
                true => canvas.text(name, to.0, to.1 + 11.0, Anchor::Middle, MUTED),
                false => canvas.text(name, from.0 - 5.0, from.1 + 3.0, Anchor::End, MUTED),
            }
        }
        if let Some(title) = scale.axis.title() {
            let title = fitted(&title, TEXT, self.bottom - self.top);
            canvas.turned_text(
                &title,
                (WIDTH - 4.0, (self.top + self.bottom) / 2.0),
                -90,
                Anchor::Middle,
                MUTED,
            );
        }
    }

    /// Where its values are written, if each has `room`.
    fn labels(&self, scale: &Scale, kind: ChartKind, room: f64) -> Option<(Labels, usize)> {
        let (place, decimals) = (scale.axis.labels(kind)?, scale.axis.decimals());
        let values = scale
            .axis
            .of_kind(kind)
            .flat_map(|it| it.1.values.iter().flatten());
        let needed = widest(&Vec::from_iter(
            values.map(|it| grouped(*it, decimals, self.language)),
        ));
        (if self.chart.is_horizontal {
            TEXT
        } else {
            needed
        } <= room)
            .then_some((place, decimals))
    }

    fn bars(&self, canvas: &mut Canvas, scale: &Scale) {
        let all = scale.axis.of_kind(ChartKind::Bar);
        let count = if self.chart.is_stacked {
            1.0
        } else {
            all.clone().count() as f64
        };
        let bar = (self.slot() * BARS_SHARE / count).min(MAX_BAR);
        let is_alone = count == 1.0 && scale.axis.labels(ChartKind::Bar) == Some(Labels::Outside);
        let labels = self.labels(
            scale,
            ChartKind::Bar,
            if is_alone { self.slot() } else { bar + 2.0 },
        );
        // How far each label's stack reaches, above zero and below.
        let mut stacks = vec![[0.0; 2]; self.chart.labels.len()];
        for (place, (index, series)) in all.enumerate() {
            let shift = if self.chart.is_stacked {
                0.0
            } else {
                bar * (place as f64 - (count - 1.0) / 2.0)
            };
            for (at, value) in series.values.iter().enumerate() {
                let Some(value) = *value else { continue };
                let stack = &mut stacks[at][usize::from(value < 0.0)];
                let (along, from, to) = (
                    self.centre(at) + shift,
                    scale.share(*stack),
                    scale.share(*stack + value),
                );
                *stack += if self.chart.is_stacked { value } else { 0.0 };
                let (a, b) = (
                    self.point(along - bar * 0.47, from),
                    self.point(along + bar * 0.47, to),
                );
                canvas.rectangle(
                    a.0.min(b.0),
                    a.1.min(b.1),
                    (a.0 - b.0).abs(),
                    (a.1 - b.1).abs(),
                    canvas.palette.series(index),
                );
                let Some((place, decimals)) = labels else {
                    continue;
                };
                let (text, (x, y)) = (
                    grouped(value, decimals, self.language),
                    self.point(along, to),
                );
                let (x, y, anchor) = match (place, self.chart.is_horizontal, value < 0.0) {
                    (Labels::Inside, ..) => {
                        ((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0 + 3.0, Anchor::Middle)
                    }
                    (_, true, true) => (x - 4.0, y + 3.0, Anchor::End),
                    (_, true, false) => (x + 4.0, y + 3.0, Anchor::Start),
                    (_, false, is_negative) => {
                        (x, y + if is_negative { 10.0 } else { -5.0 }, Anchor::Middle)
                    }
                };
                canvas.text(
                    &text,
                    x,
                    y,
                    anchor,
                    if place == Labels::Inside {
                        canvas.palette.ink_on(index)
                    } else {
                        SOFT_INK
                    },
                );
            }
        }
    }

    fn lines(&self, canvas: &mut Canvas, scale: &Scale) {
        let labels = self.labels(scale, ChartKind::Line, self.slot());
        for (index, series) in scale.axis.of_kind(ChartKind::Line) {
            let (colour, has_dots) = (canvas.palette.series(index), has_dots(series));
            let points = series.values.iter().enumerate();
            let points = Vec::from_iter(points.map(|(at, value)| {
                value.map(|it| (self.point(self.centre(at), scale.share(it)), it))
            }));
            for stretch in points.split(Option::is_none).filter(|it| it.len() > 1) {
                canvas.line(
                    &Vec::from_iter(stretch.iter().flatten().map(|it| it.0)),
                    1.8,
                    colour,
                );
            }
            for &((x, y), value) in points.iter().flatten() {
                if has_dots {
                    canvas.dot(x, y, 2.4, colour);
                }
                if let Some((_, decimals)) = labels {
                    canvas.text(
                        &grouped(value, decimals, self.language),
                        x,
                        y - 5.0,
                        Anchor::Middle,
                        SOFT_INK,
                    );
                }
            }
        }
    }
}
