use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_double_quoted_attribute as attribute;
use moratus_markdown::model::{Alignment, Block, Image, List, Numerals, Row, Table};
use moratus_writer_common::chart;

use crate::Page;

/// Past this a preview shows a picture's alt text, so that a phone can still open it.
const MAX_PICTURE_BYTES: usize = 20 << 20;

impl Page<'_> {
    pub(crate) fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Heading { level, content } => {
                    let name = format!("h{}", (level.saturating_sub(self.top_level) + 2).min(6));
                    self.worded(&name, "", content);
                }
                Block::Paragraph(content) => self.worded(
                    "p",
                    if block.names_source() {
                        r#" class="source""#
                    } else {
                        ""
                    },
                    content,
                ),
                Block::Caption(caption) => {
                    self.element("p", r#" class="caption" dir="auto""#, |page| {
                        page.text(&caption.label());
                        page.inlines(&caption.content);
                    })
                }
                Block::Equation(equation) => {
                    self.element("div", r#" class="equation" tabindex="0""#, |page| {
                        page.equation(equation, "block")
                    })
                }
                Block::PageBreak | Block::SpeakerNote(_) => {}
                Block::List(list) => self.list(list),
                Block::Quote(blocks) => self.element("blockquote", "", |page| page.blocks(blocks)),
                Block::Code(code) => self.element("pre", "", |page| {
                    page.element("code", "", |page| page.text(code))
                }),
                // It may scroll sideways, which a keyboard can do only if it takes the focus.
                Block::Table(table) => {
                    self.element("div", r#" class="table" tabindex="0""#, |page| {
                        page.table(table)
                    })
                }
                Block::Chart(chart) => self.element("figure", "", |page| {
                    page.html += &chart::svg(chart, &page.document.language, &page.palette)
                }),
                Block::Image(image) => self.element("figure", "", |page| page.image(image)),
                Block::Rule => self.html += "<hr>",
            }
            self.html.push('\n');
        }
    }

    fn list(&mut self, list: &List) {
        let (name, start) = list.start.map_or(("ul", String::new()), |start| {
            let kind = match list.numerals {
                Numerals::Digits => String::new(),
                letters => format!(r#" type="{}""#, letters.label(1)),
            };
            ("ol", format!(r#" start="{start}"{kind}"#))
        });
        let direction = self.direction(
            self.document
                .opens_right_to_left(list.items.first().map_or(&[], |it| &it.blocks)),
        );
        self.element(name, &format!("{start}{direction}"), |page| {
            for item in &list.items {
                let class = match item.done {
                    None => "",
                    Some(false) => r#" class="task""#,
                    Some(true) => r#" class="task done""#,
                };
                page.element("li", class, |page| page.blocks(&item.blocks));
            }
        });
    }

    fn table(&mut self, table: &Table) {
        self.element(
            "table",
            self.direction(self.document.reads_right_to_left(table)),
            |page| {
                if let Some(header) = &table.header {
                    page.element("thead", "", |page| {
                        page.row("th", header, &table.alignments)
                    });
                }
                page.element("tbody", "", |page| {
                    table
                        .rows
                        .iter()
                        .for_each(|row| page.row("td", row, &table.alignments));
                });
            },
        );
    }

    fn row(&mut self, cell_name: &str, row: &Row, alignments: &[Alignment]) {
        self.element("tr", "", |page| {
            for (cell, alignment) in row.iter().zip(alignments) {
                let class = match alignment {
                    Alignment::Left => "",
                    Alignment::Center => r#" class="center""#,
                    Alignment::Right => r#" class="right""#,
                };
                page.element(cell_name, class, |page| page.inlines(cell));
            }
        });
    }

    fn image(&mut self, Image { alt, picture }: &Image) {
        self.picture_bytes += picture.bytes.len();
        if self.picture_bytes > MAX_PICTURE_BYTES {
            return self.element("em", "", |page| page.text(alt));
        }
        self.html += &format!(
            r#"<img alt="{}" src="data:image/{};base64,"#,
            attribute(alt),
            picture.format.extension()
        );
        BASE64_STANDARD.encode_string(&picture.bytes, &mut self.html);
        self.html += r#"">"#;
    }
}
