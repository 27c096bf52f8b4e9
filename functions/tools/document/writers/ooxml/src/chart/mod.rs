//! A chart that Office draws itself, with the workbook that "Edit Data" opens.

mod axes;
mod data;
mod plot;
mod style;

use moratus_markdown::model::{Chart, ChartKind};
use moratus_writer_common::WriteError;
use moratus_writer_common::chart::{has_legend, title};

use crate::{DRAWING_NAMESPACE, RELATIONSHIP_NAMESPACE, Xml};
pub use style::Style;

const NAMESPACE: &str = "http://schemas.openxmlformats.org/drawingml/2006/chart";

/// For [`Package::add_chart`](crate::Package::add_chart).
pub struct ChartParts {
    pub xml: String,
    pub workbook: Vec<u8>,
}

pub fn parts(chart: &Chart, style: Style) -> Result<ChartParts, WriteError> {
    let mut xml = Xml::part(
        "c:chartSpace",
        &[
            ("xmlns:c", NAMESPACE),
            ("xmlns:a", DRAWING_NAMESPACE),
            ("xmlns:r", RELATIONSHIP_NAMESPACE),
        ],
    );
    xml.val("c:date1904", 0);
    xml.val("c:lang", style.language.tag());
    xml.val("c:roundedCorners", 0);
    xml.open("c:chart", &[]);
    if !title(chart).is_empty() {
        let larger = Style {
            text_points: style.text_points * 1.25,
            ..style
        };
        larger.title(&mut xml, title(chart), "<a:bodyPr/>", true);
    }
    xml.val("c:autoTitleDeleted", u8::from(title(chart).is_empty()));
    xml.markup("<c:plotArea><c:layout/>");
    plot::write(&mut xml, chart, &style);
    if chart.kind != ChartKind::Pie {
        axes::write(&mut xml, chart, &style);
    }
    xml.markup(style::BARE);
    xml.close("c:plotArea");
    if has_legend(chart) {
        xml.open("c:legend", &[]);
        xml.val(
            "c:legendPos",
            if chart.kind == ChartKind::Pie {
                "r"
            } else {
                "b"
            },
        );
        xml.val("c:overlay", 0);
        style.text(&mut xml, style.words());
        xml.close("c:legend");
    }
    xml.val("c:plotVisOnly", 1);
    xml.val("c:dispBlanksAs", "gap");
    xml.close("c:chart");
    xml.markup(style::BARE);
    style.text(&mut xml, style.words());
    // The workbook is the part's only relationship.
    xml.markup(r#"<c:externalData r:id="rId1"><c:autoUpdate val="0"/></c:externalData>"#);
    Ok(ChartParts {
        xml: xml.finish(),
        workbook: data::workbook(chart).map_err(WriteError::failed)?,
    })
}

/// The `a:graphic` that shows the chart with this relationship id. It declares `a` and `c` itself.
pub fn graphic(xml: &mut Xml, id: &str) {
    xml.open("a:graphic", &[("xmlns:a", DRAWING_NAMESPACE)]);
    xml.open("a:graphicData", &[("uri", NAMESPACE)]);
    xml.empty("c:chart", &[("xmlns:c", NAMESPACE), ("r:id", id)]);
    xml.markup("</a:graphicData></a:graphic>");
}
