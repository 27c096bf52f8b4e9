//! Nested blocks as a flat run of pieces.

use moratus_markdown::Warnings;
use moratus_markdown::model::{Block, Chart, Format, Image, Numerals, Table};

use super::notes;
use crate::design::Design;
use crate::grid::Grid;
use crate::paragraph::{LEVELS, Marker, Paragraph, TextStyle, Voice, level_scale};
use crate::text::Text;

/// Deeper nesting stops moving right, so that text always has room.
const MAX_INDENT: f64 = 200.0;
const MAX_OFFSET: f64 = 120.0;
const CODE_SCALE: f64 = 0.75;
const CAPTION_SCALE: f64 = 0.75;
pub const CREDIT_SCALE: f64 = 0.58;
const MAX_PIECES_ON_A_SLIDE: usize = 100;
/// PowerPoint's own numbering goes no further.
const MAX_NUMBER: usize = 32_767;

pub enum Piece<'a> {
    Text(Paragraph),
    Table(Grid),
    Figure(Figure<'a>),
    /// It ends a slide, and has the speaker's notes for the next.
    Break(Vec<String>),
}

#[derive(Clone, Copy)]
pub enum Figure<'a> {
    Chart(&'a Chart),
    Image(&'a Image),
}

pub struct Flattener<'a> {
    pub design: &'a Design<'a>,
    pieces: Vec<Piece<'a>>,
    /// Those before the first break.
    notes: Vec<String>,
    pub warnings: Warnings,
}

impl<'a> Flattener<'a> {
    pub fn new(design: &'a Design) -> Self {
        Flattener {
            design,
            pieces: Vec::new(),
            notes: Vec::new(),
            warnings: Warnings::default(),
        }
    }

    /// With the notes for the first slide.
    pub fn take(&mut self) -> (Vec<Piece<'a>>, Vec<String>) {
        if let Some(Piece::Break(notes)) =
            self.pieces.pop_if(|piece| matches!(piece, Piece::Break(_)))
        {
            notes.into_iter().for_each(|it| self.note(it));
        }
        (
            std::mem::take(&mut self.pieces),
            std::mem::take(&mut self.notes),
        )
    }

    pub fn note(&mut self, text: String) {
        let last = self
            .pieces
            .iter_mut()
            .rev()
            .take(MAX_PIECES_ON_A_SLIDE)
            .find_map(|piece| match piece {
                Piece::Break(notes) => Some(notes),
                _ => None,
            });
        last.unwrap_or(&mut self.notes).push(text);
    }

    /// A section's own blocks, among which may be the speaker's notes.
    pub fn section(&mut self, mut blocks: &'a [Block]) {
        while let [first, rest @ ..] = blocks {
            if let Some((note, after)) = notes::take(blocks) {
                self.note(note);
                blocks = after;
            } else {
                self.blocks(std::slice::from_ref(first), self.design.top());
                blocks = rest;
            }
        }
    }

    pub fn push(&mut self, paragraph: Paragraph) {
        self.pieces.push(Piece::Text(paragraph));
    }

    pub fn blocks(&mut self, blocks: &'a [Block], place: TextStyle) {
        for block in blocks {
            match block {
                Block::Heading { content, .. } => {
                    self.push(Paragraph::heading(Text::new(content), place))
                }
                Block::Caption(caption) => {
                    let mut text = Text::plain(&caption.label());
                    text.extend(&caption.content);
                    self.push(Paragraph::heading(
                        text,
                        TextStyle {
                            scale: CAPTION_SCALE,
                            ..place
                        },
                    ));
                }
                Block::Equation(equation) => self.push(Paragraph::new(
                    Text::plain(&equation.text),
                    set_apart(place, Voice::Quote),
                )),
                Block::SpeakerNote(note) => self.note(note.text.clone()),
                Block::Paragraph(content) if block.names_source() => self.push(Paragraph::new(
                    Text::new(content),
                    TextStyle {
                        scale: CREDIT_SCALE,
                        ..place
                    },
                )),
                Block::Paragraph(content) => self.push(Paragraph::new(Text::new(content), place)),
                Block::List(list) => {
                    let items = list
                        .items
                        .iter()
                        .map(|item| (item.done, item.blocks.as_slice()));
                    self.list(list.start, list.numerals, items, place);
                }
                Block::Quote(blocks) => self.blocks(blocks, set_apart(place, Voice::Quote)),
                Block::Code(code) => self.code(code, place),
                Block::Table(table) => self.table(table),
                Block::Chart(chart) => self.pieces.push(Piece::Figure(Figure::Chart(chart))),
                Block::Image(image) => self.pieces.push(Piece::Figure(Figure::Image(image))),
                Block::Rule | Block::PageBreak
                    if matches!(self.pieces.last(), None | Some(Piece::Break(_))) => {}
                Block::Rule | Block::PageBreak => self.pieces.push(Piece::Break(Vec::new())),
            }
        }
    }

    /// Each item is whether it is done, if it is a task, and its blocks.
    pub fn list(
        &mut self,
        start: Option<usize>,
        numerals: Numerals,
        items: impl ExactSizeIterator<Item = (Option<bool>, &'a [Block])>,
        outer: TextStyle,
    ) {
        let last = start.map(|start| start.saturating_add(items.len().saturating_sub(1)));
        let digits = last.map(|last| last.clamp(1, MAX_NUMBER).ilog10() + 1);
        let hang = digits.map_or(self.design.hang, |digits| {
            self.design.scaled(22.0 + 13.0 * f64::from(digits)) * outer.scale
        });
        let place = TextStyle {
            indent: (outer.indent + hang).min(MAX_INDENT),
            hang,
            scale: outer.scale
                * if outer.level == 1 {
                    level_scale(1)
                } else {
                    1.0
                },
            ..outer
        };
        // At the item's own level, a second paragraph would restart the numbering.
        let inner = TextStyle {
            level: (place.level + 1).min(LEVELS - 1),
            ..place
        };
        for (index, (done, blocks)) in items.enumerate() {
            let (marker, mut text) = marked(
                start.map(|start| start.saturating_add(index)),
                numerals,
                done,
            );
            let rest = match blocks {
                [
                    Block::Paragraph(content) | Block::Heading { content, .. },
                    rest @ ..,
                ] => {
                    text.extend(content);
                    rest
                }
                _ => blocks,
            };
            if text.as_str().is_empty() {
                // An empty paragraph shows no marker and takes no number.
                text = Text::plain("\u{A0}");
            }
            let is_heading = matches!(blocks, [Block::Heading { .. }, ..]);
            self.push(Paragraph {
                text,
                place,
                marker,
                is_heading,
            });
            self.blocks(rest, inner);
        }
    }

    fn code(&mut self, code: &str, outer: TextStyle) {
        let mut text = Text::default();
        text.push(
            code.trim_end_matches('\n'),
            &Format {
                code: true,
                ..Format::default()
            },
        );
        let place = TextStyle {
            scale: CODE_SCALE,
            ..set_apart(outer, Voice::Code)
        };
        self.push(Paragraph::new(text, place));
    }

    fn table(&mut self, table: &Table) {
        let grids = Grid::split(table, self.design);
        if grids.len() > 1 {
            let (columns, parts) = (table.alignments.len(), grids.len());
            let message = format!(
                "A table of {columns} columns is too wide for a slide, so it is shown in {parts} parts, each with the first column."
            );
            self.warnings.add("table_split", message);
        }
        self.pieces.extend(grids.into_iter().map(Piece::Table));
    }
}

/// In a shape of its own, which begins where the outer text does.
fn set_apart(outer: TextStyle, voice: Voice) -> TextStyle {
    let offset = (outer.offset + outer.voice.margins().0 + outer.indent).min(MAX_OFFSET);
    TextStyle {
        voice,
        offset,
        scale: outer.scale.max(CODE_SCALE),
        font: outer.font,
        ..TextStyle::default()
    }
}

/// An item's marker, and as text whatever a marker cannot show.
fn marked(number: Option<usize>, numerals: Numerals, done: Option<bool>) -> (Option<Marker>, Text) {
    let check = done.map_or("", |done| if done { "☑ " } else { "☐ " });
    match (number, done) {
        (None, None) => (Some(Marker::Bullet), Text::default()),
        (None, Some(done)) => (Some(Marker::Task { done }), Text::default()),
        (Some(number @ 1..=MAX_NUMBER), _) => {
            (Some(Marker::Number(numerals, number)), Text::plain(check))
        }
        (Some(number), _) => (None, Text::plain(&format!("{number}. {check}"))),
    }
}
