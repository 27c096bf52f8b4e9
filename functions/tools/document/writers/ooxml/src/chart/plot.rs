//! The bars, lines or slices.

use moratus_markdown::model::{Chart, ChartKind, Series};
use moratus_writer_common::chart::{Axis, Labels, axes, has_dots};

use super::axes::ids;
use super::data;
use super::style::{BARE, Paint, Style, shape, value_format};
use crate::Xml;

pub fn write(xml: &mut Xml, chart: &Chart, style: &Style) {
    for axis in axes(chart) {
        for kind in [ChartKind::Pie, ChartKind::Bar, ChartKind::Line] {
            if axis.of_kind(kind).next().is_some() {
                group(xml, chart, axis, kind, style);
            }
        }
    }
}

fn group(xml: &mut Xml, chart: &Chart, axis: Axis, kind: ChartKind, style: &Style) {
    let name = match kind {
        ChartKind::Bar => "c:barChart",
        ChartKind::Line => "c:lineChart",
        ChartKind::Pie => "c:pieChart",
    };
    xml.open(name, &[]);
    match kind {
        ChartKind::Bar => {
            xml.val("c:barDir", if chart.is_horizontal { "bar" } else { "col" });
            xml.val(
                "c:grouping",
                if chart.is_stacked {
                    "stacked"
                } else {
                    "clustered"
                },
            );
        }
        ChartKind::Line => xml.val("c:grouping", "standard"),
        ChartKind::Pie => {}
    }
    xml.val("c:varyColors", u8::from(kind == ChartKind::Pie));
    for (index, _) in axis.of_kind(kind) {
        series(xml, chart, axis, index, style);
    }
    match kind {
        ChartKind::Bar => {
            // A few bars would otherwise be as wide as they are tall.
            let is_sparse = chart.labels.len() * axis.of_kind(kind).count() <= 3;
            xml.val("c:gapWidth", if is_sparse { 160 } else { 70 });
            xml.val("c:overlap", if chart.is_stacked { 100 } else { -6 });
        }
        ChartKind::Line => xml.val("c:marker", 1),
        ChartKind::Pie => xml.val("c:firstSliceAng", 0),
    }
    if kind != ChartKind::Pie {
        ids(axis).into_iter().for_each(|id| xml.val("c:axId", id));
    }
    xml.close(name);
}

fn series(xml: &mut Xml, chart: &Chart, axis: Axis, index: usize, style: &Style) {
    let (series, colour) = (&chart.series[index], Paint::series(index));
    xml.open("c:ser", &[]);
    xml.val("c:idx", index);
    xml.val("c:order", index);
    data::name(xml, index, series);
    match series.kind {
        ChartKind::Bar => {
            shape(xml, Some(colour), None);
            xml.val("c:invertIfNegative", 0);
        }
        ChartKind::Line => {
            shape(xml, None, Some((style.text_points / 5.0, colour)));
            marker(xml, series, colour, style);
        }
        ChartKind::Pie => (0..chart.labels.len()).for_each(|at| slice(xml, at)),
    }
    match (series.kind, axis.labels(series.kind)) {
        (ChartKind::Pie, _) => {
            value_labels(xml, Label::of_slice(chart), "outEnd", style.words(), style)
        }
        (_, Some(Labels::Inside)) => value_labels(
            xml,
            Label::Value(axis),
            "ctr",
            Paint::Fixed(style.palette.ink_on(index)),
            style,
        ),
        (kind, Some(Labels::Outside)) => value_labels(
            xml,
            Label::Value(axis),
            if kind == ChartKind::Line {
                "t"
            } else {
                "outEnd"
            },
            style.words(),
            style,
        ),
        (_, None) => {}
    }
    data::labels(xml, chart);
    data::values(xml, index, series);
    if series.kind == ChartKind::Line {
        xml.val("c:smooth", 0);
    }
    xml.close("c:ser");
}

fn marker(xml: &mut Xml, series: &Series, colour: Paint, style: &Style) {
    xml.open("c:marker", &[]);
    if has_dots(series) {
        xml.val("c:symbol", "circle");
        xml.val(
            "c:size",
            (style.text_points * 0.55).round().clamp(2.0, 72.0),
        );
        shape(xml, Some(colour), None);
    } else {
        xml.val("c:symbol", "none");
    }
    xml.close("c:marker");
}

fn slice(xml: &mut Xml, index: usize) {
    xml.open("c:dPt", &[]);
    xml.val("c:idx", index);
    xml.val("c:bubble3D", 0);
    shape(
        xml,
        Some(Paint::series(index)),
        Some((1.0, Paint::Theme("bg1", 0.0))),
    );
    xml.close("c:dPt");
}

/// What a bar, a point or a slice shows.
#[derive(Clone, Copy)]
enum Label<'a> {
    Value(Axis<'a>),
    /// Of the pie's sum.
    Share,
    /// As it was given: of 1, or of 100.
    Fraction,
    Percentage,
}

impl Label<'_> {
    fn of_slice(chart: &Chart) -> Self {
        match chart.whole_of_percentages() {
            None => Label::Share,
            Some(1.0) => Label::Fraction,
            Some(_) => Label::Percentage,
        }
    }
}

fn value_labels(xml: &mut Xml, label: Label, position: &str, colour: Paint, style: &Style) {
    let is_share = matches!(label, Label::Share);
    xml.open("c:dLbls", &[]);
    match label {
        Label::Value(axis) => style.number_format(xml, &value_format(axis.decimals())),
        Label::Share | Label::Fraction => style.number_format(xml, style.language.word("0%", "%0")),
        Label::Percentage => style.number_format(xml, style.language.word("0\\%", "\\%0")),
    }
    xml.markup(BARE);
    style.text(xml, colour);
    xml.val("c:dLblPos", position);
    xml.val("c:showLegendKey", 0);
    xml.val("c:showVal", u8::from(!is_share));
    xml.val("c:showCatName", 0);
    xml.val("c:showSerName", 0);
    xml.val("c:showPercent", u8::from(is_share));
    xml.val("c:showBubbleSize", 0);
    xml.close("c:dLbls");
}
