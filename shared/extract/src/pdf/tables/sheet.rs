//! A table's phrases, each in its columns, before lines are joined into rows.

use std::collections::HashMap;
use std::ops::Range;

use kurbo::Rect;

use super::columns::{self, Column};
use super::{Found, cells, fit, header, rows};
use crate::pdf::geometry::{bounds, median};
use crate::pdf::lines::{Line, is_bullet};
use crate::pdf::rules::{Rules, between};
use crate::pdf::words::Word;

/// The search for columns is cubic in their number.
const MAX_PHRASES_IN_A_LINE: usize = 120;

pub struct Part<'a> {
    pub phrase: Line<'a>,
    pub columns: Range<usize>,
    pub is_number: bool,
}

pub struct SheetLine<'a> {
    pub parts: Vec<Part<'a>>,
    pub rect: Rect,
    pub baseline: f64,
    pub size: f64,
    /// For each column, whether a rule parts it from the line above.
    pub ruled: Vec<bool>,
}

pub struct Sheet<'a> {
    pub area: Rect,
    pub columns: Vec<Column>,
    pub lines: Vec<SheetLine<'a>>,
    pub rules: Rules,
}

impl<'a> SheetLine<'a> {
    pub fn at(&self, column: usize) -> Option<&Part<'a>> {
        self.parts
            .iter()
            .find(|part| part.columns.contains(&column))
    }

    pub fn is_ruled(&self) -> bool {
        self.ruled.contains(&true)
    }

    pub fn has_values(&self) -> bool {
        self.values().next().is_some()
    }

    /// It has nothing but its first column.
    pub fn is_label(&self) -> bool {
        self.parts.iter().all(|part| part.columns.start == 0)
    }

    /// Figures right of the first column.
    pub fn values(&self) -> impl Iterator<Item = &Part<'a>> {
        self.parts
            .iter()
            .filter(|part| part.is_number && part.columns.start > 0)
    }
}

impl<'a> Sheet<'a> {
    /// `None` unless there are two columns.
    pub fn new(lines: &[Line<'a>], area: Rect, rules: &Rules) -> Option<Sheet<'a>> {
        let rules = rules.within(area);
        let mut phrases = Vec::from_iter(lines.iter().map(|line| line.phrases(&rules)));
        phrases.retain(|line| !line.is_empty());
        part_unspaced(&mut phrases);
        if phrases
            .iter()
            .any(|line| line.len() > MAX_PHRASES_IN_A_LINE)
        {
            return None;
        }
        let columns =
            Some(columns::find(&phrases, area, &rules)).filter(|columns| columns.len() > 1)?;
        let gaps = phrases
            .iter()
            .flatten()
            .flat_map(|phrase| phrase.words.windows(2));
        let space = median(gaps.map(|pair| (pair[1].rect.x0 - pair[0].rect.x1) / pair[0].size))
            .unwrap_or(0.3);
        let mut sheet = Sheet {
            area,
            columns,
            lines: Vec::new(),
            rules,
        };
        for line in phrases {
            let line = sheet.line(line, space);
            sheet.lines.push(line);
        }
        Some(sheet)
    }

    fn line(&self, phrases: Vec<Line<'a>>, space: f64) -> SheetLine<'a> {
        let rect = bounds(phrases.iter().map(|phrase| phrase.rect));
        let above = self
            .lines
            .last()
            .map_or(rect.center().y, |line| line.rect.center().y);
        let rules = between(&self.rules.level, above, rect.center().y);
        let is_ruled = |column: &Column| {
            let (from, to) = if self.is_gridded() {
                (column.left, column.right)
            } else {
                (column.from, column.to)
            };
            rules
                .iter()
                .any(|rule| rule.overlap(from, to) > 0.85 * (to - from))
        };
        let (baseline, size) = (phrases[0].baseline, phrases[0].size);
        let part = |phrase: Line<'a>| Part {
            columns: self.columns_of(&phrase),
            is_number: phrase.is_number(),
            phrase,
        };
        SheetLine {
            parts: phrases
                .into_iter()
                .flat_map(|phrase| self.split(phrase, space))
                .map(part)
                .collect(),
            ruled: self.columns.iter().map(is_ruled).collect(),
            rect,
            baseline,
            size,
        }
    }

    /// Cells that nearly touch were taken for one phrase.
    fn split(&self, phrase: Line<'a>, space: f64) -> Vec<Line<'a>> {
        if self.columns_of(&phrase).len() == 1 {
            return vec![phrase];
        }
        let pieces = phrase.words.chunk_by(|a, b| {
            let [left, right] = [a, b].map(|word| Line::new(vec![word]));
            let is_wide = (b.rect.x0 - a.rect.x1) / a.size > 1.4 * space
                || left.is_number() && right.is_number();
            !(is_wide && self.columns_of(&left).end <= self.columns_of(&right).start)
        });
        pieces.map(|words| Line::new(words.to_vec())).collect()
    }

    /// Text that runs over a rule belongs to the cell where it begins.
    pub fn columns_of(&self, phrase: &Line) -> Range<usize> {
        let Rect { x0, x1, .. } = phrase.rect;
        let at = |x: f64| {
            self.columns
                .partition_point(|column| column.right < x)
                .min(self.columns.len() - 1)
        };
        let (mut first, mut last) = (
            at((x0 + 1.5).min(phrase.rect.center().x)),
            at((x1 - 1.5).max(phrase.rect.center().x)),
        );
        if first < last && !self.columns[last].is_ruled && x1 <= self.columns[last].from {
            last -= 1;
        }
        if first < last && !self.columns[first + 1].is_ruled && x0 >= self.columns[first].to {
            first += 1;
        }
        let walled =
            (first..last).find(|&column| self.is_walled(column + 1, phrase.rect.center().y));
        first..walled.unwrap_or(last) + 1
    }

    /// Whether a rule stands left of the column at that height.
    pub fn is_walled(&self, column: usize, y: f64) -> bool {
        self.rules.parts(
            self.columns[column - 1].right - 0.1,
            self.columns[column].left + 0.1,
            y,
        )
    }

    pub fn is_gridded(&self) -> bool {
        self.columns.iter().any(|column| column.is_ruled)
    }

    pub fn into_table(self) -> Found {
        let header_lines = header::length(&self);
        let mut table = header::rows(&self, header_lines);
        let header_rows = table.len();
        let body = &self.lines[header_lines..];
        table.extend(cells::of(&self, &rows::of(&self, body)));
        let is_crowded = |line: &&SheetLine| {
            line.parts.windows(2).any(|pair| {
                pair[0].is_number
                    && pair[1].is_number
                    && pair[0].columns.end > pair[1].columns.start
            })
        };
        let strays = |line: &&SheetLine| {
            !self.is_gridded() && line.values().any(|part| part.columns.len() > 1)
        };
        Found {
            area: self.area,
            is_unsure: body.iter().any(|line| is_crowded(&line) || strays(&line)),
            fragment: None,
            has_figures: fit::has_figures(&self),
            header_rows,
            rows: table,
            fonts: (usual_font(&self.lines[..1]), usual_font(body)),
            columns: self.columns,
        }
    }
}

/// Where words have spaces between them, a gap with none lies between two cells. A figure that is
/// set right can almost touch the name that is set left of the next column.
fn part_unspaced(lines: &mut [Vec<Line>]) {
    let gaps = lines
        .iter()
        .flatten()
        .flat_map(|phrase| phrase.words.windows(2));
    let is_text = |word: &Word| word.text.contains(char::is_alphabetic);
    let in_text = gaps.filter(|pair| is_text(pair[0]) && is_text(pair[1]));
    if in_text.clone().filter(|pair| pair[0].spaced).count() * 5 <= in_text.count() * 4 {
        return;
    }
    let belong_together = |a: &&Word, b: &&Word| {
        a.spaced
            || a.is_script
            || b.is_script
            || is_bullet(&a.text)
            || !is_text(a) && !is_text(b)
            || b.rect.x0 - a.rect.x1 < 0.25 * a.size
    };
    for line in lines {
        let pieces = line
            .iter()
            .flat_map(|phrase| phrase.words.chunk_by(belong_together));
        *line = pieces.map(|words| Line::new(words.to_vec())).collect();
    }
}

pub fn usual_font(lines: &[SheetLine]) -> u32 {
    let mut counts: HashMap<u32, usize> = HashMap::new();
    for part in lines.iter().flat_map(|line| &line.parts) {
        *counts.entry(part.phrase.font()).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(font, count)| (count, font))
        .map_or(0, |(font, _)| font)
}
