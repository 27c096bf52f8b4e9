//! The text of a table's body, with each merged cell in all the places that it covers.

use std::ops::Range;

use super::rows::Row;
use super::sheet::{Part, Sheet, SheetLine};
use crate::pdf::lines::append;
use crate::pdf::paragraphs::append_phrase;

pub fn of(sheet: &Sheet, rows: &[Row]) -> Vec<Vec<String>> {
    let mut table = Vec::from_iter(rows.iter().map(|row| cells(sheet, row)));
    if sheet.is_gridded() {
        (0..sheet.columns.len()).for_each(|column| merge_down(rows, column, &mut table));
    }
    table
}

fn cells(sheet: &Sheet, row: Row) -> Vec<String> {
    let mut cells = vec![String::new(); sheet.columns.len()];
    let mut merged = Vec::new();
    for line in row {
        let mut last = None;
        for part in &line.parts {
            let columns = boxed(sheet, row, line, part);
            let (cell, text) = (&mut cells[columns.start], part.phrase.text());
            let are_figures =
                cell.ends_with(char::is_numeric) && text.starts_with(char::is_numeric);
            match last.replace(columns.start) == Some(columns.start) || are_figures {
                true => append_phrase(cell, &text),
                false => append(cell, &text),
            }
            merged.push(columns);
        }
    }
    // A title or note across the row is written once.
    if sheet.is_gridded() && cells.iter().filter(|cell| !cell.is_empty()).count() > 1 {
        for columns in merged {
            if cells[columns.start + 1..columns.end]
                .iter()
                .all(String::is_empty)
            {
                let text = cells[columns.start].clone();
                cells[columns].fill(text);
            }
        }
    }
    cells
}

/// A missing rule merges cells only if the text stands across it, or in the middle of them all.
fn boxed(sheet: &Sheet, row: Row, line: &SheetLine, part: &Part) -> Range<usize> {
    let (middle, columns) = (part.phrase.rect.center(), &sheet.columns);
    let is_open = |column: &usize| columns[*column].is_ruled && !sheet.is_walled(*column, middle.y);
    let start = part.columns.start - (1..=part.columns.start).rev().take_while(is_open).count();
    let end = part.columns.end
        + (part.columns.end..columns.len())
            .take_while(is_open)
            .count();
    let is_alone = row.iter().all(|line| {
        line.parts
            .iter()
            .filter(|other| (start..end).contains(&other.columns.start))
            .count()
            <= 1
    });
    let is_centred =
        (columns[start].left.midpoint(columns[end - 1].right) - middle.x).abs() < line.size;
    let is_walled = start > 0 || end < columns.len();
    let is_heading =
        row.len() == 1 && line.parts.len() == 1 && !part.is_number && part.columns.len() > 1;
    match is_alone {
        true if is_walled
            && (is_centred || part.columns.len() > 1)
            && end - start < columns.len() =>
        {
            start..end
        }
        _ if is_heading => 0..1,
        _ => part.columns.start..part.columns.start + 1,
    }
}

/// Rows that a rule parts in other columns, but not in this one, share its cell.
fn merge_down(rows: &[Row], column: usize, table: &mut [Vec<String>]) {
    let is_closed = |row: &Row| row[0].ruled[column];
    let mut start = 0;
    for run in rows.chunk_by(|_, row| !is_closed(row)) {
        let range = start..start + run.len();
        start = range.end;
        let parts = Vec::from_iter(
            run.iter()
                .flat_map(|row| row.iter())
                .filter_map(|line| line.at(column)),
        );
        let is_one_text = parts.windows(2).all(|pair| {
            let (above, below) = (&pair[0].phrase, &pair[1].phrase);
            let has_row = |part: &Part| {
                run.iter().any(|row| {
                    row[0].parts.len() > 1
                        && row[0].at(column).is_some_and(|own| std::ptr::eq(own, part))
                })
            };
            !pair[1].is_number
                && below.baseline - above.baseline < 1.7 * below.size
                && (below.starts_in_lower_case() || !has_row(pair[1]))
        });
        let is_ruled = run[1..].iter().all(|row| row[0].is_ruled());
        if run.len() == 1
            || !is_one_text
            || !is_ruled
            || parts.iter().any(|part| part.columns.len() > 1)
        {
            continue;
        }
        let mut text = String::new();
        table[range.clone()]
            .iter()
            .filter(|row| !row[column].is_empty())
            .for_each(|row| append(&mut text, &row[column]));
        table[range]
            .iter_mut()
            .for_each(|row| row[column].clone_from(&text));
    }
}
