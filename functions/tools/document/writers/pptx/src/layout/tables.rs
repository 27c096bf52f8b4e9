//! A table over as many slides as it takes.

use std::ops::Range;

use super::flow::{Flow, LEAST_LINES};
use super::slide::{Content, Row, Rows};
use crate::grid::{CELL_MARGINS, Grid};
use crate::text::{Lines, Text, is_repeatable};

/// A taller header would leave too little room if it were repeated. Of the body.
const TALLEST_HEADER: f64 = 0.3;

/// A row as its cells wrap.
struct Wrapped<'a> {
    cells: Vec<(&'a Text, Lines<'a>)>,
    count: usize,
    line_height: f64,
    margins: f64,
}

impl<'a> Flow<'a> {
    pub fn table(&mut self, grid: &'a Grid) {
        let (size, tall) = (grid.size(self.size), self.tall());
        let mut rows = wrapped(grid, size).peekable();
        let repeats = grid.has_header && grid.rows.len() > 1 && is_repeatable(&grid.rows[0]);
        let header = rows
            .next_if(|first| repeats && first.height() <= TALLEST_HEADER * self.design.body.height);
        let opening = || Vec::from_iter(header.iter().map(|row| row.part(0..row.count)));
        let (mut placed, mut has_header) = (opening(), grid.has_header);
        let bare = placed.len();
        if height(&placed) + rows.peek().map_or(0.0, |it| it.need(tall)) > self.room() - self.gap()
        {
            self.turn();
        }
        for row in rows {
            let mut from = 0;
            while from < row.count {
                let room = |flow: &Self, placed: &[Row]| flow.room() - flow.gap() - height(placed);
                if placed.len() > bare && (from > 0 || row.need(tall) > room(self, &placed)) {
                    let rows = std::mem::replace(&mut placed, opening());
                    self.add_rows(Rows {
                        grid,
                        size,
                        has_header,
                        rows,
                    });
                    self.turn();
                    has_header = header.is_some();
                }
                let fitting = ((room(self, &placed) - row.margins) / row.line_height) as usize;
                let count = match row.height() > tall {
                    true => fitting.clamp(1, row.count - from),
                    false => row.count,
                };
                placed.push(row.part(from..from + count));
                from += count;
            }
        }
        self.add_rows(Rows {
            grid,
            size,
            has_header,
            rows: placed,
        });
    }

    /// All of a short table, or else its first rows.
    pub fn table_need(&self, grid: &Grid) -> f64 {
        let (mut whole, mut opening, tall) = (0.0, 0.0, self.tall());
        for (index, row) in wrapped(grid, grid.size(self.size)).enumerate() {
            whole += row.height();
            if index < 3 {
                opening += row.need(tall);
            } else if whole > tall || self.is_packed {
                return opening;
            }
        }
        if whole > tall { opening } else { whole }
    }

    fn add_rows(&mut self, rows: Rows<'a>) {
        self.add(0.0, height(&rows.rows), Content::Table(rows));
    }
}

fn height(rows: &[Row]) -> f64 {
    rows.iter().map(|row| row.height).sum()
}

fn wrapped(grid: &Grid, size: f64) -> impl Iterator<Item = Wrapped<'_>> {
    let widths = grid.widths(size);
    grid.rows.iter().enumerate().map(move |(index, row)| {
        let font = grid.font.bold(grid.has_header && index == 0);
        let cells = row.iter().zip(&widths).map(|(text, width)| {
            (
                text,
                text.lines(size, width - 2.0 * CELL_MARGINS.0 * size, font),
            )
        });
        let cells: Vec<_> = cells.collect();
        let lines = || cells.iter().map(|(_, lines)| lines);
        Wrapped {
            count: lines().map(Lines::count).max().unwrap_or(1),
            line_height: lines().map(|lines| lines.line_height).fold(size, f64::max),
            margins: 2.0 * CELL_MARGINS.1 * size,
            cells,
        }
    })
}

impl<'a> Wrapped<'a> {
    fn height_of(&self, lines: usize) -> f64 {
        lines as f64 * self.line_height + self.margins
    }

    fn height(&self) -> f64 {
        self.height_of(self.count)
    }

    fn need(&self, tall: f64) -> f64 {
        self.height_of(if self.height() > tall {
            LEAST_LINES
        } else {
            self.count
        })
    }

    fn part(&self, lines: Range<usize>) -> Row<'a> {
        let cells = self
            .cells
            .iter()
            .map(|(text, all)| (*text, all.span(lines.clone())));
        Row {
            height: self.height_of(lines.len()),
            cells: cells.collect(),
        }
    }
}
