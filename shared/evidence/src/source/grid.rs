//! A source's table: its headers, its sections, and what each cell is under.

use std::collections::HashMap;
use std::rc::Rc;

use super::lookup::nearest;
use super::{At, Source};
use crate::meaning::period::Period;
use crate::meaning::terms::{Term, Terms};
use crate::meaning::{self, Label, Mention};
use crate::number::{Kind, numbers};
use crate::words;

const MAX_HEADER_ROWS: usize = 5;
/// A cell with more is a name or a sentence, and not a value with its unit.
const MAX_LETTERS: usize = 10;
const MAX_SECTION_BYTES: usize = 110;
const MAX_QUOTED_CHARS: usize = 120;

#[derive(Default)]
pub struct Grid {
    pub columns: Vec<Label>,
    /// The header cells over each column, as they are written.
    headers: Vec<Vec<String>>,
    pub rows: Vec<Row>,
    /// The rows that have a term.
    postings: HashMap<Term, Vec<usize>>,
    /// What its corner, or the line above it, says of all of it.
    pub corner: Label,
}

pub struct Row {
    pub label: Label,
    /// The line that it stands under, such as "Americas:".
    pub section: Rc<Label>,
    /// By column: the cell's first place.
    pub cells: Vec<Option<usize>>,
    pub texts: Vec<String>,
}

fn is_value(cell: &str) -> bool {
    let Some(first) = numbers(cell, None)
        .next()
        .filter(|it| matches!(it.kind, Kind::Amount))
    else {
        return false;
    };
    let letters = |text: &str| text.matches(char::is_alphabetic).count();
    letters(first.before()) <= 3 && letters(first.after()) <= MAX_LETTERS && !is_scale(cell)
}

fn is_scale(cell: &str) -> bool {
    words::stated_scale(cell).is_some() && !cell.contains(|c: char| matches!(c, '1'..='9'))
}

fn cells_of(line: &str) -> Vec<&str> {
    let line = line.strip_prefix('|').unwrap_or(line);
    line.strip_suffix('|')
        .unwrap_or(line)
        .split('|')
        .map(str::trim)
        .collect()
}

/// "30 days" or "1-3 years" over a column is its name, so only a bare value ends the header.
fn is_header(cells: &[&str], above: &[Vec<&str>], has_body: bool) -> bool {
    let rest = || cells.iter().skip(1).filter(|it| !it.is_empty());
    let is_first = above.is_empty() && !has_body;
    let is_bare = |cell: &&&str| {
        is_value(cell)
            && (!cell.contains(char::is_alphabetic) || !(is_first || cells[0].is_empty()))
    };
    let is_period = |cell: &&str| {
        Label::read(cell).period != Period::default() || words::stated_scale(cell).is_some()
    };
    if rest().any(|it| is_bare(&it))
        || above.len() >= MAX_HEADER_ROWS
        || (rest().next().is_none() && !is_first)
    {
        return false;
    }
    let is_unfinished = above
        .last()
        .is_some_and(|it| it.iter().skip(1).any(|cell| cell.is_empty()));
    let is_dated = rest().all(is_period)
        && (!has_body
            || cells[0].is_empty()
            || rest().all(|it| it.len() <= 12 && !it.contains(['/', '-', '.'])));
    is_first
        || is_dated
        || (cells[0].is_empty() && !has_body)
        || is_unfinished
        || (cells[0].is_empty() && rest().all(|it| it.contains(char::is_alphabetic)))
}

/// A header that spans columns stands in one of them, and the others are empty.
fn spread<'a>(cells: &[&'a str], width: usize, used: &[usize]) -> Vec<&'a str> {
    let mut spread = cells.to_vec();
    spread.resize(width, "");
    let filled = Vec::from_iter((1..width).filter(|at| !spread[*at].is_empty()));
    if filled.is_empty() || filled.len() >= used.len() {
        return spread;
    }
    let groups = Vec::from_iter(used.chunks(used.len().div_ceil(filled.len())));
    let is_even = used.len().is_multiple_of(filled.len())
        && groups
            .iter()
            .zip(&filled)
            .all(|(group, at)| group.contains(at));
    for (group, at) in groups
        .into_iter()
        .zip(filled.iter().copied())
        .filter(|_| is_even)
    {
        // A lone one may be one column's own, such as "Change".
        let label = Label::read(cells[at]);
        if filled.len() > 1 || !label.period.years.is_empty() || label.scale.is_some() {
            group.iter().for_each(|column| spread[*column] = cells[at]);
        }
    }
    spread
}

/// A year or a region often stands only on the first row of its group, beside that row's own name.
fn filled_down<'a>(body: &[Vec<&'a str>]) -> Vec<Vec<&'a str>> {
    let (mut rows, mut group) = (body.to_vec(), "");
    for cells in &mut rows {
        let has_name = cells
            .iter()
            .skip(1)
            .take(3)
            .any(|it| it.matches(char::is_alphabetic).count() > 1 && !is_value(it));
        match (cells[0], has_name) {
            ("", true) => cells[0] = group,
            (first, true) if first.len() <= MAX_SECTION_BYTES => group = first,
            _ => {}
        }
    }
    rows
}

impl Grid {
    fn new(header: &[Vec<&str>], body: &[Vec<&str>], scale: Option<u128>) -> Grid {
        let width = header.iter().chain(body).map(Vec::len).max().unwrap_or(0);
        let has_value = |column: &usize| {
            body.iter()
                .take(50)
                .any(|row| row.get(*column).is_some_and(|it| is_value(it)))
        };
        let used = Vec::from_iter((1..width).filter(has_value));
        let mut headers = vec![Vec::<String>::new(); width];
        // The lowest line is the nearest, so its year is the column's.
        for line in header.iter().rev() {
            for (column, cell) in spread(line, width, &used).into_iter().enumerate() {
                let is_dated = |text: &str| !Label::read(text).period.years.is_empty();
                let is_borrowed = line.get(column) != Some(&cell);
                let is_overruled =
                    is_borrowed && is_dated(cell) && headers[column].iter().any(|it| is_dated(it));
                if !cell.is_empty() && !is_overruled && !headers[column].iter().any(|it| it == cell)
                {
                    headers[column].insert(0, cell.to_owned());
                }
            }
        }
        let columns = Vec::from_iter(headers.iter().map(|it| Label::read(&it.join(" "))));
        let mut corner = columns.first().cloned().unwrap_or_default();
        corner.scale = corner.scale.or(scale);
        Grid {
            columns,
            headers,
            corner,
            ..Grid::default()
        }
    }

    pub fn rows_near(&self, terms: &Terms) -> impl Iterator<Item = &Row> {
        nearest(&self.postings, terms)
            .into_iter()
            .map(|it| &self.rows[it])
    }

    pub fn count_rows_with(&self, term: Term) -> usize {
        self.postings.get(&term).map_or(0, Vec::len)
    }

    /// Its pieces are parted by ` | `.
    pub(super) fn quote(&self, row: usize, column: usize) -> String {
        let row = &self.rows[row];
        let scale = self.headers[0]
            .iter()
            .filter(|it| column > 0 && words::stated_scale(it).is_some());
        let names = row
            .texts
            .iter()
            .zip(&row.cells)
            .filter(|it| it.1.is_none())
            .map(|it| it.0)
            .take(4);
        let pieces = scale
            .chain([&row.section.text])
            .chain(names)
            .chain(&self.headers[column])
            .chain([&row.texts[column]]);
        let pieces = pieces
            .filter(|it| it.contains(char::is_alphanumeric) || *it == "%")
            .map(|it| moratus_core::text::first_chars(it, MAX_QUOTED_CHARS));
        Vec::from_iter(pieces).join(" | ")
    }
}

impl Source {
    pub(super) fn add_table(&mut self, lines: &[String]) {
        let is_rule = |cells: &Vec<&str>| {
            cells
                .iter()
                .all(|it| it.chars().all(|c| matches!(c, '-' | ':')))
        };
        let (mut header, mut body) = (Vec::new(), Vec::new());
        for cells in lines
            .iter()
            .map(|it| cells_of(it))
            .filter(|it| !is_rule(it))
        {
            let has_body = !body.is_empty();
            let is_lone = cells.iter().skip(1).all(|it| it.is_empty());
            if is_header(&cells, if has_body { &[] } else { &header }, has_body) {
                // A second table under the first keeps the lines that it does not repeat.
                if body
                    .iter()
                    .any(|row: &Vec<&str>| row.iter().skip(1).any(|it| !it.is_empty()))
                {
                    self.add_grid(&header, &std::mem::take(&mut body));
                    let is_dated = |line: &[&str]| {
                        line.iter()
                            .any(|it| !Label::read(it).period.years.is_empty())
                    };
                    header.retain(|line| is_dated(line) && !is_dated(&cells));
                }
                header.push(cells);
            } else if is_lone && !has_body && is_scale(cells[0]) && header.len() < MAX_HEADER_ROWS {
                header.push(cells);
            } else {
                body.push(cells);
            }
        }
        self.add_grid(&header, &body);
    }

    fn add_grid(&mut self, header: &[Vec<&str>], body: &[Vec<&str>]) {
        let mut grid = Grid::new(header, body, self.scale);
        for cell in header.iter().flatten() {
            self.add_paragraph(cell, false);
        }
        let (mut section, mut dated) = (Rc::new(Label::default()), Period::default());
        for cells in &filled_down(body) {
            if self.is_cut() {
                break;
            }
            let is_name = |(column, cell): &(usize, &&str)| {
                !is_value(cell) || (*column == 0 && cell.contains(char::is_alphabetic))
            };
            let names = Vec::from_iter(cells.iter().enumerate().filter(is_name).map(|it| *it.1));
            for name in &names {
                self.add_paragraph(name, false);
            }
            let mut label = Label::read(&names.join(" "));
            if cells
                .iter()
                .skip(1)
                .all(|it| it.is_empty() || *it == cells[0])
                && names.len() == cells.len()
            {
                // A sentence there is a note, and says nothing of the rows below.
                if cells[0].len() > MAX_SECTION_BYTES {
                    continue;
                }
                if !label.period.years.is_empty() {
                    dated = label.period.clone();
                }
                section = Rc::new(Label::read(cells[0]));
                continue;
            }
            if !label.text.contains(char::is_alphanumeric) {
                label = Label::read("total toplam");
            }
            let mut row = Row {
                cells: vec![None; cells.len()],
                texts: cells.iter().map(|it| (*it).to_owned()).collect(),
                section: section.clone(),
                label,
            };
            for (column, cell) in cells.iter().enumerate().filter(|it| !is_name(it)) {
                let at = At::Cell {
                    grid: self.grids.len(),
                    row: grid.rows.len(),
                    column,
                };
                for mention in meaning::read(cell, None, None).mentions {
                    row.cells[column].get_or_insert(self.places.len());
                    self.add_place(described(mention, cell, &grid, &row, column, &dated), at);
                }
            }
            let label = &row.label.subject;
            for term in label
                .terms
                .with(&label.codes)
                .with(&section.subject.terms)
                .iter()
            {
                grid.postings.entry(term).or_default().push(grid.rows.len());
            }
            grid.rows.push(row);
        }
        self.grids.push(grid);
    }
}

fn described(
    mut mention: Mention,
    cell: &str,
    grid: &Grid,
    row: &Row,
    column: usize,
    dated: &Period,
) -> Mention {
    let column = &grid.columns[column];
    Label::describe(&mut mention, cell, &row.label, column);
    mention.period.follow(dated, false);
    mention.period.follow(&grid.corner.period, true);
    mention.subject = row.label.subject.clone();
    if mention.unit.is_none() && cell.trim_start_matches('-').starts_with("0.") {
        mention.also_as_percent();
    }
    mention.scale_by(
        row.label
            .scale
            .or(column.scale)
            .or(row.section.scale)
            .or(grid.corner.scale),
        false,
    );
    mention
}
