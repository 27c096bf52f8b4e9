//! The table of contents: a field that Word can update, filled in so that it need not.

use moratus_markdown::model::{Inline, plain_text};
use moratus_markdown::text::one_line;

use crate::design::Design;
use crate::flow::Item;
use crate::paragraph::Paragraph;
use crate::story::Story;
use crate::style::Style;

const MIN_ENTRIES: usize = 4;
/// Past this, which is about a page, only the highest headings are listed.
const MAX_ENTRIES: usize = 42;
/// From this, which is about half a page, the text begins on the next.
const OWN_PAGE_ENTRIES: usize = 20;

pub struct Contents {
    pub heading: [Inline; 1],
    /// In the order of the body.
    pub entries: Vec<Entry>,
    levels: (u8, u8),
    has_own_page: bool,
}

pub struct Entry {
    /// The heading's index in the body.
    pub item: usize,
    pub paragraph: Paragraph,
    pub text: [Inline; 1],
}

fn headings<'a>(body: &[Item<'a>]) -> impl Iterator<Item = (usize, u8, &'a [Inline])> {
    body.iter()
        .enumerate()
        .filter_map(|(index, item)| match item {
            Item::Text(
                Paragraph {
                    style: Style::Heading(level),
                    ..
                },
                content,
            ) if !content.is_empty() => Some((index, *level, *content)),
            _ => None,
        })
}

impl Contents {
    /// `None` if there are too few headings to be worth listing.
    pub fn new(body: &[Item], design: &Design) -> Option<Self> {
        let (top, document) = (design.top_level, design.document);
        let language = &document.language;
        let down_to =
            |lowest| headings(body).filter(move |(_, level, _)| (top..=lowest).contains(level));
        let top_suffices = down_to(top).count() >= MIN_ENTRIES;
        let is_crowded = down_to(top + 1).count() > MAX_ENTRIES;
        let lowest = if top_suffices && is_crowded {
            top
        } else {
            top + 1
        };
        let entries = down_to(lowest).map(|(item, level, content)| {
            let style = Style::Contents {
                level,
                is_top: level == top,
            };
            Entry {
                item,
                paragraph: Paragraph {
                    indent: style.usual_indent(),
                    is_right_to_left: document.is_right_to_left(content),
                    ..Paragraph::styled(style)
                },
                text: [Inline::plain(one_line(&plain_text(content)))],
            }
        });
        let contents = Self {
            heading: [Inline::plain(language.word("Contents", "İçindekiler"))],
            entries: entries.collect(),
            levels: (top, lowest),
            has_own_page: document.cover.is_some(),
        };
        (contents.entries.len() >= MIN_ENTRIES).then_some(contents)
    }

    pub fn opening(&self) -> Paragraph {
        Paragraph {
            opens_page: self.has_own_page,
            ..Paragraph::styled(Style::ContentsHeading)
        }
    }

    /// Whether the text begins on the next page.
    pub fn ends_page(&self) -> bool {
        self.has_own_page || self.entries.len() >= OWN_PAGE_ENTRIES
    }

    /// The bookmark of the body's item, if it is listed.
    pub fn bookmark(&self, item: usize) -> Option<String> {
        let listed = self.entries.binary_search_by_key(&item, |entry| entry.item);
        listed.ok().map(|_| bookmark(item))
    }
}

fn bookmark(item: usize) -> String {
    format!("_Toc{item:0>9}")
}

impl Story<'_> {
    /// `pages` holds the page of each of the body's items.
    pub fn contents(&mut self, contents: &Contents, pages: &[usize]) {
        // The wrapper gives it Word's "Update Table" handle.
        self.xml.markup(concat!(
            r#"<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/>"#,
            "<w:docPartUnique/></w:docPartObj></w:sdtPr><w:sdtContent>",
        ));
        self.paragraph(contents.opening(), &contents.heading);
        for (index, entry) in contents.entries.iter().enumerate() {
            self.open_paragraph(entry.paragraph);
            if index == 0 {
                let (top, lowest) = contents.levels;
                self.begin_field(None, &format!(r#"TOC \o "{top}-{lowest}" \h \z"#));
            }
            let bookmark = bookmark(entry.item);
            self.xml.open("w:hyperlink", &[("w:anchor", &bookmark)]);
            self.inlines(&entry.text);
            self.xml.markup("<w:r><w:tab/></w:r>");
            let page = pages[entry.item].to_string();
            self.field(None, &format!(r"PAGEREF {bookmark} \h"), &page);
            self.xml.markup("</w:hyperlink></w:p>");
        }
        self.open_paragraph(Paragraph::styled(Style::Gap));
        self.field_mark(None, "end");
        self.xml.markup("</w:p></w:sdtContent></w:sdt>");
    }
}
