//! A part that holds flowing text: the body, or the footnotes.

use std::collections::HashMap;

use moratus_markdown::language::Language;
use moratus_writer_ooxml::{Package, Relationships, Xml};

use crate::page::Page;

/// What the stories of one file have in common.
pub struct File<'a> {
    pub package: Package,
    pub language: &'a Language,
    pub last_id: usize,
    pub numbering_base: usize,
    /// The last number of each kind of caption.
    pub captions: HashMap<String, u32>,
}

pub struct Story<'a> {
    pub file: File<'a>,
    pub xml: Xml,
    pub related: Relationships,
    pub page: Page<'a>,
    /// The relationship to each header and footer.
    pub edge_ids: Vec<String>,
    pub is_in_first_section: bool,
    /// Of the paragraph that is open.
    pub is_right_to_left: bool,
    /// Notes are numbered as first cited, so every index below this has been cited already.
    pub notes_cited: usize,
}

impl<'a> Story<'a> {
    pub fn new(root: &'static str, file: File<'a>, page: Page<'a>) -> Self {
        Self {
            file,
            xml: Xml::word_part(root),
            related: Relationships::default(),
            page,
            edge_ids: Vec::new(),
            is_in_first_section: true,
            is_right_to_left: false,
            notes_cited: 0,
        }
    }

    pub fn finish(mut self, path: &str, kind: &str) -> File<'a> {
        self.file
            .package
            .add_related(path, kind, self.xml.finish(), self.related);
        self.file
    }

    pub fn end_section(&mut self) {
        self.page.write_section(
            &mut self.xml,
            &self.edge_ids,
            std::mem::take(&mut self.is_in_first_section),
        );
    }

    pub fn bookmarked(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        let id = self.next_id();
        self.xml
            .empty("w:bookmarkStart", &[("w:id", &id), ("w:name", name)]);
        content(self);
        self.xml.empty("w:bookmarkEnd", &[("w:id", &id)]);
    }

    /// For a bookmark or a drawing, whose id must be unique in the whole file.
    pub fn next_id(&mut self) -> String {
        self.file.last_id += 1;
        self.file.last_id.to_string()
    }
}
