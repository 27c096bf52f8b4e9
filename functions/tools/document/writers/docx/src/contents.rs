//! The table of contents: a field that Word can update, filled in so that it need not.

use moratus_markdown::language::Language;
use moratus_markdown::model::{Inline, plain_text};
use moratus_markdown::text::one_line;

use crate::density::LOOSEST;
use crate::flow::Item;
use crate::paragraph::Paragraph;
use crate::runs::{begin_field, end_field, field};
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

pub fn top_level(body: &[Item]) -> u8 {
    headings(body).map(|(_, level, _)| level).min().unwrap_or(1)
}

impl Contents {
    /// `None` if there are too few headings to be worth listing.
    pub fn new(body: &[Item], language: &Language) -> Option<Self> {
        let top = top_level(body);
        let down_to = |lowest| headings(body).filter(move |(_, level, _)| *level <= lowest);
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
                    indent: style.look(LOOSEST).left,
                    ..Paragraph::styled(style)
                },
                text: [Inline::plain(one_line(&plain_text(content)))],
            }
        });
        let contents = Self {
            heading: [Inline::plain(language.word("Contents", "İçindekiler"))],
            entries: entries.collect(),
            levels: (top, lowest),
        };
        (contents.entries.len() >= MIN_ENTRIES).then_some(contents)
    }

    /// The empty paragraph in which the field ends.
    pub fn closing(&self) -> Paragraph {
        Paragraph {
            opens_page: self.entries.len() >= OWN_PAGE_ENTRIES,
            ..Paragraph::styled(Style::Gap)
        }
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
        self.paragraph(Paragraph::styled(Style::ContentsHeading), &contents.heading);
        for (index, entry) in contents.entries.iter().enumerate() {
            self.open_paragraph(entry.paragraph);
            if index == 0 {
                let (top, lowest) = contents.levels;
                begin_field(
                    &mut self.xml,
                    None,
                    &format!(r#"TOC \o "{top}-{lowest}" \h \z"#),
                );
            }
            let bookmark = bookmark(entry.item);
            self.xml.open("w:hyperlink", &[("w:anchor", &bookmark)]);
            self.inlines(&entry.text);
            self.xml.markup("<w:r><w:tab/></w:r>");
            let page = pages[entry.item].to_string();
            field(
                &mut self.xml,
                None,
                &format!(r"PAGEREF {bookmark} \h"),
                &page,
            );
            self.xml.markup("</w:hyperlink></w:p>");
        }
        self.open_paragraph(contents.closing());
        end_field(&mut self.xml, None);
        self.xml.markup("</w:p></w:sdtContent></w:sdt>");
    }
}
