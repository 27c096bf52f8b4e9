//! The axes of bars and lines. Office picks the scale, so that it follows edited data.

use moratus_markdown::model::{Chart, ChartKind};
use moratus_writer_common::look::{GRID, MUTED, RULE, SOFT_INK};

use super::style::{BARE, Style, shape, value_format, values};
use crate::Xml;

pub const LABELS: u32 = 1;
pub const VALUES: u32 = 2;

const NO_TICKS: &str = r#"<c:majorTickMark val="none"/><c:minorTickMark val="none"/>"#;
/// From this spread up, the steps of the scale are whole numbers.
const WHOLE_STEPS: f64 = 10.0;

pub fn write(xml: &mut Xml, chart: &Chart, style: &Style) {
    begin(xml, "c:catAx", LABELS, "b", None);
    xml.markup(NO_TICKS);
    // Keeps the labels clear of negative bars.
    xml.val("c:tickLblPos", "low");
    shape(xml, None, Some((0.75, RULE)));
    style.text(xml, SOFT_INK);
    xml.val("c:crossAx", VALUES);
    xml.markup(r#"<c:crosses val="autoZero"/><c:auto val="0"/><c:lblAlgn val="ctr"/>"#);
    xml.markup(r#"<c:lblOffset val="100"/><c:noMultiLvlLbl val="1"/></c:catAx>"#);

    let least = values(chart).fold(f64::MAX, f64::min);
    let most = values(chart).fold(f64::MIN, f64::max);
    // Office would cut the foot off bars that are close in height, which overstates the difference.
    let zero = match chart.kind {
        ChartKind::Bar if least >= 0.0 => Some("c:min"),
        ChartKind::Bar if most <= 0.0 => Some("c:max"),
        _ => None,
    };
    begin(xml, "c:valAx", VALUES, "l", zero);
    xml.open("c:majorGridlines", &[]);
    shape(xml, None, Some((0.6, GRID)));
    xml.close("c:majorGridlines");
    let spread = if zero.is_some() {
        most.abs().max(least.abs())
    } else {
        most - least
    };
    if spread >= WHOLE_STEPS {
        style.number_format(xml, "#,##0");
    } else if most.abs() < 1000.0 {
        style.number_format(xml, "General");
    } else {
        style.number_format(xml, &value_format(chart));
    }
    xml.markup(NO_TICKS);
    xml.val("c:tickLblPos", "nextTo");
    xml.markup(BARE);
    style.text(xml, MUTED);
    xml.val("c:crossAx", LABELS);
    xml.markup(r#"<c:crosses val="autoZero"/><c:crossBetween val="between"/></c:valAx>"#);
}

/// `zero` names the end of the scale that is fixed there.
fn begin(xml: &mut Xml, name: &'static str, id: u32, side: &str, zero: Option<&'static str>) {
    xml.open(name, &[]);
    xml.val("c:axId", id);
    xml.markup(r#"<c:scaling><c:orientation val="minMax"/>"#);
    if let Some(end) = zero {
        xml.val(end, 0);
    }
    xml.close("c:scaling");
    xml.val("c:delete", 0);
    xml.val("c:axPos", side);
}
