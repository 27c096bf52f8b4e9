//! What is the same in every format's charts.

use moratus_markdown::model::{Chart, ChartKind, Series};

use crate::numbers::decimals_for;

/// More values than this, written at their marks, would crowd each other.
const MAX_LABELLED_VALUES: usize = 16;
/// Of the longest bar. A shorter one has no room for a label inside it.
const LEAST_LABELLED_SHARE: f64 = 0.07;
const MAX_DOTTED_LABELS: usize = 30;

/// The series that are read on one axis of values.
#[derive(Clone, Copy)]
pub struct Axis<'a> {
    chart: &'a Chart,
    pub is_secondary: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Labels {
    /// Past the end of a bar, or over a point.
    Outside,
    Inside,
}

pub fn axes(chart: &Chart) -> impl Iterator<Item = Axis<'_>> {
    let both = [false, true].map(|is_secondary| Axis {
        chart,
        is_secondary,
    });
    both.into_iter().filter(|it| it.series().next().is_some())
}

impl<'a> Axis<'a> {
    /// Each with its index in the chart.
    pub fn series(self) -> impl Iterator<Item = (usize, &'a Series)> + Clone {
        self.chart
            .series
            .iter()
            .enumerate()
            .filter(move |it| it.1.is_secondary == self.is_secondary)
    }

    pub fn of_kind(self, kind: ChartKind) -> impl Iterator<Item = (usize, &'a Series)> + Clone {
        self.series().filter(move |it| it.1.kind == kind)
    }

    pub fn has_bars(self) -> bool {
        self.of_kind(ChartKind::Bar).next().is_some()
    }

    /// The least and the most that it must show. Bars start at zero, or their differences would be overstated.
    pub fn extent(self) -> (f64, f64) {
        let values = self
            .series()
            .flat_map(|it| it.1.values.iter().flatten().copied());
        let stacks = (0..self.chart.labels.len())
            .filter(|_| self.chart.is_stacked)
            .flat_map(|at| {
                let bars = self
                    .of_kind(ChartKind::Bar)
                    .filter_map(move |it| it.1.values[at]);
                [
                    bars.clone().filter(|it| *it < 0.0).sum(),
                    bars.filter(|it| *it > 0.0).sum(),
                ]
            });
        let all = values
            .chain(stacks.filter(|_| self.has_bars()))
            .chain(self.has_bars().then_some(0.0));
        all.map(|it| (it, it))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default()
    }

    /// Shows each of its values exactly.
    pub fn decimals(self) -> usize {
        decimals_for(
            self.series()
                .flat_map(|it| it.1.values.iter().flatten().copied()),
        )
    }

    /// A second axis says whose it is.
    pub fn title(self) -> Option<String> {
        let names = Vec::from_iter(
            self.series()
                .map(|it| it.1.name.as_str())
                .filter(|it| !it.is_empty()),
        );
        (self.is_secondary && !names.is_empty()).then(|| names.join(", "))
    }

    /// Where the values of its series of that kind are written, if they are.
    pub fn labels(self, kind: ChartKind) -> Option<Labels> {
        let chart = self.chart;
        let has_lines = chart.series.iter().any(|it| it.kind == ChartKind::Line);
        let (least, most) = self.extent();
        let mut bars = self
            .of_kind(ChartKind::Bar)
            .flat_map(|it| it.1.values.iter().flatten());
        match kind {
            _ if chart.labels.len() * self.of_kind(kind).count() > MAX_LABELLED_VALUES => None,
            // On one scale, a bar's value would be taken for that of the point beside it.
            ChartKind::Bar if self.of_kind(ChartKind::Line).next().is_some() => None,
            ChartKind::Bar if chart.is_stacked || has_lines => bars
                .all(|it| it.abs() >= LEAST_LABELLED_SHARE * (most - least))
                .then_some(Labels::Inside),
            ChartKind::Line if chart.series.len() > 1 => None,
            _ => Some(Labels::Outside),
        }
    }
}

/// A value between two gaps has no line, so only a dot shows it.
pub fn has_dots(series: &Series) -> bool {
    series.values.len() <= MAX_DOTTED_LABELS
        || series
            .values
            .split(Option::is_none)
            .any(|run| run.len() == 1)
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

/// In points, on a page. Bars that lie need a line each.
pub fn height(chart: &Chart) -> f64 {
    const USUAL: f64 = 230.0;
    let side_by_side = if chart.is_stacked {
        1
    } else {
        chart.series.len()
    };
    let lines = if chart.is_horizontal {
        chart.labels.len() as f64 * (7.0 + 10.0 * side_by_side as f64)
    } else {
        0.0
    };
    (lines + 60.0).clamp(USUAL, 2.0 * USUAL)
}
