//! What the readers of documents and slides give: blocks, and the notes that they refer to.

use std::collections::HashMap;

use super::line::{Line, Style};
use crate::Table;

pub const UNREAD_OBJECT: &str = " [An embedded object is not read.] ";

#[derive(Clone)]
pub enum Block {
    Heading(usize, Line),
    Paragraph(Line),
    /// Its depth from 0, and its number as the document shows it or else `-`.
    Item(usize, String, Line),
    Table(Vec<Row>),
    /// A chart's data.
    Data(Table),
}

#[derive(Clone, Default)]
pub struct Row {
    pub cells: Vec<Span>,
    pub is_header: bool,
}

/// A cell, and how many columns and rows it covers.
#[derive(Clone)]
pub struct Span {
    pub blocks: Vec<Block>,
    pub columns: usize,
    /// 0 for a cell that continues the one above, until `join_rows`.
    pub rows: usize,
}

#[derive(Default)]
pub struct Notes {
    pub blocks: Vec<Block>,
    notes: usize,
    comments: usize,
}

impl Block {
    pub fn text(text: &str) -> Block {
        Block::Paragraph(text.into())
    }

    /// A numbered heading keeps its number. `item` is a depth and a marker.
    pub fn new(line: Line, heading: Option<usize>, item: Option<(usize, String)>) -> Block {
        match (heading, item) {
            _ if line.is_blank() => Block::Paragraph(line),
            (Some(level), Some((_, marker))) if marker != "-" => {
                let mut numbered = Line::from(&*format!("{marker} "));
                numbered.append(&line);
                Block::Heading(level, numbered)
            }
            (Some(level), _) => Block::Heading(level, line),
            (None, Some((depth, marker))) => Block::Item(depth, marker, line),
            (None, None) => Block::Paragraph(line),
        }
    }

    /// A picture's description.
    pub fn picture(description: &str) -> Option<Block> {
        let description = Vec::from_iter(description.split_whitespace()).join(" ");
        (!description.is_empty()).then(|| Block::text(&format!("[Picture: {description}]")))
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Block::Paragraph(line) if line.is_blank())
    }
}

/// Puts `label` before the first paragraph. No text gives no blocks.
pub fn labelled(label: &str, mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.retain(|block| !block.is_blank());
    match blocks.first_mut() {
        Some(Block::Paragraph(line)) => {
            *line = format!("{label} {}", line.markdown()).as_str().into();
        }
        Some(_) => blocks.insert(0, Block::text(label)),
        None => {}
    }
    blocks
}

pub fn by_author(label: &str, author: &str) -> String {
    match author.trim() {
        "" => format!("{label}:"),
        author => format!("{label} by {author:.100}:"),
    }
}

/// Turns cells that continue the one above into that one's span.
pub fn join_rows(rows: &mut [Row]) {
    let mut above: HashMap<usize, (usize, usize)> = HashMap::new();
    for row in 0..rows.len() {
        let (mut column, mut origins) = (0_usize, HashMap::new());
        for mut cell in std::mem::take(&mut rows[row].cells) {
            let start = column;
            column = column.saturating_add(cell.columns);
            match above.get(&start).filter(|_| cell.rows == 0) {
                Some(&(top, place)) => {
                    let origin = &mut rows[top].cells[place];
                    origin.rows += 1;
                    origin.blocks.append(&mut cell.blocks);
                    origins.insert(start, (top, place));
                }
                None => {
                    origins.insert(start, (row, rows[row].cells.len()));
                    rows[row].cells.push(Span { rows: 1, ..cell });
                }
            }
        }
        above = origins;
    }
}

impl Notes {
    /// Keeps a footnote or an endnote, and leaves its mark in `line`.
    pub fn note(&mut self, blocks: Vec<Block>, line: &mut Line) {
        self.notes += 1;
        let mark = format!("[note {}]", self.notes);
        self.blocks.extend(labelled(&mark, blocks));
        line.push(&mark, &Style::default());
    }

    pub fn comment(&mut self, author: &str, blocks: Vec<Block>, line: &mut Line) {
        self.comments += 1;
        let mark = format!("[comment {}]", self.comments);
        self.blocks
            .extend(labelled(&by_author(&mark, author), blocks));
        line.push(&mark, &Style::default());
    }
}
