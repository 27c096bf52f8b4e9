//! Footnotes, and the marks that refer to them.

use moratus_writer_common::WriteError;

use crate::design::Other;
use crate::flow::Item;
use crate::story::Story;

const MARK: Option<Other> = Some(Other::NoteMark);

impl Story<'_> {
    pub fn note_references(&mut self, indexes: &[usize]) {
        for (position, &index) in indexes.iter().enumerate() {
            if position > 0 {
                // Without it, notes 1 and 2 read as 12.
                self.run(MARK, |xml| xml.text("w:t", &[], ","));
            }
            let id = (index + 1).to_string();
            let bookmark = format!("_Ref{id:0>9}");
            if index < self.notes_cited {
                // A note has one true reference. Later ones are fields, which follow it through edits.
                self.field(MARK, &format!(r"NOTEREF {bookmark} \f \h"), &id);
            } else {
                self.bookmarked(&bookmark, |story| {
                    story.run(MARK, |xml| {
                        xml.empty("w:footnoteReference", &[("w:id", &id)])
                    });
                });
                self.notes_cited = index + 1;
            }
        }
    }

    pub fn footnotes(&mut self, notes: &[Vec<Item>]) -> Result<(), WriteError> {
        self.xml.markup(concat!(
            r#"<w:footnote w:type="separator" w:id="-1">"#,
            r#"<w:p><w:pPr><w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/></w:pPr><w:r><w:separator/></w:r></w:p></w:footnote>"#,
            r#"<w:footnote w:type="continuationSeparator" w:id="0">"#,
            "<w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>",
        ));
        self.notes_cited = notes.len();
        for (index, items) in notes.iter().enumerate() {
            let id = (index + 1).to_string();
            self.xml.open("w:footnote", &[("w:id", &id)]);
            items.iter().try_for_each(|item| self.item(item, None))?;
            self.xml.close("w:footnote");
        }
        Ok(())
    }
}
