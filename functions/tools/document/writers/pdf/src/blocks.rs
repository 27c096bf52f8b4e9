//! Blocks, each fitted to the width of its place.

use moratus_markdown::model::{Block, Chart, Format, Image, Inline, Table, plain_text};
use moratus_markdown::text::excerpt;
use moratus_writer_common::chart;
use moratus_writer_common::landscape::stretches;
use serde_json::{Value, json};

use crate::data::Builder;
use crate::layout::Region;
use crate::line::Line;
use crate::tables;

const HEADINGS: [f64; 6] = [16.0, 13.5, 12.0, 11.0, 11.0, 11.0];
/// Of a heading in the contents and the bookmarks.
const MAX_ENTRY_CHARS: usize = 200;
/// What an entry's indent and page number take from its line.
const AROUND_ENTRY: f64 = 70.0;
/// Both sides together, as in the template.
const QUOTE_INSET: f64 = 24.0;
const CODE_INSET: f64 = 14.0;
const TAB_STOP: usize = 4;
/// Code this short stays on one page.
const SHORT_CODE_LINES: usize = 8;
const SHORT_CODE_BYTES: usize = 600;
/// The share of a page's height that a picture may take.
const PICTURE_HEIGHT: f64 = 0.5;

impl Builder<'_> {
    /// The document's own blocks, of which a wide table gets a page that lies on its side.
    pub fn body(&mut self, blocks: &[Block], place: Region) -> Vec<Value> {
        let turned = Region {
            width: self.height,
            ..place
        };
        let is_wide = |table: &Table| self.setup.turns_pages && tables::is_crowded(table, place);
        let mut set = Vec::new();
        for (stretch, is_wide) in stretches(blocks, is_wide) {
            if is_wide {
                self.height = place.width;
                set.push(json!({"kind": "turned", "blocks": self.blocks(stretch, turned)}));
                self.height = turned.width;
            } else {
                set.extend(self.blocks(stretch, place));
            }
        }
        set
    }

    pub fn blocks(&mut self, blocks: &[Block], place: Region) -> Vec<Value> {
        let mut set: Vec<Value> = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            match block {
                Block::Paragraph(content) if block.names_source() && blocks[..index].last().is_some_and(Block::is_exhibit) => {
                    set.last_mut().into_iter().for_each(|it| it["sticky"] = true.into());
                    let mut line = self.paragraph(content, place);
                    line["kind"] = "source".into();
                    set.push(line);
                }
                Block::Caption(caption) => {
                    let mut line = self.paragraph(&caption.content, place);
                    (line["kind"], line["label"]) = ("caption".into(), caption.label().into());
                    set.push(line);
                }
                Block::Equation(equation) => set.push(json!({"kind": "equation", "math": self.math(&equation.math), "alt": equation.text, "width": place.width})),
                Block::PageBreak => set.push(json!({"kind": "break"})),
                Block::SpeakerNote(_) => {}
                Block::Heading { level, content } => set.push(self.heading(*level, content, place)),
                Block::Paragraph(content) => set.push(self.paragraph(content, place)),
                Block::List(list) => set.extend(self.list(list, place)),
                Block::Quote(blocks) => match place.indented(QUOTE_INSET) {
                    Some(inside) => {
                        set.push(json!({"kind": "quote", "rtl": self.document.opens_right_to_left(blocks), "blocks": self.blocks(blocks, inside)}))
                    }
                    None => set.extend(self.blocks(blocks, place)),
                },
                Block::Code(code) => set.push(self.code(code, place)),
                Block::Table(table) => set.push(self.table(table, place)),
                Block::Chart(chart) => set.push(self.chart(chart, place)),
                Block::Image(image) => set.push(self.image(image, place)),
                Block::Rule => set.push(json!({"kind": "rule"})),
            }
        }
        set
    }

    pub fn paragraph(&mut self, content: &[Inline], place: Region) -> Value {
        json!({"kind": "paragraph", "rtl": self.document.is_right_to_left(content), "runs": self.runs(content, Line::new(place.width, place.size, false))})
    }

    fn heading(&mut self, level: u8, content: &[Inline], place: Region) -> Value {
        let level = usize::from(level).clamp(1, HEADINGS.len());
        let size = HEADINGS[level - 1] * place.size / HEADINGS[HEADINGS.len() - 1];
        let entry = excerpt(&plain_text(content), MAX_ENTRY_CHARS);
        let entry_line = Line::new(place.width - AROUND_ENTRY, place.size, true);
        json!({
            "kind": "heading",
            "rtl": self.document.is_right_to_left(content),
            "level": level,
            "size": size,
            "listed": place.depth == 0 && !entry.is_empty(),
            "entry": self.runs(&[Inline::plain(entry)], entry_line),
            "runs": self.runs(content, Line::new(place.width, size, true)),
        })
    }

    fn code(&mut self, code: &str, place: Region) -> Value {
        let lines: Vec<String> = code.lines().map(without_tabs).collect();
        let format = Format {
            code: true,
            ..Format::default()
        };
        let mut line = Line::new(place.width - CODE_INSET, place.size, false);
        json!({
            "kind": "code",
            "whole": lines.len() <= SHORT_CODE_LINES && code.len() <= SHORT_CODE_BYTES,
            "runs": self.pieces(&lines.join("\n"), &format, &mut line),
        })
    }

    fn chart(&mut self, chart: &Chart, place: Region) -> Value {
        let svg = chart::svg(chart, self.language, self.setup.palette);
        self.printed.include(&svg);
        let alt = match chart::title(chart) {
            "" => self.language.word("Chart", "Grafik"),
            title => title,
        };
        let width = place.width.min(chart::WIDTH * self.layout.figures);
        json!({"kind": "chart", "svg": svg, "alt": alt, "width": width})
    }

    fn image(&mut self, image: &Image, place: Region) -> Value {
        let Some((file, [width, height])) = self.pictures.find(&image.picture) else {
            let format = Format {
                italic: true,
                ..Format::default()
            };
            return self.paragraph(&[Inline::Text(image.alt.clone(), format)], place);
        };
        let fitting = (place.width / width).min(self.height * PICTURE_HEIGHT / height);
        let scale = (fitting * self.layout.figures).min(1.0);
        json!({"kind": "picture", "file": file.to_string(), "alt": image.alt, "width": width * scale})
    }
}

fn without_tabs(line: &str) -> String {
    let (mut spaced, mut column) = (String::new(), 0);
    for c in line.chars() {
        let (c, count) = if c == '\t' {
            (' ', TAB_STOP - column % TAB_STOP)
        } else {
            (c, 1)
        };
        spaced.extend(std::iter::repeat_n(c, count));
        column += count;
    }
    spaced
}
