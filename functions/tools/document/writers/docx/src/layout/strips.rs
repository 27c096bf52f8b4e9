//! The flow as a stack of strips: lines, rows and figures, between which a page may end.

use moratus_markdown::model::{Inline, Table};

use crate::columns;
use crate::flow::Item;
use crate::measure::{Font, symbol_height, wrap};
use crate::numbering::Marker;
use crate::page::Page;
use crate::paragraph::{Lead, Paragraph};
use crate::rows::{SIDE_PADDING, padding, rows};
use crate::style::Style;

/// The thickness of the rule under a row. A header's is twice that.
const ROW_RULE: f64 = 10.0;
/// The room of a note's number or a checkbox, in multiples of the font's size.
const LEAD: f64 = 1.2;
/// LibreOffice sets every equation in 12 points.
const EQUATION_LINE: f64 = 290.0;

#[derive(Clone, Copy, Default)]
pub struct Strip {
    /// Above it, and dropped at the top of a page.
    pub space: f64,
    pub height: f64,
    /// The highest note that it cites, counted from one.
    pub notes: usize,
    pub keep_with_next: bool,
    pub opens_page: bool,
    /// The height of the table header that comes with it to the top of a page.
    pub header: f64,
    /// It is on a page that lies on its side.
    pub is_turned: bool,
}

pub struct Stack<'a> {
    pub strips: Vec<Strip>,
    page: Page<'a>,
    /// The space that the last paragraph wants after it.
    after: f64,
    /// The style and indent of the last paragraph, if it has no space toward one like it.
    joining: Option<(Style, usize)>,
}

impl<'a> Stack<'a> {
    pub fn new(page: Page<'a>) -> Self {
        Self {
            strips: Vec::new(),
            page,
            after: 0.0,
            joining: None,
        }
    }

    pub fn height(&self) -> f64 {
        self.strips
            .iter()
            .map(|strip| strip.space + strip.height)
            .sum::<f64>()
            + self.after
    }

    pub fn item(&mut self, item: &Item) {
        match item {
            Item::Text(paragraph, content) => self.text(*paragraph, content),
            Item::CodeLine(paragraph, line) => self.text(*paragraph, &[Inline::plain(*line)]),
            Item::Figure(paragraph, figure) => {
                let (_, height) = figure.size(self.page, paragraph.indent);
                // It stands on the baseline, with the font's descent below.
                let height = (height + self.page.density.size / 4) as f64;
                self.paragraph(
                    *paragraph,
                    vec![Strip {
                        height,
                        ..Strip::default()
                    }],
                );
            }
            Item::Table {
                table,
                indent,
                keep_with_next,
            } => self.table(table, *indent, *keep_with_next),
            Item::Caption(paragraph, caption) => self.led_text(
                *paragraph,
                &caption.content,
                caption.label().chars().count() as f64 / 2.0,
            ),
            Item::Equation(paragraph, equation) => {
                let height = equation.math.height() * EQUATION_LINE;
                self.paragraph(
                    *paragraph,
                    vec![Strip {
                        height,
                        ..Strip::default()
                    }],
                );
            }
            Item::Turn => {
                self.text(Paragraph::styled(Style::Gap), &[]);
                self.page.is_turned ^= true;
            }
        }
    }

    pub fn text(&mut self, paragraph: Paragraph, content: &[Inline]) {
        self.led_text(paragraph, content, paragraph.lead.map_or(0.0, |_| LEAD));
    }

    /// `lead` is in multiples of the font's size.
    fn led_text(&mut self, paragraph: Paragraph, content: &[Inline], lead: f64) {
        let look = self.page.look(paragraph.style);
        let font = Font {
            code: paragraph.style == Style::Code,
            ..Font::of(&look)
        };
        let is_inherited =
            paragraph.marker.is_none() && paragraph.indent == paragraph.style.usual_indent();
        let indent = if is_inherited {
            look.left
        } else {
            paragraph.indent
        };
        let (room, lead) = (
            self.page.text_width().saturating_sub(indent + look.right),
            lead * font.size,
        );
        let mut lines = wrap(content, font, room as f64, lead);
        if paragraph.marker.is_some_and(Marker::is_checkbox)
            || matches!(paragraph.lead, Some(Lead::Checkbox(_)))
        {
            lines[0].height = lines[0].height.max(symbol_height(font));
        }
        let strips = lines.iter().map(|line| Strip {
            height: if look.is_framed {
                0.0
            } else {
                look.line.height(line.height)
            },
            notes: line.notes,
            ..Strip::default()
        });
        self.paragraph(paragraph, strips.collect());
    }

    fn paragraph(&mut self, paragraph: Paragraph, mut strips: Vec<Strip>) {
        let look = self.page.look(paragraph.style);
        let last = strips.len() - 1;
        for (index, strip) in strips.iter_mut().enumerate() {
            // Neither a paragraph's first line nor its last stands alone on a page.
            let is_held = index < last && (index == 0 || index + 1 == last);
            strip.is_turned = self.page.is_turned;
            strip.keep_with_next =
                look.keeps || is_held || (index == last && paragraph.keep_with_next);
        }
        strips[0].opens_page = paragraph.opens_page || look.opens_page;
        let boxed_at = if paragraph.style == Style::Code {
            paragraph.indent
        } else {
            0
        };
        let joining = look.is_contextual.then_some((paragraph.style, boxed_at));
        // Neighbouring lines of code share one box.
        if (joining.is_none() || joining != self.joining) && !look.is_framed {
            // The spaces of two paragraphs overlap.
            strips[0].space = self
                .after
                .max(paragraph.space_before.unwrap_or(look.before) as f64);
            strips[0].height += look.edges as f64;
        }
        self.strips.append(&mut strips);
        (self.after, self.joining) = (
            if look.is_framed {
                0.0
            } else {
                look.after as f64
            },
            joining,
        );
    }

    fn table(&mut self, table: &Table, indent: usize, keep_with_next: bool) {
        let columns = columns::fit(table, self.page, indent);
        let look = self.page.look(columns.style);
        let frame = 2.0 * padding(self.page.density) as f64 + ROW_RULE;
        let (mut space, mut header) = (self.after + ROW_RULE, 0.0);
        for row in rows(table, keep_with_next) {
            let font = Font {
                bold: row.is_header,
                ..Font::of(&look)
            };
            let (mut text, mut count, mut notes) = (0.0_f64, 1, 0);
            for (cell, width) in row.cells.iter().zip(&columns.widths) {
                let lines = wrap(
                    cell,
                    font,
                    width.saturating_sub(2 * SIDE_PADDING) as f64,
                    0.0,
                );
                text = text.max(lines.iter().map(|line| line.height).sum());
                count = count.max(lines.len());
                notes = lines.iter().map(|line| line.notes).fold(notes, usize::max);
            }
            let height = text + frame + if row.is_header { ROW_RULE } else { 0.0 };
            let pieces = if row.may_split { count } else { 1 };
            self.strips.extend((0..pieces).map(|_| Strip {
                space: std::mem::take(&mut space),
                height: height / pieces as f64,
                notes,
                keep_with_next: row.keep_with_next,
                opens_page: false,
                is_turned: self.page.is_turned,
                header,
            }));
            if row.is_header {
                header = height;
            }
        }
        (self.after, self.joining) = (0.0, None);
    }
}
