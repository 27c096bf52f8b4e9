//! The bars, lines or slices.

use moratus_markdown::model::{Chart, ChartKind, Series};
use moratus_writer_common::chart::labels_values;
use moratus_writer_common::look::{SOFT_INK, series_colour};

use super::style::{BARE, Style, shape, value_format};
use super::{axes, data};
use crate::Xml;

const MAX_DOTTED_LABELS: usize = 30;

pub fn write(xml: &mut Xml, chart: &Chart, style: &Style) {
    let name = match chart.kind {
        ChartKind::Bar => "c:barChart",
        ChartKind::Line => "c:lineChart",
        ChartKind::Pie => "c:pieChart",
    };
    xml.open(name, &[]);
    match chart.kind {
        ChartKind::Bar => xml.markup(r#"<c:barDir val="col"/><c:grouping val="clustered"/>"#),
        ChartKind::Line => xml.val("c:grouping", "standard"),
        ChartKind::Pie => {}
    }
    xml.val("c:varyColors", u8::from(chart.kind == ChartKind::Pie));
    for (index, one) in chart.series.iter().enumerate() {
        series(xml, chart, index, one, style);
    }
    match chart.kind {
        ChartKind::Bar => {
            // A few bars would otherwise be as wide as they are tall.
            let is_sparse = chart.labels.len() * chart.series.len() <= 3;
            xml.val("c:gapWidth", if is_sparse { 160 } else { 70 });
            xml.val("c:overlap", -6);
        }
        ChartKind::Line => xml.val("c:marker", 1),
        ChartKind::Pie => xml.val("c:firstSliceAng", 0),
    }
    if chart.kind != ChartKind::Pie {
        xml.val("c:axId", axes::LABELS);
        xml.val("c:axId", axes::VALUES);
    }
    xml.close(name);
}

fn series(xml: &mut Xml, chart: &Chart, index: usize, series: &Series, style: &Style) {
    let colour = series_colour(index);
    xml.open("c:ser", &[]);
    xml.val("c:idx", index);
    xml.val("c:order", index);
    data::name(xml, index, series);
    match chart.kind {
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
    if chart.kind == ChartKind::Pie || labels_values(chart) {
        value_labels(xml, chart, style);
    }
    data::labels(xml, chart);
    data::values(xml, index, series);
    if chart.kind == ChartKind::Line {
        xml.val("c:smooth", 0);
    }
    xml.close("c:ser");
}

fn marker(xml: &mut Xml, series: &Series, colour: &str, style: &Style) {
    // A value between two gaps has no line, so only a dot shows it.
    let has_lone_value = series
        .values
        .split(Option::is_none)
        .any(|run| run.len() == 1);
    xml.open("c:marker", &[]);
    if has_lone_value || series.values.len() <= MAX_DOTTED_LABELS {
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
    shape(xml, Some(series_colour(index)), Some((1.0, "FFFFFF")));
    xml.close("c:dPt");
}

/// A slice shows its share, and a bar or point its value.
fn value_labels(xml: &mut Xml, chart: &Chart, style: &Style) {
    let is_pie = chart.kind == ChartKind::Pie;
    xml.open("c:dLbls", &[]);
    match is_pie {
        true => style.number_format(xml, style.language.word("0%", "%0")),
        false => style.number_format(xml, &value_format(chart)),
    }
    xml.markup(BARE);
    style.text(xml, SOFT_INK);
    xml.val(
        "c:dLblPos",
        if chart.kind == ChartKind::Line {
            "t"
        } else {
            "outEnd"
        },
    );
    xml.val("c:showLegendKey", 0);
    xml.val("c:showVal", u8::from(!is_pie));
    xml.val("c:showCatName", 0);
    xml.val("c:showSerName", 0);
    xml.val("c:showPercent", u8::from(is_pie));
    xml.val("c:showBubbleSize", 0);
    xml.close("c:dLbls");
}
