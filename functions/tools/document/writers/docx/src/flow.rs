//! Nested blocks as Word's flat run of paragraphs, in which nesting is only indentation.

use moratus_markdown::model::{Block, Document, Inline, List, Table};

use crate::figures::Figure;
use crate::numbering::{Kind, Numbering, STEP, checkbox};
use crate::paragraph::{Lead, Paragraph};
use crate::style::{CODE_INDENT, QUOTE_INDENT, Style};

/// Deeper nesting stops moving right, so that some of the line is left for text.
const MAX_INDENT: usize = 12 * STEP;
/// Code of up to this many lines stays on one page.
const SHORT_CODE: usize = 12;

/// What is both measured and written. It is the same at every density.
pub struct Flow<'a> {
    pub title: Vec<Item<'a>>,
    pub body: Vec<Item<'a>>,
    pub notes: Vec<Vec<Item<'a>>>,
    pub numbering: Numbering,
}

pub enum Item<'a> {
    Text(Paragraph, &'a [Inline]),
    CodeLine(Paragraph, &'a str),
    Figure(Paragraph, Figure<'a>),
    Table { table: &'a Table, indent: usize },
}

impl<'a> Flow<'a> {
    pub fn new(document: &'a Document) -> Self {
        // Word needs at least one paragraph.
        let has_title = !document.headline.is_empty() || document.blocks.is_empty();
        let title = Item::Text(Paragraph::styled(Style::Title), &document.headline);
        let mut builder = Builder::default();
        builder.blocks(&document.blocks, Nesting::margin(Style::Body));
        let body = std::mem::take(&mut builder.items);
        let opening = Paragraph {
            lead: Some(Lead::NoteNumber),
            ..Paragraph::styled(Style::Footnote)
        };
        let notes = document.notes.iter().map(|note| {
            builder.marked_blocks(opening, &note.blocks, Nesting::margin(Style::Footnote));
            std::mem::take(&mut builder.items)
        });
        Self {
            title: has_title.then_some(title).into_iter().collect(),
            body,
            notes: notes.collect(),
            numbering: builder.numbering,
        }
    }
}

/// What a block is inside of.
#[derive(Clone, Copy)]
struct Nesting {
    /// The style of plain paragraphs here.
    style: Style,
    indent: usize,
    list_depth: usize,
}

impl Nesting {
    fn margin(style: Style) -> Self {
        Self {
            style,
            indent: 0,
            list_depth: 0,
        }
    }

    fn indented(self, style: Style, by: usize) -> Self {
        Self {
            style,
            indent: (self.indent + by).min(MAX_INDENT),
            ..self
        }
    }

    fn paragraph(self, style: Style) -> Paragraph {
        Paragraph {
            indent: self.indent,
            ..Paragraph::styled(style)
        }
    }
}

#[derive(Default)]
struct Builder<'a> {
    items: Vec<Item<'a>>,
    numbering: Numbering,
}

impl<'a> Builder<'a> {
    fn text(&mut self, paragraph: Paragraph, content: &'a [Inline]) {
        self.items.push(Item::Text(paragraph, content));
    }

    fn blocks(&mut self, blocks: &'a [Block], place: Nesting) {
        let figure = |figure| Item::Figure(place.paragraph(Style::Figure), figure);
        for (index, block) in blocks.iter().enumerate() {
            let next = blocks.get(index + 1);
            match block {
                Block::Heading { level, content } => {
                    self.text(place.paragraph(Style::Heading(*level)), content);
                }
                Block::Paragraph(content) => {
                    let keep_with_next = next.is_some() && introduces(content);
                    self.text(
                        Paragraph {
                            keep_with_next,
                            ..place.paragraph(place.style)
                        },
                        content,
                    );
                }
                Block::List(list) => self.list(list, place),
                Block::Quote(blocks) => {
                    self.blocks(blocks, place.indented(Style::Quote, QUOTE_INDENT))
                }
                Block::Code(code) => self.code(code, place.indented(Style::Code, CODE_INDENT)),
                Block::Table(table) => self.items.push(Item::Table {
                    table,
                    indent: place.indent,
                }),
                Block::Chart(chart) => self.items.push(figure(Figure::Chart(chart))),
                Block::Image(image) => self.items.push(figure(Figure::Image(image))),
                Block::Rule => self.text(place.paragraph(Style::Rule), &[]),
            }
            if let (Block::Table(_), _)
            | (Block::Code(_), Some(Block::Code(_)))
            | (Block::Quote(_), Some(Block::Quote(_))) = (block, next)
            {
                self.text(Paragraph::styled(Style::Gap), &[]);
            }
        }
    }

    /// A list item or a note. Only a paragraph can carry the mark, so one is added if need be.
    fn marked_blocks(&mut self, mut opening: Paragraph, blocks: &'a [Block], place: Nesting) {
        let (content, rest) = match blocks {
            [Block::Paragraph(content), rest @ ..] => (content.as_slice(), rest),
            [Block::Heading { level, content }, rest @ ..] => {
                opening.style = Style::Heading(*level);
                (content.as_slice(), rest)
            }
            _ => ([].as_slice(), blocks),
        };
        self.text(opening, content);
        self.blocks(rest, place);
    }

    fn list(&mut self, list: &'a List, place: Nesting) {
        let (depth, count) = (place.list_depth, list.items.len());
        let number = list
            .start
            .map(|start| self.numbering.restart(depth, list.numerals, start, count));
        // In a quote or a note, items keep the look of the text around them.
        let (item_style, inner_style) = match (place.style, number) {
            (Style::Body | Style::ListContinue, Some(_)) => {
                (Style::ListNumber, Style::ListContinue)
            }
            (Style::Body | Style::ListContinue, None) => (Style::ListBullet, Style::ListContinue),
            (style, _) => (style, style),
        };
        for item in &list.items {
            let bullet = item.done.map_or(Kind::Bullet, Kind::task);
            let marker = number.unwrap_or(bullet.marker(depth));
            let inner = Nesting {
                list_depth: depth + 1,
                ..place.indented(inner_style, marker.width)
            };
            let opening = Paragraph {
                marker: Some(marker),
                lead: number.and(item.done).map(checkbox).map(Lead::Checkbox),
                ..inner.paragraph(item_style)
            };
            self.marked_blocks(opening, &item.blocks, inner);
        }
    }

    fn code(&mut self, code: &'a str, place: Nesting) {
        let count = code.lines().count();
        for (index, line) in code.lines().enumerate() {
            let keep_with_next = count <= SHORT_CODE && index + 1 < count;
            let paragraph = Paragraph {
                keep_with_next,
                ..place.paragraph(place.style)
            };
            self.items.push(Item::CodeLine(paragraph, line));
        }
    }
}

fn introduces(content: &[Inline]) -> bool {
    let last = content
        .iter()
        .rfind(|inline| !matches!(inline, Inline::Notes(_)));
    matches!(last, Some(Inline::Text(text, _)) if text.ends_with(':'))
}
