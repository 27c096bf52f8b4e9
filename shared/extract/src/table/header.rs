//! How many rows name a table's columns, where the file does not say.

use std::collections::HashSet;

use moratus_tables::notation::date;

use super::{Cell, Value, is_figure};

const MAX_HEADER_ROWS: usize = 6;

/// The rows must be of one length.
pub fn count_header_rows(rows: &[Vec<Cell>]) -> usize {
    let is_names = |at: usize| {
        let is_sub_header = at == 0 || has_gaps(&rows[at - 1]);
        // Weights or a year may stand over the names, where the first column has no label yet.
        let is_over_names = at == 0
            && rows[0].first().is_some_and(Cell::is_empty)
            && rows[1].iter().all(|it| !is_figure(it))
            && rows[1].iter().filter(|it| !it.is_empty()).count() * 2 > rows[1].len();
        is_over_names
            || !rows[at].iter().any(is_figure)
            || is_sub_header && names_periods(&rows[at])
    };
    let reach = rows.len().saturating_sub(1).min(MAX_HEADER_ROWS);
    let candidates = (0..reach).take_while(|at| is_names(*at)).count();
    let body = rows.get(candidates).map_or(&[][..], |row| row);
    let further = (1..candidates).take_while(|at| continues(&rows[at - 1], &rows[*at], body));
    candidates.min(1 + further.count())
}

/// A name that covers several columns, by a merge or by empty cells after it.
fn has_gaps(row: &[Cell]) -> bool {
    row.windows(2)
        .any(|pair| !pair[0].is_empty() && (pair[1].is_empty() || pair[0].text == pair[1].text))
}

fn continues(above: &[Cell], row: &[Cell], body: &[Cell]) -> bool {
    let is_word = |cell: &Cell| {
        cell.text
            .contains(|c: char| c.is_alphanumeric() || c == '%')
    };
    let over_figures = row
        .iter()
        .zip(body)
        .filter(|(cell, below)| is_word(cell) && is_figure(below));
    let names = HashSet::<&str>::from_iter(over_figures.map(|(cell, _)| &*cell.text));
    let has_no_label = row[0].is_empty() || row[0].text == above[0].text;
    let is_units = row
        .iter()
        .all(|it| it.is_empty() || it.text.starts_with(['(', '[']));
    let is_merged = above
        .windows(2)
        .any(|it| !it[0].is_empty() && it[0].text == it[1].text);
    let is_blank_mark =
        |name: &&str| ["n/a", "na", "n.a.", "null", "none", "x"].contains(&&*name.to_lowercase());
    let names = names
        .iter()
        .filter(|name| !is_blank_mark(name) && !name.starts_with(['#', '[', '<', '>']))
        .count();
    is_units
        || names > 1
        || names == 1 && (has_no_label || has_gaps(above))
        || is_merged && has_no_label
}

/// Whether its figures are all years or all dates, as the names of columns may be.
pub fn names_periods<'a>(row: impl IntoIterator<Item = &'a Cell>) -> bool {
    let cells = Vec::from_iter(row.into_iter().filter(|cell| !cell.is_empty()));
    let figures = Vec::from_iter(cells.iter().filter(|cell| is_figure(cell)));
    let is_year = |cell: &Cell| {
        cell.text
            .parse()
            .is_ok_and(|year: u16| (1800..=2100).contains(&year))
    };
    let is_date = |cell: &Cell| {
        matches!(cell.value, Some(Value::Date(_))) || date(&cell.text) != [None, None]
    };
    figures.len() > 1
        && (figures.iter().all(|it| is_year(it)) || figures.iter().all(|it| is_date(it)))
}
