//! Writes a flow's items, and the text and links within them.

use moratus_markdown::model::{Caption, Format, Inline};
use moratus_writer_common::WriteError;

use crate::flow::Item;
use crate::story::Story;
use crate::style::Style;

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
                self.formatted(line, &Format::default());
                self.xml.close("w:p");
            }
            Item::Figure(paragraph, figure) => self.figure(*paragraph, figure)?,
            Item::Table {
                table,
                indent,
                keep_with_next,
            } => self.table(table, *indent, *keep_with_next),
            Item::Caption(paragraph, caption) => {
                self.open_paragraph(*paragraph);
                self.caption(caption);
                self.xml.close("w:p");
            }
            Item::Equation(paragraph, equation) => {
                self.open_paragraph(*paragraph);
                self.displayed_equation(equation);
                self.xml.close("w:p");
            }
            Item::Turn => {
                self.xml.markup("<w:p><w:pPr>");
                self.xml
                    .value("w:pStyle", &self.page.design.named(Style::Gap).id);
                self.end_section();
                self.xml.markup("</w:pPr></w:p>");
                self.page.is_turned ^= true;
            }
        }
        Ok(())
    }

    /// Its number is a field, so that Word counts on when a table is added.
    fn caption(
        &mut self,
        Caption {
            word,
            number,
            content,
        }: &Caption,
    ) {
        let plain = Format::default();
        self.formatted(&format!("{word} "), &plain);
        match number.parse::<u32>() {
            Ok(count) => {
                let last = self.file.captions.insert(word.clone(), count).unwrap_or(0);
                let restart = if count.checked_sub(1) == Some(last) {
                    String::new()
                } else {
                    format!(r" \r {count}")
                };
                self.field(None, &format!(r"SEQ {word} \* ARABIC{restart}"), number);
            }
            Err(_) => self.formatted(number, &plain),
        }
        self.formatted(". ", &plain);
        self.inlines(content);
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
                    Inline::Text(text, format) => self.formatted(text, format),
                    Inline::Equation(equation) => self.equation(equation),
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
