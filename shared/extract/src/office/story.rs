//! Builds paragraphs and tables. RTF and `.doc` have no tables, only paragraphs that end cells and rows.

use super::flow::{Block, Row, Span, join_rows};
use super::line::Line;

/// Edges this close, in twips, are one line of the table.
const EDGE_TOLERANCE: i32 = 20;
pub const MAX_NESTING: usize = 8;
/// A longer table goes on as a new one, so that it is never held whole.
const MAX_OPEN_CELLS: usize = 60_000;

#[derive(Clone, Copy, Default)]
pub struct Paragraph {
    pub heading: Option<usize>,
    pub list_level: usize,
    /// How many tables it is within.
    pub nesting: usize,
}

#[derive(Clone, Copy, Default)]
pub struct CellShape {
    pub right: i32,
    pub joins_left: bool,
    pub joins_above: bool,
}

#[derive(Clone, Default)]
pub struct RowShape {
    pub cells: Vec<CellShape>,
    /// What has been said of the next cell.
    pub next: CellShape,
    pub is_header: bool,
}

#[derive(Default)]
struct OpenTable {
    /// With each cell's right edge.
    rows: Vec<(Row, Vec<i32>)>,
    cell_count: usize,
    cells: Vec<Vec<Block>>,
    blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Story {
    pub line: Line,
    /// The list marker that the writer worked out for this paragraph.
    pub marker: Option<String>,
    /// Text boxes in this paragraph.
    pub anchored: Vec<Block>,
    pub blocks: Vec<Block>,
    /// For the outermost table, and for those within it.
    pub shapes: [RowShape; 2],
    tables: Vec<OpenTable>,
}

impl Story {
    pub fn end_paragraph(&mut self, paragraph: Paragraph) {
        self.nest(paragraph.nesting);
        let item = self.marker.take().map(|it| (paragraph.list_level, it));
        let block = Block::new(std::mem::take(&mut self.line), paragraph.heading, item);
        let anchored = std::mem::take(&mut self.anchored);
        self.target().extend(
            [block]
                .into_iter()
                .chain(anchored)
                .filter(|it| !it.is_blank()),
        );
    }

    pub fn end_cell(&mut self, paragraph: Paragraph) {
        self.end_paragraph(paragraph);
        if let Some(table) = self.tables.last_mut() {
            table.cells.push(std::mem::take(&mut table.blocks));
        }
    }

    pub fn end_row(&mut self, nesting: usize) {
        self.nest(nesting);
        let shape = &self.shapes[usize::from(nesting > 1)];
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        let (mut cells, mut edges) = (Vec::<Span>::new(), Vec::<i32>::new());
        for (place, mut blocks) in table.cells.drain(..).enumerate() {
            let cell = shape.cells.get(place).copied().unwrap_or_default();
            match cells.last_mut().filter(|_| cell.joins_left) {
                Some(left) => {
                    left.blocks.append(&mut blocks);
                    edges.pop();
                }
                None => cells.push(Span {
                    blocks,
                    columns: 1,
                    rows: usize::from(!cell.joins_above),
                }),
            }
            edges.push(cell.right);
        }
        let is_header = shape.is_header;
        table.cell_count += cells.len() + 1;
        table.rows.push((Row { cells, is_header }, edges));
        if table.cell_count > MAX_OPEN_CELLS {
            self.nest(nesting - 1);
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.end_paragraph(Paragraph::default());
        self.blocks
    }

    fn target(&mut self) -> &mut Vec<Block> {
        self.tables
            .last_mut()
            .map_or(&mut self.blocks, |table| &mut table.blocks)
    }

    fn nest(&mut self, nesting: usize) {
        while self.tables.len() > nesting
            && let Some(table) = self.tables.pop()
        {
            let target = self.target();
            target.push(Block::Table(with_spans(table.rows)));
            // Of a row that never ended.
            target.extend(table.cells.into_iter().flatten().chain(table.blocks));
        }
        self.tables.resize_with(nesting, OpenTable::default);
    }
}

/// A cell spans the columns whose edges, in any row, lie within it.
fn with_spans(rows: Vec<(Row, Vec<i32>)>) -> Vec<Row> {
    let mut lines = Vec::from_iter(rows.iter().flat_map(|(_, edges)| edges).copied());
    lines.sort_unstable();
    lines.dedup_by(|next, kept| next.saturating_sub(*kept) <= EDGE_TOLERANCE);
    let mut rows = Vec::from_iter(rows.into_iter().map(|(mut row, edges)| {
        let mut start = 0;
        for (cell, edge) in row.cells.iter_mut().zip(edges) {
            let end = lines.partition_point(|line| *line <= edge).max(start + 1);
            (cell.columns, start) = (end - start, end);
        }
        row
    }));
    join_rows(&mut rows);
    rows
}
