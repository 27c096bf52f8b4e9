//! A document as sections, each of which begins a slide.

mod pieces;

use moratus_markdown::Warnings;
use moratus_markdown::language::Language;
use moratus_markdown::model::{Block, Document, Numerals};
use moratus_markdown::text::excerpt;

use crate::geometry::{LEAST_TITLE_SIZE, SUBTITLE, SUBTITLE_SIZE, TITLE};
use crate::paragraph::{Paragraph, TextStyle};
use crate::text::{Text, is_repeatable};
use pieces::Flattener;
pub use pieces::{Figure, Piece};

const SHORTENED_TITLE: usize = 60;
const NOTE_SCALE: f64 = 0.75;

pub struct Outline<'a> {
    /// What comes before the first heading, under the document's title.
    pub opening: Section<'a>,
    pub subtitle: Option<Paragraph>,
    pub sections: Vec<Section<'a>>,
    pub warnings: Warnings,
}

pub struct Section<'a> {
    pub title: Paragraph,
    pub pieces: Vec<Piece<'a>>,
}

/// What follows a title that is repeated.
pub fn continued(language: &Language) -> &'static str {
    language.word(" (continued)", " (devam)")
}

impl<'a> Outline<'a> {
    pub fn new(document: &'a Document) -> Self {
        let language = &document.language;
        let mut flattener = Flattener::default();
        let deepest = slide_level(&document.blocks);
        let starts_slide =
            |block: &Block| matches!(block, Block::Heading { level, .. } if *level <= deepest);
        let first = document.blocks.iter().position(starts_slide);
        let (mut before, rest) = document
            .blocks
            .split_at(first.unwrap_or(document.blocks.len()));

        let subtitle =
            subtitle(before).filter(|_| !document.headline.is_empty() && !rest.is_empty());
        if subtitle.is_some() {
            before = &[];
        }
        let title = titled(Text::new(&document.headline), language, &mut flattener);
        flattener.blocks(before, TextStyle::TOP);
        let opening = Section {
            title,
            pieces: flattener.take(),
        };

        let mut sections = Vec::new();
        for blocks in rest.chunk_by(|_, next| !starts_slide(next)) {
            if let [Block::Heading { content, .. }, body @ ..] = blocks {
                let title = titled(Text::new(content), language, &mut flattener);
                flattener.blocks(body, TextStyle::TOP);
                sections.push(Section {
                    title,
                    pieces: flattener.take(),
                });
            }
        }
        if !document.notes.is_empty() {
            sections.push(sources(document, &mut flattener));
        }
        Self {
            opening,
            subtitle,
            sections,
            warnings: flattener.warnings,
        }
    }
}

/// The first two levels begin slides, and so do deeper ones down to the first with content.
fn slide_level(blocks: &[Block]) -> u8 {
    let with_content = blocks.windows(2).filter_map(|pair| match pair {
        [_, Block::Heading { .. } | Block::Rule] => None,
        [Block::Heading { level, .. }, _] => Some(*level),
        _ => None,
    });
    with_content.min().unwrap_or(u8::MAX).max(2)
}

fn subtitle(opening: &[Block]) -> Option<Paragraph> {
    let ([Block::Paragraph(content)] | [Block::Paragraph(content), Block::Rule]) = opening else {
        return None;
    };
    let paragraph = Paragraph::new(Text::new(content), TextStyle::TOP);
    let height = paragraph.lines(SUBTITLE_SIZE, SUBTITLE.width).height();
    (height <= SUBTITLE.height).then_some(paragraph)
}

/// A heading too long for a title is shortened there, and opens the body in full.
fn titled(text: Text, language: &Language, flattener: &mut Flattener) -> Paragraph {
    let mut repeated = text.clone();
    repeated.push(continued(language), &Default::default());
    let fits = repeated.lines(LEAST_TITLE_SIZE, TITLE.width, true).height() <= TITLE.height;
    if fits && is_repeatable(&[repeated]) {
        return Paragraph::heading(text, TextStyle::TOP);
    }
    let short = excerpt(text.as_str(), SHORTENED_TITLE);
    let message = format!("\"{short}\" is too long for a slide's title; the body has it in full.");
    flattener.warnings.add("title_shortened", message);
    flattener.push(Paragraph::new(text, TextStyle::TOP));
    Paragraph::heading(Text::plain(&short), TextStyle::TOP)
}

fn sources<'a>(document: &'a Document, flattener: &mut Flattener<'a>) -> Section<'a> {
    let Document {
        notes, language, ..
    } = document;
    let title = match notes.iter().filter(|note| note.source.is_some()).count() {
        0 => language.word("Notes", "Notlar"),
        all if all == notes.len() => language.word("Sources", "Kaynaklar"),
        _ => language.word("Sources and notes", "Kaynaklar ve notlar"),
    };
    let items = notes.iter().map(|note| (None, note.blocks.as_slice()));
    flattener.list(
        Some(1),
        Numerals::Digits,
        items,
        TextStyle {
            scale: NOTE_SCALE,
            ..TextStyle::TOP
        },
    );
    Section {
        title: Paragraph::heading(Text::plain(title), TextStyle::TOP),
        pieces: flattener.take(),
    }
}
