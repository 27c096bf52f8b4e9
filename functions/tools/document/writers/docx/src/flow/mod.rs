//! The document as Word's flat run of paragraphs and tables, from its title to its list of sources.

mod builder;

use moratus_markdown::math::Equation;
use moratus_markdown::model::{Block, Caption, Document, Inline, Table};
use moratus_writer_common::landscape::stretches;

use crate::columns;
use crate::figures::Figure;
use crate::numbering::Numbering;
use crate::page::Page;
use crate::paragraph::{Lead, Paragraph};
use crate::style::Style;
use builder::{Builder, Nesting};

/// Of the page's height: how far down a cover's title stands.
const COVER_DROP: f64 = 0.24;

/// What is both measured and written. It is the same at every density.
pub struct Flow<'a> {
    /// What comes before the contents.
    pub front: Vec<Item<'a>>,
    pub body: Vec<Item<'a>>,
    pub notes: Vec<Vec<Item<'a>>>,
    pub numbering: Numbering,
    pub starts_turned: bool,
}

pub enum Item<'a> {
    Text(Paragraph, &'a [Inline]),
    CodeLine(Paragraph, &'a str),
    Figure(Paragraph, Figure<'a>),
    Caption(Paragraph, &'a Caption),
    Equation(Paragraph, &'a Equation),
    Table {
        table: &'a Table,
        indent: usize,
        keep_with_next: bool,
    },
    /// The following pages lie the other way.
    Turn,
}

/// What takes room, and is given up before a document is refused.
#[derive(Clone, Copy)]
pub struct Extras {
    pub has_cover_page: bool,
    pub turns_pages: bool,
    pub lists_sources: bool,
}

/// The lines that the writer adds, which the flow borrows.
pub struct Added {
    cover: Vec<(Style, [Inline; 1])>,
    sources: [Inline; 1],
}

impl Added {
    pub fn new(document: &Document) -> Added {
        let lines = document.cover.iter().flat_map(|it| {
            [
                (Style::Subtitle, &it.subtitle),
                (Style::Author, &it.author),
                (Style::Date, &it.date),
            ]
        });
        Added {
            cover: lines
                .filter(|it| !it.1.is_empty())
                .map(|(style, line)| (style, [Inline::plain(line)]))
                .collect(),
            sources: [Inline::plain(
                document.language.word("Sources", "Kaynaklar"),
            )],
        }
    }
}

impl<'a> Flow<'a> {
    /// `page` is at the loosest density.
    pub fn new(page: Page<'a>, added: &'a Added, extras: Extras) -> Self {
        let (design, margin) = (page.design, Nesting::margin(Style::Body));
        let document = design.document;
        let numbering = Numbering::after(design.part("numbering").and_then(|it| it.root()));
        let mut builder = Builder {
            design,
            items: Vec::new(),
            numbering,
            numbers_itself: builder::numbers_itself(&document.blocks),
            opens_page: false,
        };
        let has_cover_page = extras.has_cover_page && document.cover.is_some();
        let (byline, rest) = document.blocks.split_at(document.byline_blocks());
        // Word needs at least one paragraph.
        if !document.headline.is_empty()
            || document
                .blocks
                .iter()
                .all(|it| matches!(it, Block::SpeakerNote(_)))
        {
            let space_before =
                has_cover_page.then(|| (COVER_DROP * page.text_height(true) as f64) as usize);
            builder.text(
                Paragraph {
                    space_before,
                    ..Paragraph::styled(Style::Title)
                },
                &document.headline,
            );
        }
        added
            .cover
            .iter()
            .for_each(|(style, line)| builder.text(Paragraph::styled(*style), line));
        builder.blocks(byline, margin);
        let front = std::mem::take(&mut builder.items);

        let is_wide = |table: &Table| {
            extras.turns_pages
                && page.is_upright()
                && columns::fit(table, page, 0).style == Style::TableTextSmall
        };
        let stretches = stretches(rest, is_wide);
        let starts_turned = !has_cover_page && stretches.first().is_some_and(|it| it.1);
        let mut is_turned = starts_turned;
        builder.opens_page = has_cover_page;
        for (blocks, is_wide) in stretches {
            if std::mem::replace(&mut is_turned, is_wide) != is_wide {
                builder.turn();
            }
            builder.blocks(blocks, margin);
        }
        if extras.lists_sources {
            if is_turned {
                builder.turn();
            }
            builder.sources(added);
        }
        let body = std::mem::take(&mut builder.items);

        builder.opens_page = false;
        let opening = Paragraph {
            lead: Some(Lead::NoteNumber),
            ..Paragraph::styled(Style::Footnote)
        };
        let notes = document.notes.iter().map(|note| {
            builder.marked_blocks(opening, &note.blocks, Nesting::margin(Style::Footnote));
            std::mem::take(&mut builder.items)
        });
        Self {
            front,
            body,
            notes: notes.collect(),
            numbering: builder.numbering,
            starts_turned,
        }
    }

    /// For a body that follows a page of contents.
    pub fn open_page(&mut self) {
        if matches!(self.body.first(), Some(Item::Table { .. })) {
            self.body.insert(0, Item::page_opener());
        } else if let Some(paragraph) = self.body.first_mut().and_then(Item::paragraph) {
            paragraph.opens_page = true;
        }
    }
}

impl Item<'_> {
    fn paragraph(&mut self) -> Option<&mut Paragraph> {
        match self {
            Item::Text(it, _)
            | Item::CodeLine(it, _)
            | Item::Figure(it, _)
            | Item::Caption(it, _)
            | Item::Equation(it, _) => Some(it),
            Item::Table { .. } | Item::Turn => None,
        }
    }

    /// A table cannot open a page itself.
    fn page_opener() -> Self {
        Item::Text(
            Paragraph {
                opens_page: true,
                ..Paragraph::styled(Style::Gap)
            },
            &[],
        )
    }
}
