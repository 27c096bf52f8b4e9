//! Tables. Their rules and shading come from the `Table` style.

use moratus_markdown::model::{Alignment, Table};

use crate::columns;
use crate::paragraph::Paragraph;
use crate::rows::rows;
use crate::story::Story;
use crate::word::WordXml;

impl Story<'_> {
    pub fn table(&mut self, table: &Table, indent: usize) {
        let columns = columns::fit(table, self.page, indent);
        self.open_table(table, &columns.widths, indent);
        for row in rows(table) {
            self.xml.markup("<w:tr><w:trPr>");
            self.xml.flag("w:cantSplit", !row.may_split);
            self.xml.flag("w:tblHeader", row.is_header);
            self.xml.close("w:trPr");
            for ((cell, width), alignment) in
                row.cells.iter().zip(&columns.widths).zip(&table.alignments)
            {
                self.xml.markup("<w:tc><w:tcPr>");
                self.xml.length("w:tcW", *width);
                self.xml.close("w:tcPr");
                let paragraph = Paragraph {
                    keep_with_next: row.keep_with_next,
                    justification: justification(*alignment),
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
        self.xml
            .markup(r#"<w:tbl><w:tblPr><w:tblStyle w:val="Table"/>"#);
        self.xml.length("w:tblW", widths.iter().sum());
        self.xml.length("w:tblInd", indent);
        self.xml.markup(r#"<w:tblLayout w:type="fixed"/>"#);
        // Some readers know only the bit mask, and some only the named attribute.
        self.xml.markup(match table.header {
            Some(_) => r#"<w:tblLook w:val="0020" w:firstRow="1"/>"#,
            None => r#"<w:tblLook w:val="0000" w:firstRow="0"/>"#,
        });
        self.xml.markup("</w:tblPr><w:tblGrid>");
        for width in widths {
            self.xml.empty("w:gridCol", &[("w:w", &width.to_string())]);
        }
        self.xml.close("w:tblGrid");
    }
}

fn justification(alignment: Alignment) -> Option<&'static str> {
    match alignment {
        Alignment::Left => None,
        Alignment::Center => Some("center"),
        Alignment::Right => Some("right"),
    }
}
