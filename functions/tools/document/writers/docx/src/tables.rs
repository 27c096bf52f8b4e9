//! Tables. Their rules and shading come from their style.

use moratus_markdown::model::{Alignment, Table, plain_text};
use moratus_markdown::text::is_right_to_left;

use crate::columns;
use crate::design::Other;
use crate::paragraph::Paragraph;
use crate::rows::rows;
use crate::story::Story;
use crate::word::WordXml;

impl Story<'_> {
    pub fn table(&mut self, table: &Table, indent: usize, keep_with_next: bool) {
        let columns = columns::fit(table, self.page, indent);
        self.open_table(table, &columns.widths, indent);
        let is_table_right_to_left = self.page.design.document.reads_right_to_left(table);
        for row in rows(table, keep_with_next) {
            self.xml.markup("<w:tr><w:trPr>");
            self.xml.flag("w:cantSplit", !row.may_split);
            self.xml.flag("w:tblHeader", row.is_header);
            self.xml.close("w:trPr");
            for (column, cell) in row.cells.iter().enumerate() {
                self.xml.markup("<w:tc><w:tcPr>");
                self.xml.length("w:tcW", columns.widths[column]);
                self.xml.close("w:tcPr");
                let is_right_to_left =
                    is_right_to_left([plain_text(cell).as_str()].into_iter()) == Some(true);
                let paragraph = Paragraph {
                    keep_with_next: row.keep_with_next,
                    is_right_to_left,
                    justification: justification(
                        table.alignments[column],
                        is_right_to_left != is_table_right_to_left,
                    ),
                    indent: columns.indents[column],
                    ..Paragraph::styled(columns.style)
                };
                self.paragraph(paragraph, cell);
                self.xml.close("w:tc");
            }
            self.xml.close("w:tr");
        }
        self.xml.close("w:tbl");
    }

    fn open_table(&mut self, table: &Table, widths: &[usize], indent: usize) {
        let style = self.page.design.other(Other::Table);
        self.xml.markup("<w:tbl><w:tblPr>");
        self.xml.value("w:tblStyle", &style.id);
        self.xml.flag(
            "w:bidiVisual",
            self.page.design.document.reads_right_to_left(table),
        );
        self.xml.length("w:tblW", widths.iter().sum());
        self.xml.length("w:tblInd", indent);
        self.xml.markup(r#"<w:tblLayout w:type="fixed"/>"#);
        if style.own_name.is_none() {
            self.xml.cell_margins(self.page.density);
        }
        // Some readers know only the bit mask, and some only the named attribute.
        self.xml.markup(match table.header {
            Some(_) => r#"<w:tblLook w:val="0420" w:firstRow="1" w:noVBand="1"/>"#,
            None => r#"<w:tblLook w:val="0400" w:firstRow="0" w:noVBand="1"/>"#,
        });
        self.xml.markup("</w:tblPr><w:tblGrid>");
        for width in widths {
            self.xml.empty("w:gridCol", &[("w:w", &width.to_string())]);
        }
        self.xml.close("w:tblGrid");
    }
}

/// Word's `right` is a paragraph's end, so a cell that runs against its table takes the other side.
fn justification(alignment: Alignment, is_against_table: bool) -> Option<&'static str> {
    match (alignment, is_against_table) {
        (Alignment::Center, _) => Some("center"),
        (Alignment::Right, false) | (Alignment::Left, true) => Some("right"),
        (Alignment::Left, false) | (Alignment::Right, true) => None,
    }
}
