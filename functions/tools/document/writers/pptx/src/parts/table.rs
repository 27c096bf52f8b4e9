//! A native table. Its look is a table style, so rows that someone adds match.

use moratus_markdown::model::Alignment;
use moratus_writer_ooxml::{DRAWING_NAMESPACE, Xml, emu};

use super::runs::Look;
use super::shapes::{Placeholder, Shapes};
use crate::geometry::Area;
use crate::grid::CELL_MARGINS;
use crate::layout::Rows;

const STYLE: &str = "{8E4D2C61-7B93-4A05-B1F7-3D6A90C5E248}";

pub fn styles() -> String {
    let mut xml = Xml::part(
        "a:tblStyleLst",
        &[("xmlns:a", DRAWING_NAMESPACE), ("def", STYLE)],
    );
    xml.open(
        "a:tblStyle",
        &[("styleId", STYLE), ("styleName", "Moratus")],
    );
    xml.markup(include_str!("table_style.xml"));
    xml.close("a:tblStyle");
    xml.finish()
}

impl Shapes<'_> {
    pub fn table(&mut self, table: &Rows, placeholder: Option<Placeholder>, area: Area) {
        self.open_frame("Table", "", placeholder, area);
        self.xml.markup(concat!(
            "<a:graphic>",
            r#"<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>"#,
        ));
        self.xml.open(
            "a:tblPr",
            &[("firstRow", if table.has_header { "1" } else { "0" })],
        );
        self.xml.text("a:tableStyleId", &[], STYLE);
        self.xml.markup("</a:tblPr><a:tblGrid>");
        for width in table.grid.widths(table.size) {
            self.xml.empty("a:gridCol", &[("w", &emu(width))]);
        }
        self.xml.close("a:tblGrid");
        let (side, end) = (
            emu(CELL_MARGINS.0 * table.size),
            emu(CELL_MARGINS.1 * table.size),
        );
        let look = Look {
            size: Some(table.size),
            ..Look::default()
        };
        for (index, row) in table.rows.iter().enumerate() {
            let anchor = if table.has_header && index == 0 {
                "b"
            } else {
                "t"
            };
            self.xml.open("a:tr", &[("h", &emu(row.height))]);
            for ((text, span), column) in row.cells.iter().zip(&table.grid.columns) {
                self.xml
                    .markup("<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p>");
                self.xml.markup(match column.alignment {
                    Alignment::Left => "",
                    Alignment::Center => r#"<a:pPr algn="ctr"/>"#,
                    Alignment::Right => r#"<a:pPr algn="r"/>"#,
                });
                self.runs(text, span.clone(), look);
                self.close_paragraph(look);
                self.xml.close("a:txBody");
                self.xml.empty(
                    "a:tcPr",
                    &[
                        ("marL", &side),
                        ("marR", &side),
                        ("marT", &end),
                        ("marB", &end),
                        ("anchor", anchor),
                    ],
                );
                self.xml.close("a:tc");
            }
            self.xml.close("a:tr");
        }
        self.xml
            .markup("</a:tbl></a:graphicData></a:graphic></p:graphicFrame>");
    }
}
