//! Writes a flow's items, and the text and links within them.

use moratus_markdown::model::{Format, Inline};
use moratus_writer_common::WriteError;

use crate::flow::Item;
use crate::runs::formatted;
use crate::story::Story;

impl Story<'_> {
    pub fn item(&mut self, item: &Item, bookmark: Option<String>) -> Result<(), WriteError> {
        match item {
            Item::Text(paragraph, content) => {
                self.open_paragraph(*paragraph);
                match bookmark {
                    Some(name) => self.bookmarked(&name, |story| story.inlines(content)),
                    None => self.inlines(content),
                }
                self.xml.close("w:p");
            }
            Item::CodeLine(paragraph, line) => {
                self.open_paragraph(*paragraph);
                formatted(&mut self.xml, line, &Format::default());
                self.xml.close("w:p");
            }
            Item::Figure(paragraph, figure) => self.figure(*paragraph, figure)?,
            Item::Table { table, indent } => self.table(table, *indent),
        }
        Ok(())
    }

    pub fn inlines(&mut self, content: &[Inline]) {
        for stretch in content.chunk_by(|a, b| a.link() == b.link()) {
            let link = stretch.first().and_then(Inline::link);
            if let Some(url) = link {
                self.xml
                    .open("w:hyperlink", &[("r:id", &self.related.link(url))]);
            }
            for inline in stretch {
                match inline {
                    Inline::Text(text, format) => formatted(&mut self.xml, text, format),
                    Inline::Break => self.xml.markup("<w:r><w:br/></w:r>"),
                    Inline::Notes(indexes) => self.note_references(indexes),
                }
            }
            if link.is_some() {
                self.xml.close("w:hyperlink");
            }
        }
    }
}
