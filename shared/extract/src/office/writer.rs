//! Writes blocks as Markdown, and stops where the document is full.

use std::collections::{HashSet, VecDeque};

use moratus_core::text::first_chars;

use super::flow::{Block, Row, labelled};
use super::line::{Line, one_line};
use super::sheet::Budget;
use crate::document::{Blocks, MAX_CHARS};
use crate::table::{Grid, count_header_rows};
use crate::{Cell, Document, Table};

/// Kept free to say what was left out.
const RESERVED_CHARS: usize = 2000;
/// Of one table, with the empty ones.
pub const MAX_CELLS: usize = 600_000;
/// Longer text is no name of columns, and is written once however many it spans.
const MAX_REPEATED_BYTES: usize = 120;
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub struct Writer {
    pub title: String,
    pub author: String,
    pub budget: Budget,
    /// Some table was cut short, and the text goes on after it.
    pub is_abridged: bool,
    /// Where a workbook is read as a batch's list: its sheets go here, in this language, and not into the text.
    pub grids: Option<(Vec<moratus_sheet::Grid>, moratus_core::locale::Locale)>,
    blocks: Blocks,
    chars: usize,
    /// The items of the list that is being written.
    list: String,
    /// What was left out, once the document is full.
    cut: Option<String>,
    seen: HashSet<String>,
    inner_tables: usize,
}

impl Writer {
    pub fn within(budget: Budget) -> Writer {
        Writer {
            budget,
            ..Writer::default()
        }
    }

    pub fn abridge(&mut self, what: &str) {
        self.is_abridged = true;
        self.block(&format!(
            "[The rest of this table is left out: it is too long to show whole. {what}]"
        ));
    }

    pub fn room(&self) -> usize {
        (MAX_CHARS - RESERVED_CHARS).saturating_sub(self.chars)
    }

    pub fn is_full(&self) -> bool {
        self.cut.is_some()
    }

    /// Ends the document. `what` may be empty, or one more sentence on what is missing.
    pub fn leave_out(&mut self, what: &str) {
        let cut = self.cut.get_or_insert_default();
        if !what.is_empty() {
            cut.extend([" ", what]);
        }
    }

    /// As much of the text as there is room for, in whole words.
    fn fit<'a>(&mut self, text: &'a str) -> &'a str {
        if self.is_full() {
            return "";
        }
        let mut kept = first_chars(text, self.room());
        if kept.len() < text.len() {
            self.leave_out("");
            kept = kept.trim_end_matches(|c: char| c.is_ascii_graphic());
        }
        self.chars += kept.chars().count() + 2;
        kept
    }

    fn end_list(&mut self) {
        self.blocks.push(std::mem::take(&mut self.list).trim_end());
    }

    /// Text such as `# of ships` is no heading.
    pub fn paragraph(&mut self, markdown: &str) {
        match markdown.starts_with("# ") || markdown.starts_with("```") {
            true => self.block(&format!("\\{markdown}")),
            false => self.block(markdown),
        }
    }

    fn block(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.end_list();
            let kept = self.fit(markdown);
            self.blocks.push(kept);
        }
    }

    /// Gives how many rows there was room for.
    pub fn table(&mut self, mut table: Table) -> usize {
        self.end_list();
        let width = table.rows.first().map_or(0, Vec::len);
        // The rule under the header, and the header where it is an empty one.
        self.chars += 8 * width + 6;
        let mut kept = 0;
        for row in &table.rows {
            let marks = if kept < table.header_rows { 7 } else { 3 };
            let chars = row.iter().map(|cell| written_chars(cell, marks));
            let chars = chars.sum::<usize>() + 2;
            if self.is_full() || chars > self.room() {
                self.leave_out("");
                break;
            }
            self.chars += chars;
            kept += 1;
        }
        table.is_cut |= kept < table.rows.len() && table.whole.is_none();
        table.rows.truncate(kept);
        table.header_rows = table.header_rows.min(kept);
        self.blocks.push_table(table);
        kept
    }

    pub(super) fn write(&mut self, blocks: Vec<Block>) {
        for block in blocks {
            match block {
                _ if self.is_full() => return,
                Block::Paragraph(line) => self.paragraph(&line.markdown()),
                Block::Heading(level, line) => {
                    let marks = "#".repeat(level.clamp(1, 6));
                    self.block(&format!("{marks} {}", one_line(&line.markdown())));
                }
                Block::Item(depth, marker, line) => {
                    let (indent, text) = ("   ".repeat(depth.min(MAX_DEPTH)), line.markdown());
                    // Markdown has no marker such as `a)` or `2.1`.
                    let digits = marker.strip_suffix(['.', ')']).unwrap_or_default();
                    let is_known = marker == "-" || digits.parse::<u32>().is_ok();
                    let bullet = if is_known { "" } else { "- " };
                    let item = format!("{indent}{bullet}{marker} {}\n", one_line(&text));
                    let kept = self.fit(&item);
                    self.list.push_str(kept);
                }
                Block::Table(rows) => self.rows(rows),
                Block::Data(table) => drop(self.table(table)),
            }
        }
    }

    /// A page's header or footer, unless the same one has been written.
    pub(super) fn once(&mut self, label: &str, blocks: Vec<Block>) {
        let (mut line, mut inner) = (Line::default(), VecDeque::new());
        self.flatten(blocks, &mut line, &mut inner, false);
        if self.seen.insert(one_line(&line.text())) {
            self.write(labelled(label, vec![Block::Paragraph(line)]));
        }
    }

    fn rows(&mut self, rows: Vec<Row>) {
        // One column is a frame around text.
        if rows.iter().all(|row| row.cells.len() < 2) {
            let cells = rows.into_iter().flat_map(|row| row.cells);
            return cells.for_each(|cell| self.write(cell.blocks));
        }
        let marked = rows.iter().take_while(|row| row.is_header).count();
        let marked = if marked < rows.len() { marked } else { 0 };
        let (mut grid, mut inner) = (Grid::default(), VecDeque::new());
        let (mut width, mut is_cut) = (0, false);
        for (count, row) in rows.into_iter().enumerate() {
            width = width.max(row.cells.iter().map(|cell| cell.columns.min(1000)).sum());
            is_cut = width * count > MAX_CELLS;
            if is_cut {
                break;
            }
            grid.start_row();
            for cell in row.cells {
                let mut line = Line::default();
                self.flatten(cell.blocks, &mut line, &mut inner, true);
                let (text, columns) = (line.cell(), cell.columns.max(1));
                let copies = if text.text.len() > MAX_REPEATED_BYTES {
                    1
                } else {
                    columns
                };
                grid.place(text, copies, cell.rows);
                if copies < columns {
                    grid.place(Cell::default(), columns - copies, cell.rows);
                }
            }
        }
        let mut table = grid.finish(marked);
        table.header_rows = table.header_rows.max(count_header_rows(&table.rows));
        table.is_cut |= is_cut;
        self.table(table);
        if is_cut {
            self.leave_out("");
        }
        self.write(inner.into());
    }

    /// A table in a cell leaves a mark there, and goes to `inner`, if tables are to be kept.
    fn flatten(
        &mut self,
        blocks: Vec<Block>,
        line: &mut Line,
        inner: &mut VecDeque<Block>,
        keep_tables: bool,
    ) {
        for block in blocks {
            line.plain("\n");
            match block {
                Block::Heading(_, text) | Block::Paragraph(text) => line.append(&text),
                Block::Item(_, marker, text) => {
                    // A dash before a figure would be a minus.
                    line.plain(if marker == "-" { "•" } else { &marker });
                    line.plain(" ");
                    line.append(&text);
                }
                Block::Table(rows)
                    if !keep_tables || rows.iter().all(|row| row.cells.len() < 2) =>
                {
                    for cell in rows.into_iter().flat_map(|row| row.cells) {
                        self.flatten(cell.blocks, line, inner, keep_tables);
                    }
                }
                table => {
                    self.inner_tables += 1;
                    let mark = format!("[inner table {}]", self.inner_tables);
                    line.plain(&mark);
                    inner.extend([Block::text(&mark), table]);
                }
            }
        }
    }

    pub fn finish(mut self) -> Document {
        self.end_list();
        if let Some(cut) = &self.cut {
            let cut = first_chars(cut, RESERVED_CHARS / 2);
            self.blocks.push(&format!(
                "[The rest is left out: the file is too long to read whole.{cut}]"
            ));
        }
        Document {
            title: self.title,
            author: Some(self.author),
            ..self.blocks.finish()
        }
    }
}

fn written_chars(cell: &Cell, marks: usize) -> usize {
    match cell.markdown.as_deref().unwrap_or(&cell.text) {
        "" => 2,
        text => marks + text.chars().count() + text.bytes().filter(|byte| *byte == b'|').count(),
    }
}
