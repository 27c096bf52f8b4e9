//! The axes of bars and lines. Office picks the scale, so that it follows edited data.

use moratus_markdown::model::Chart;
use moratus_writer_common::chart::{Axis, axes};
use moratus_writer_common::look::{GRID, RULE};

use super::style::{BARE, Paint, Style, shape, value_format};
use crate::Xml;

const NO_TICKS: &str = r#"<c:majorTickMark val="none"/><c:minorTickMark val="none"/>"#;
/// From this spread up, the steps of the scale are whole numbers.
const WHOLE_STEPS: f64 = 10.0;

/// Of its labels, and of its values.
pub fn ids(axis: Axis) -> [u32; 2] {
    if axis.is_secondary { [3, 4] } else { [1, 2] }
}

pub fn write(xml: &mut Xml, chart: &Chart, style: &Style) {
    for axis in axes(chart) {
        labels(xml, chart, axis, style);
        values(xml, chart, axis, style);
    }
}

/// A second axis of values needs one of labels, which is not shown.
fn labels(xml: &mut Xml, chart: &Chart, axis: Axis, style: &Style) {
    xml.open("c:catAx", &[]);
    xml.val("c:axId", ids(axis)[0]);
    xml.open("c:scaling", &[]);
    // Bars that lie are read from the top.
    xml.val(
        "c:orientation",
        if chart.is_horizontal {
            "maxMin"
        } else {
            "minMax"
        },
    );
    xml.close("c:scaling");
    xml.val("c:delete", u8::from(axis.is_secondary));
    xml.val("c:axPos", if chart.is_horizontal { "l" } else { "b" });
    xml.markup(NO_TICKS);
    // Keeps the labels clear of negative bars.
    xml.val("c:tickLblPos", "low");
    shape(xml, None, Some((0.75, Paint::Fixed(RULE))));
    style.text(xml, style.words());
    xml.val("c:crossAx", ids(axis)[1]);
    xml.markup(r#"<c:crosses val="autoZero"/><c:auto val="0"/><c:lblAlgn val="ctr"/>"#);
    xml.markup(r#"<c:lblOffset val="100"/><c:noMultiLvlLbl val="1"/></c:catAx>"#);
}

fn values(xml: &mut Xml, chart: &Chart, axis: Axis, style: &Style) {
    let (least, most) = axis.extent();
    xml.open("c:valAx", &[]);
    xml.val("c:axId", ids(axis)[1]);
    xml.markup(r#"<c:scaling><c:orientation val="minMax"/>"#);
    // Office would cut the foot off bars that are close in height.
    if axis.has_bars() && (least == 0.0 || most == 0.0) {
        xml.val(if least == 0.0 { "c:min" } else { "c:max" }, 0);
    }
    xml.markup(r#"</c:scaling><c:delete val="0"/>"#);
    if axis.is_secondary {
        xml.val("c:axPos", "r");
    } else {
        xml.val("c:axPos", if chart.is_horizontal { "b" } else { "l" });
        xml.open("c:majorGridlines", &[]);
        shape(xml, None, Some((0.6, Paint::Fixed(GRID))));
        xml.close("c:majorGridlines");
    }
    if let Some(title) = axis.title() {
        style.title(
            xml,
            &title,
            r#"<a:bodyPr rot="-5400000" vert="horz"/>"#,
            false,
        );
    }
    if most - least >= WHOLE_STEPS {
        style.number_format(xml, "#,##0");
    } else if most.abs() < 1000.0 {
        style.number_format(xml, "General");
    } else {
        style.number_format(xml, &value_format(axis.decimals()));
    }
    xml.markup(NO_TICKS);
    xml.val("c:tickLblPos", "nextTo");
    xml.markup(BARE);
    style.text(xml, style.scale());
    xml.val("c:crossAx", ids(axis)[0]);
    xml.val(
        "c:crosses",
        if axis.is_secondary || chart.is_horizontal {
            "max"
        } else {
            "autoZero"
        },
    );
    xml.markup(r#"<c:crossBetween val="between"/></c:valAx>"#);
}
