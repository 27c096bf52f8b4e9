//! Nested blocks as items, in which nesting is only indentation.

use moratus_markdown::model::{Block, Inline, List, plain_text};

use super::{Added, Item};
use crate::design::Design;
use crate::figures::Figure;
use crate::numbering::{Kind, Numbering, STEP, checkbox};
use crate::paragraph::{Lead, Paragraph};
use crate::style::{CODE_INDENT, QUOTE_INDENT, SOURCE_INDENT, Style};

/// Deeper nesting stops moving right, so that some of the line is left for text.
const MAX_INDENT: usize = 12 * STEP;
/// Code of up to this many lines stays on one page.
const SHORT_CODE: usize = 12;

/// What a block is inside of.
#[derive(Clone, Copy)]
pub struct Nesting {
    /// The style of plain paragraphs here.
    style: Style,
    indent: usize,
    list_depth: usize,
}

impl Nesting {
    pub fn margin(style: Style) -> Self {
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

pub struct Builder<'a> {
    pub design: &'a Design<'a>,
    pub items: Vec<Item<'a>>,
    pub numbering: Numbering,
    /// The document has typed section numbers, with which a template's would clash.
    pub numbers_itself: bool,
    /// The next item does.
    pub opens_page: bool,
}

impl<'a> Builder<'a> {
    fn push(&mut self, mut item: Item<'a>) {
        match (std::mem::take(&mut self.opens_page), item.paragraph()) {
            (true, Some(paragraph)) => paragraph.opens_page = true,
            (true, None) => self.items.push(Item::page_opener()),
            (false, _) => {}
        }
        self.items.push(item);
    }

    pub fn text(&mut self, paragraph: Paragraph, content: &'a [Inline]) {
        let is_right_to_left = self.design.document.is_right_to_left(content);
        self.push(Item::Text(
            Paragraph {
                is_right_to_left,
                ..paragraph
            },
            content,
        ));
    }

    pub fn turn(&mut self) {
        self.opens_page = false;
        self.items.pop_if(|it| {
            matches!(
                it,
                Item::Text(
                    Paragraph {
                        style: Style::Gap,
                        ..
                    },
                    _
                )
            )
        });
        self.items.push(Item::Turn);
    }

    pub fn sources(&mut self, added: &'a Added) {
        self.text(
            Paragraph {
                has_own_number: true,
                ..Paragraph::styled(Style::Heading(self.design.top_level))
            },
            &added.sources,
        );
        for (number, note) in self.design.document.sources() {
            let opening = Paragraph {
                lead: Some(Lead::Number(number)),
                indent: SOURCE_INDENT,
                ..Paragraph::styled(Style::Source)
            };
            self.marked_blocks(opening, &note.blocks, Nesting::margin(Style::Source));
        }
    }

    pub fn blocks(&mut self, blocks: &'a [Block], place: Nesting) {
        for (index, block) in blocks.iter().enumerate() {
            let next = blocks.get(index + 1);
            let has_credit = block.is_exhibit() && next.is_some_and(Block::names_source);
            let held = |style, keep_with_next| Paragraph {
                keep_with_next,
                ..place.paragraph(style)
            };
            let figure = |figure| Item::Figure(held(Style::Figure, has_credit), figure);
            match block {
                Block::Heading { level, content } => {
                    let has_own_number = self.numbers_itself || is_numbered(content);
                    self.text(
                        Paragraph {
                            has_own_number,
                            ..place.paragraph(self.design.heading(*level))
                        },
                        content,
                    );
                }
                Block::Paragraph(content)
                    if blocks[..index].last().is_some_and(Block::is_exhibit)
                        && block.names_source() =>
                {
                    self.text(place.paragraph(Style::Credit), content);
                }
                Block::Caption(caption) => {
                    self.push(Item::Caption(held(Style::Caption, true), caption))
                }
                Block::Equation(equation) => {
                    self.push(Item::Equation(place.paragraph(Style::Figure), equation))
                }
                Block::PageBreak => self.opens_page = true,
                Block::SpeakerNote(_) => {}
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
                Block::Table(table) => self.push(Item::Table {
                    table,
                    keep_with_next: has_credit,
                    indent: place.indent,
                }),
                Block::Chart(chart) => self.push(figure(Figure::Chart(chart))),
                Block::Image(image) => self.push(figure(Figure::Image(image))),
                Block::Rule => self.text(place.paragraph(Style::Rule), &[]),
            }
            if let (Block::Table(_), _)
            | (Block::Code(_), Some(Block::Code(_)))
            | (Block::Quote(_), Some(Block::Quote(_))) = (block, next)
                && !has_credit
            {
                self.text(Paragraph::styled(Style::Gap), &[]);
            }
        }
    }

    /// A list item or a note. Only a paragraph can carry the mark, so one is added if need be.
    pub fn marked_blocks(&mut self, mut opening: Paragraph, blocks: &'a [Block], place: Nesting) {
        let (content, rest) = match blocks {
            [Block::Paragraph(content), rest @ ..] => (content.as_slice(), rest),
            [Block::Heading { level, content }, rest @ ..] => {
                opening.style = self.design.heading(*level);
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
            self.push(Item::CodeLine(paragraph, line));
        }
    }
}

fn introduces(content: &[Inline]) -> bool {
    let last = content
        .iter()
        .rfind(|inline| !matches!(inline, Inline::Notes(_)));
    matches!(last, Some(Inline::Text(text, _)) if text.ends_with(':'))
}

pub fn numbers_itself(blocks: &[Block]) -> bool {
    let is_typed =
        |it: &&Block| matches!(it, Block::Heading { content, .. } if is_numbered(content));
    blocks.iter().filter(is_typed).count() > 1
}

/// It begins with `2.`, `2.1` or `2)`, but not with a year.
fn is_numbered(heading: &[Inline]) -> bool {
    let text = plain_text(heading);
    let word = text.split(' ').next().unwrap_or_default();
    let digits = word.trim_end_matches(['.', ')']);
    digits
        .split('.')
        .all(|it| it.len() <= 2 && it.parse::<u8>().is_ok())
}
