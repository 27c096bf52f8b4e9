//! Paragraphs, tables and frames. Deleted text is kept apart, in `tracked-changes`.

use std::collections::HashMap;

use super::lists;
use super::styles::Styles;
use crate::office::flow::{Block, Notes, Row, Span, UNREAD_OBJECT, labelled};
use crate::office::line::{Line, Style};
use crate::office::numbering::{Counters, LEVELS};
use crate::office::package::{Package, resolve};
use crate::office::xml::Node;
use crate::office::{Error, Result};

/// What repeated rows and cells may add to a text, in bytes.
const MAX_REPEATED_BYTES: usize = 16 << 20;
/// What a copy costs beside its text.
const COPY_BYTES: usize = 200;

pub struct Reader<'a> {
    package: &'a Package<'a>,
    pub styles: Styles<'a>,
    pub notes: Notes,
    pub lists: Vec<Counters>,
    /// Places in `lists`, by a list's id or style.
    pub list_places: HashMap<String, usize>,
    headings: Counters,
    repeated: usize,
    is_in_object: bool,
}

impl<'a> Reader<'a> {
    pub fn new(package: &'a Package<'a>, styles: Styles<'a>) -> Reader<'a> {
        Reader {
            package,
            styles,
            notes: Notes::default(),
            lists: Vec::new(),
            list_places: HashMap::new(),
            headings: Counters::default(),
            repeated: 0,
            is_in_object: false,
        }
    }

    pub fn story(&mut self, parent: Node) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for child in parent.children() {
            self.block(child, &mut blocks)?;
        }
        blocks.retain(|block| !block.is_blank());
        Ok(blocks)
    }

    pub fn block(&mut self, node: Node, blocks: &mut Vec<Block>) -> Result<()> {
        match node.name() {
            "p" => self.paragraph(node, None, blocks)?,
            "h" => {
                let level = node.number("outline-level").unwrap_or(1).clamp(1, LEVELS) - 1;
                let list = self
                    .styles
                    .ancestors(node, "paragraph")
                    .find_map(|it| it.attr("list-style-name"));
                let is_counted = list != Some("") && !node.is_true("is-list-header");
                let outline = self.styles.outline.filter(|_| is_counted);
                let marker =
                    outline.and_then(|it| lists::count(it, &mut self.headings, level, node));
                self.paragraph(node, marker.map(|it| (level, it)), blocks)?;
            }
            "list" => self.list(node, blocks)?,
            "table" => {
                let mut rows = Vec::new();
                self.rows(node, false, &mut rows)?;
                blocks.push(Block::Table(rows));
            }
            "annotation" => self.comment(node, &mut Line::default())?,
            "desc" => blocks.extend(Block::picture(&node.text())),
            "object" if !self.is_in_object => self.object(node, blocks)?,
            "object-ole" => blocks.push(Block::text(UNREAD_OBJECT)),
            "tracked-changes" | "forms" => {}
            _ => node.children().try_for_each(|it| self.block(it, blocks))?,
        }
        Ok(())
    }

    pub fn paragraph(
        &mut self,
        node: Node,
        item: Option<(usize, String)>,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        let (mut line, mut anchored) = (Line::default(), Vec::new());
        if let Some(style) = self.styles.text(node, "paragraph", &Style::default()) {
            self.inline(node, &style, &mut line, &mut anchored)?;
        }
        let heading = match node.name() {
            "h" => node.number("outline-level").or(Some(1)),
            _ => self
                .styles
                .ancestors(node, "paragraph")
                .take(2)
                .any(|it| it.attr("name") == Some("Title"))
                .then_some(1),
        };
        blocks.push(Block::new(line, heading, item));
        blocks.append(&mut anchored);
        Ok(())
    }

    pub fn inline(
        &mut self,
        parent: Node,
        style: &Style,
        line: &mut Line,
        anchored: &mut Vec<Block>,
    ) -> Result<()> {
        for node in parent.children() {
            match node.name() {
                "" => line.push(&node.value().replace(['\n', '\r', '\t'], " "), style),
                "s" => line.push(" ", style),
                "tab" => line.plain("\t"),
                "line-break" => line.plain("\n"),
                "span" => {
                    if let Some(style) = self.styles.text(node, "text", style) {
                        self.inline(node, &style, line, anchored)?;
                    }
                }
                "a" => self.inline(node, &style.linked(node.attr("href")), line, anchored)?,
                "note" => {
                    let blocks = self.story(node)?;
                    self.notes.note(blocks, line);
                }
                "annotation" => self.comment(node, line)?,
                "page-number" | "ruby-text" | "number" => {}
                "frame" | "g" => self.block(node, anchored)?,
                // Any other shape with text.
                _ if node.child("p").or(node.child("list")).is_some() => {
                    self.block(node, anchored)?
                }
                "title" if parent.attr("anchor-type").is_some() => {}
                "desc" => self.block(node, anchored)?,
                _ => self.inline(node, style, line, anchored)?,
            }
        }
        Ok(())
    }

    fn comment(&mut self, node: Node, line: &mut Line) -> Result<()> {
        let blocks = self.story(node)?;
        self.notes.comment(&node.text_of("creator"), blocks, line);
        Ok(())
    }

    /// A chart keeps its data as a table, and a formula keeps the text that it was typed as.
    fn object(&mut self, node: Node, blocks: &mut Vec<Block>) -> Result<()> {
        let folder = resolve("", node.attr("href").unwrap_or_default());
        let tree = self.package.tree(&format!("{folder}/content.xml"))?;
        let root = tree
            .as_ref()
            .filter(|_| !folder.is_empty())
            .map(|it| it.root());
        if let Some(formula) = root.filter(|it| it.name() == "math") {
            blocks.push(Block::text(&formula.text_of("annotation")));
        } else if let Some(body) = root.and_then(|it| it.child("body")) {
            self.is_in_object = true;
            let outer = std::mem::take(&mut self.styles);
            let inner = self.story(body)?;
            (self.styles, self.is_in_object) = (outer, false);
            let label = if body.child("chart").is_some() {
                "Chart:"
            } else {
                "Object:"
            };
            blocks.extend(labelled(label, inner));
        } else {
            blocks.push(Block::text(UNREAD_OBJECT));
        }
        Ok(())
    }

    fn rows(&mut self, parent: Node, is_header: bool, rows: &mut Vec<Row>) -> Result<()> {
        for node in parent.children() {
            if node.name() != "table-row" {
                self.rows(node, is_header || node.name() == "table-header-rows", rows)?;
                continue;
            }
            for _ in 0..self.repeats(node, "number-rows-repeated")? {
                let mut cells = Vec::new();
                for cell in node.all("table-cell") {
                    let count = match cell.children().next() {
                        Some(_) => self.repeats(cell, "number-columns-repeated")?,
                        None => cell.number("number-columns-repeated").unwrap_or(1).min(64),
                    };
                    for _ in 0..count {
                        let is_gap = self.is_in_object && cell.attr("value") == Some("NaN");
                        cells.push(Span {
                            blocks: if is_gap {
                                Vec::new()
                            } else {
                                self.story(cell)?
                            },
                            columns: cell.number("number-columns-spanned").unwrap_or(1),
                            rows: cell.number("number-rows-spanned").unwrap_or(1),
                        });
                    }
                }
                rows.push(Row { cells, is_header });
            }
        }
        Ok(())
    }

    fn repeats(&mut self, node: Node, attribute: &str) -> Result<usize> {
        let count: usize = node.number(attribute).unwrap_or(1);
        if count < 2 {
            return Ok(1);
        }
        let text = node.text();
        if text.trim().is_empty() && node.name() == "table-row" {
            return Ok(1);
        }
        let size = text.len() + COPY_BYTES * (1 + node.descendants("table-cell").count());
        self.repeated = self.repeated.saturating_add(count.saturating_mul(size));
        (self.repeated <= MAX_REPEATED_BYTES)
            .then_some(count)
            .ok_or(Error::TooLarge)
    }
}
