//! A document as sections, each of which begins a slide.

mod notes;
mod pieces;

use moratus_markdown::Warnings;
use moratus_markdown::language::Language;
use moratus_markdown::model::{Block, Document, Numerals};
use moratus_markdown::text::excerpt;

use crate::design::Design;
use crate::geometry::Layout;
use crate::paragraph::{Paragraph, TextStyle, Voice};
use crate::text::{Text, is_repeatable};
use pieces::Flattener;
pub use pieces::{CREDIT_SCALE, Figure, Piece};

const SHORTENED_TITLE: usize = 60;
const NOTE_SCALE: f64 = 0.7;
/// In bytes: a line under the title of the deck, or of a part of it.
const MAX_SUBTITLE: usize = 220;

pub struct Outline<'a> {
    /// The document's title, and the lines under it.
    pub cover: Section<'a>,
    /// What else comes before the first heading, under the same title.
    pub opening: Section<'a>,
    pub sections: Vec<Section<'a>>,
    pub warnings: Warnings,
}

pub struct Section<'a> {
    pub title: Paragraph,
    pub pieces: Vec<Piece<'a>>,
    /// For the speaker, on its first slide.
    pub notes: Vec<String>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Content,
    /// It names what follows, and its pieces are lines under its title.
    Heading,
}

/// What follows a title that is repeated.
pub fn continued(language: &Language) -> &'static str {
    language.word(" (continued)", " (devam)")
}

impl<'a> Outline<'a> {
    pub fn new(document: &'a Document, design: &'a Design) -> Self {
        let (language, mut flattener) = (&document.language, Flattener::new(design));
        let deepest = slide_level(&document.blocks);
        let starts_slide = |block: &Block| level_of(block).is_some_and(|it| it <= deepest);
        let first = document.blocks.iter().position(starts_slide);
        let (before, rest) = document
            .blocks
            .split_at(first.unwrap_or(document.blocks.len()));

        let title = titled(Text::new(&document.headline), language, &mut flattener);
        let cover_title = Paragraph::heading(title.text.clone(), design.top());
        flattener.section(before);
        let mut opening = section(title, &mut flattener);
        let mut cover = Section {
            title: cover_title,
            pieces: Vec::new(),
            notes: Vec::new(),
            role: Role::Heading,
        };
        if let Some(lines) = &document.cover {
            let byline = Vec::from_iter(
                [&lines.author, &lines.date]
                    .into_iter()
                    .filter(|it| !it.is_empty())
                    .cloned(),
            )
            .join("  ·  ");
            let lines = [&lines.subtitle, &byline]
                .into_iter()
                .filter(|it| !it.is_empty());
            cover
                .pieces
                .extend(lines.map(|it| Piece::Text(Paragraph::new(Text::plain(it), design.top()))));
        }
        let is_subtitle = is_line(&opening.pieces)
            && cover.pieces.len() < 2
            && !document.headline.is_empty()
            && !rest.is_empty();
        if opening.pieces.is_empty() || is_subtitle {
            cover.pieces.append(&mut opening.pieces);
            cover.notes.append(&mut opening.notes);
        }

        let mut sections = Vec::new();
        let mut chunks = rest.chunk_by(|_, next| !starts_slide(next)).peekable();
        while let Some([heading @ Block::Heading { content, .. }, body @ ..]) = chunks.next() {
            let title = titled(Text::new(content), language, &mut flattener);
            flattener.section(body);
            let mut section = section(title, &mut flattener);
            let has_parts = chunks
                .peek()
                .is_some_and(|next| level_of(&next[0]) > level_of(heading));
            if section.pieces.is_empty() || (has_parts && is_line(&section.pieces)) {
                section.role = Role::Heading;
            }
            sections.push(section);
        }
        if !document.notes.is_empty() {
            sections.push(sources(document, &mut flattener));
        }
        Self {
            cover,
            opening,
            sections,
            warnings: flattener.warnings,
        }
    }
}

fn section<'a>(title: Paragraph, flattener: &mut Flattener<'a>) -> Section<'a> {
    let (pieces, notes) = flattener.take();
    Section {
        title,
        pieces,
        notes,
        role: Role::Content,
    }
}

fn level_of(block: &Block) -> Option<u8> {
    match block {
        Block::Heading { level, .. } => Some(*level),
        _ => None,
    }
}

fn is_line(pieces: &[Piece]) -> bool {
    matches!(pieces, [Piece::Text(it)] if it.marker.is_none() && it.place.voice == Voice::Plain && it.text.as_str().len() <= MAX_SUBTITLE)
}

/// The first two levels begin slides, and so do deeper ones down to the first with content.
fn slide_level(blocks: &[Block]) -> u8 {
    let with_content = blocks.windows(2).filter_map(|pair| match pair {
        [_, Block::Heading { .. } | Block::Rule | Block::PageBreak] => None,
        [Block::Heading { level, .. }, _] => Some(*level),
        _ => None,
    });
    with_content.min().unwrap_or(u8::MAX).max(2)
}

/// A heading too long for a title is shortened there, and opens the body in full.
fn titled(text: Text, language: &Language, flattener: &mut Flattener) -> Paragraph {
    let mut repeated = text.clone();
    repeated.push(continued(language), &Default::default());
    let (design, top) = (flattener.design, flattener.design.top());
    let slot = design.layout(Layout::Content).title;
    let lines = repeated.lines(design.least_title_size(), slot.area.width, slot.font);
    let fits = lines.count() == 1 || lines.height() <= slot.area.height;
    if fits && is_repeatable(&[repeated]) {
        return Paragraph::heading(text, top);
    }
    let short = excerpt(text.as_str(), SHORTENED_TITLE);
    let message = format!("\"{short}\" is too long for a slide's title; the body has it in full.");
    flattener.warnings.add("title_shortened", message);
    flattener.push(Paragraph::new(text, top));
    Paragraph::heading(Text::plain(&short), top)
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
            ..flattener.design.top()
        },
    );
    section(
        Paragraph::heading(Text::plain(title), flattener.design.top()),
        flattener,
    )
}
