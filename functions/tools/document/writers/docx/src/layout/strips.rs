//! The flow as a stack of strips: lines, rows and figures, between which a page may end.

use moratus_markdown::model::{Inline, Table};

use crate::columns;
use crate::density::SINGLE;
use crate::flow::Item;
use crate::measure::{Font, symbol_height, wrap};
use crate::numbering::Marker;
use crate::page::Page;
use crate::paragraph::{Lead, Paragraph};
use crate::rows::{SIDE_PADDING, padding, rows};
use crate::style::{Look, Style, THIN_LINE};

/// The thickness of the rule under a row. A header's is twice that.
const ROW_RULE: f64 = 10.0;
/// The room of a note's number or a checkbox, in multiples of the font's size.
const LEAD: f64 = 1.2;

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
}

pub struct Stack {
    pub strips: Vec<Strip>,
    page: Page,
    /// The space that the last paragraph wants after it.
    after: f64,
    /// The indent of the box of code that is open.
    code: Option<usize>,
}

impl Stack {
    pub fn new(page: Page) -> Self {
        Self {
            strips: Vec::new(),
            page,
            after: 0.0,
            code: None,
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
            Item::Table { table, indent } => self.table(table, *indent),
        }
    }

    pub fn text(&mut self, paragraph: Paragraph, content: &[Inline]) {
        let look = paragraph.style.look(self.page.density);
        let font = font(paragraph.style, &look);
        let room = self
            .page
            .text_width()
            .saturating_sub(paragraph.indent + look.right);
        let lead = paragraph.lead.map_or(0.0, |_| LEAD * font.size);
        let mut lines = wrap(content, font, room as f64, lead);
        if paragraph.marker.is_some_and(Marker::is_checkbox)
            || matches!(paragraph.lead, Some(Lead::Checkbox(_)))
        {
            lines[0].height = lines[0].height.max(symbol_height(font));
        }
        let strips = lines.iter().map(|line| Strip {
            height: match paragraph.style.is_thin() {
                true => THIN_LINE as f64,
                false => line.height * look.line as f64 / SINGLE as f64,
            },
            notes: line.notes,
            ..Strip::default()
        });
        self.paragraph(paragraph, strips.collect());
    }

    fn paragraph(&mut self, paragraph: Paragraph, mut strips: Vec<Strip>) {
        let look = paragraph.style.look(self.page.density);
        let last = strips.len() - 1;
        for (index, strip) in strips.iter_mut().enumerate() {
            // Neither a paragraph's first line nor its last stands alone on a page.
            let is_held = index < last && (index == 0 || index + 1 == last);
            strip.keep_with_next =
                look.keeps || is_held || (index == last && paragraph.keep_with_next);
        }
        strips[0].opens_page = paragraph.opens_page;
        let code = (paragraph.style == Style::Code).then_some(paragraph.indent);
        // Neighbouring lines of code share one box.
        if code.is_none() || code != self.code {
            // The spaces of two paragraphs overlap.
            strips[0].space = self.after.max(look.before as f64);
            strips[0].height += (look.edge("w:top") + look.edge("w:bottom")) as f64;
        }
        self.strips.append(&mut strips);
        (self.after, self.code) = (look.after as f64, code);
    }

    fn table(&mut self, table: &Table, indent: usize) {
        let columns = columns::fit(table, self.page, indent);
        let look = columns.style.look(self.page.density);
        let frame = 2.0 * padding(self.page.density) as f64 + ROW_RULE;
        let (mut space, mut header) = (self.after + ROW_RULE, 0.0);
        for row in rows(table) {
            let font = Font {
                bold: row.is_header,
                ..font(columns.style, &look)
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
                header,
            }));
            if row.is_header {
                header = height;
            }
        }
        (self.after, self.code) = (0.0, None);
    }
}

fn font(style: Style, look: &Look) -> Font {
    Font {
        size: look.size as f64,
        bold: look.bold,
        italic: look.italic,
        code: style == Style::Code,
    }
}
