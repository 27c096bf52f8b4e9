//! How big a document is, known before any of it is set.

use moratus_markdown::Picture;
use moratus_markdown::model::{Block, Caption, Document, Inline};
use moratus_writer_common::WriteError;

/// Typst holds every page in memory. The load counts what that takes, in characters of prose.
const PAGE: usize = 3_000;
const MAX_PAGES: usize = 800;
const BLOCK: usize = 60;
const CELL: usize = 50;
const RUN: usize = 15;
const NOTE: usize = 200;
const CHART: usize = 1_000;
const CHART_VALUE: usize = 5;
/// Pictures are held decoded.
const MAX_PIXELS: u64 = 80_000_000;
const SMALL_PAGES: usize = 4;

#[derive(Default)]
pub struct Size<'a> {
    load: usize,
    /// Of the visible text, with a figure counted as the text that it displaces.
    characters: usize,
    pub headings: usize,
    /// Each one once.
    pub pictures: Vec<&'a Picture>,
}

impl<'a> Size<'a> {
    pub fn of(document: &'a Document) -> Self {
        let mut size = Size::default();
        size.inlines(&document.headline);
        size.blocks(&document.blocks);
        for note in &document.notes {
            size.load += NOTE;
            size.blocks(&note.blocks);
        }
        size
    }

    /// Roughly, and erring on the low side.
    pub fn pages(&self) -> usize {
        self.characters / PAGE
    }

    pub fn is_small(&self) -> bool {
        self.total() <= SMALL_PAGES * PAGE && self.pictures.is_empty()
    }

    pub fn check(&self) -> Result<(), WriteError> {
        let parts = self.total().div_ceil(MAX_PAGES * PAGE);
        if parts > 1 {
            return Err(WriteError::TooLarge(format!(
                "A PDF holds about {MAX_PAGES} pages of prose, and fewer of tables. \
                 Split the document into {parts} parts, or write it as docx."
            )));
        }
        let pixels = self
            .pictures
            .iter()
            .map(|picture| u64::from(picture.width) * u64::from(picture.height));
        if pixels.fold(0, u64::saturating_add) > MAX_PIXELS {
            return Err(WriteError::TooLarge(format!(
                "The pictures in a PDF may have {} million pixels in all. Use fewer or smaller ones.",
                MAX_PIXELS / 1_000_000
            )));
        }
        Ok(())
    }

    fn total(&self) -> usize {
        self.load + self.characters
    }

    fn blocks(&mut self, blocks: &'a [Block]) {
        for block in blocks {
            self.load += BLOCK;
            match block {
                Block::Heading { content, .. } => {
                    self.headings += 1;
                    self.load += 2 * BLOCK;
                    self.inlines(content);
                }
                Block::Paragraph(content) | Block::Caption(Caption { content, .. }) => {
                    self.inlines(content)
                }
                Block::Equation(equation) => self.load += BLOCK * equation.text.len(),
                // A page takes memory even when it is nearly empty.
                Block::PageBreak => self.characters += PAGE / 2,
                Block::List(list) => {
                    for item in &list.items {
                        self.load += BLOCK;
                        self.blocks(&item.blocks);
                    }
                }
                Block::Quote(blocks) => self.blocks(blocks),
                Block::Code(code) => {
                    self.characters += code.chars().count();
                    self.load += RUN * code.lines().count();
                }
                Block::Table(table) => {
                    for cell in table.header.iter().chain(&table.rows).flatten() {
                        self.load += CELL;
                        self.inlines(cell);
                    }
                }
                Block::Chart(chart) => {
                    self.characters += CHART;
                    self.load += CHART_VALUE * chart.labels.len() * chart.series.len();
                }
                Block::Image(image) => {
                    self.characters += CHART;
                    if self
                        .pictures
                        .iter()
                        .all(|known| known.id != image.picture.id)
                    {
                        self.pictures.push(&image.picture);
                    }
                }
                Block::Rule | Block::SpeakerNote(_) => {}
            }
        }
    }

    fn inlines(&mut self, content: &[Inline]) {
        for inline in content {
            self.load += RUN;
            match inline {
                Inline::Text(text, format) => {
                    self.characters += text.chars().count();
                    self.load += format.link.as_ref().map_or(0, |url| RUN + url.len() / 16);
                }
                Inline::Notes(notes) => self.load += BLOCK * notes.len(),
                Inline::Equation(equation) => self.load += BLOCK * equation.text.len(),
                Inline::Break => {}
            }
        }
    }
}
