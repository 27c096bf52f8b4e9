//! A native table. Its look is a table style, so rows that someone adds match.

use moratus_markdown::model::Alignment;
use moratus_writer_common::look::INK;
use moratus_writer_ooxml::{DRAWING_NAMESPACE, Xml, emu};

use super::runs::Look;
use super::shapes::Shapes;
use crate::design::{Design, Placeholder};
use crate::geometry::Area;
use crate::grid::CELL_MARGINS;
use crate::layout::Rows;

const STYLE: &str = "{8E4D2C61-7B93-4A05-B1F7-3D6A90C5E248}";

pub fn styles(design: &Design) -> String {
    let mut xml = Xml::part(
        "a:tblStyleLst",
        &[("xmlns:a", DRAWING_NAMESPACE), ("def", STYLE)],
    );
    xml.open(
        "a:tblStyle",
        &[("styleId", STYLE), ("styleName", "Moratus")],
    );
    xml.markup(include_str!("table_style.xml"));
    let (words, rule) = match design.template {
        None => ("dk2", "dk2"),
        Some(_) => (
            if design.palette.ink_on(0) == INK {
                "dk1"
            } else {
                "lt1"
            },
            "accent1",
        ),
    };
    xml.markup(r#"<a:firstRow><a:tcTxStyle b="on"><a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef>"#);
    xml.val("a:schemeClr", words);
    xml.markup(r#"</a:tcTxStyle><a:tcStyle><a:tcBdr><a:bottom><a:ln w="19050">"#);
    xml.theme_fill(rule, 0.0);
    xml.markup("</a:ln></a:bottom></a:tcBdr><a:fill>");
    match design.template {
        None => xml.solid_fill(&design.palette.header_fill),
        Some(_) => xml.theme_fill("accent1", 0.0),
    }
    xml.markup("</a:fill></a:tcStyle></a:firstRow>");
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
            &Vec::from_iter(
                table
                    .grid
                    .is_right_to_left
                    .then_some(("rtl", "1"))
                    .into_iter()
                    .chain([("firstRow", if table.has_header { "1" } else { "0" })]),
            ),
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
        for (index, row) in table.rows.iter().enumerate() {
            let is_header = index == 0 && table.has_header;
            let look = Look {
                size: Some(table.size),
                colour: self.design.stated_ink().filter(|_| !is_header),
                ..Look::default()
            };
            self.xml.open("a:tr", &[("h", &emu(row.height))]);
            for ((text, span), column) in row.cells.iter().zip(&table.grid.columns) {
                self.xml
                    .markup("<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p>");
                self.xml.markup(match column.alignment {
                    _ if text.is_right_to_left() => r#"<a:pPr algn="r" rtl="1"/>"#,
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
                        ("anchor", "ctr"),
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
