//! CSV and its kin, and whether text is such a table at all.

use std::collections::HashMap;

use moratus_sheet::{Rows, plain_lines};

use crate::office::Writer;
use crate::office::sheet::{Budget, Sheet, text_cell};
use crate::{Document, Table};

/// Of those that do equally well the last wins, since a comma may also be a decimal mark.
const SEPARATORS: [u8; 4] = *b",|;\t";
const NO_SEPARATOR: u8 = 0x1f;
const SAMPLE_BYTES: usize = 64 << 10;
const SAMPLE_ROWS: usize = 200;
/// Longer than a column's name usually is.
const SENTENCE_WORDS: usize = 8;

/// Whether the server or the file's name says that it is a table, so that less proof is needed.
pub fn is_named(content_type: &str, path: &str) -> bool {
    let (content_type, path) = (content_type.to_lowercase(), path.to_lowercase());
    ["csv", "separated-values", "excel"]
        .iter()
        .any(|it| content_type.contains(it))
        || [".csv", ".tsv"].iter().any(|it| path.ends_with(it))
}

/// `None` for text that is no table.
pub fn read(text: &str, is_named: bool, budget: Budget) -> Option<Document> {
    Some(read_by(text, separator(text, is_named)?, budget))
}

/// A file of one column reads best as the text that it is, and still has a table for SQL.
pub fn lone_column(text: &str, budget: Budget) -> Vec<Table> {
    read_by(text, NO_SEPARATOR, budget).tables
}

fn read_by(text: &str, separator: u8, budget: Budget) -> Document {
    let (text, mut out) = (plain_lines(text), Writer::within(budget));
    let mut sheet = Sheet::new(&out);
    for row in Rows::new(&text, separator, usize::MAX) {
        let mut cells = (0..).zip(&row.cells);
        if !cells.all(|(column, text)| sheet.put((row.number as u32 - 1, column), text_cell(text)))
        {
            break;
        }
    }
    drop(text);
    sheet.write(&mut out, false);
    Document {
        has_decimal_point: separator == b',',
        ..out.finish()
    }
}

fn separator(text: &str, is_named: bool) -> Option<u8> {
    let sample = plain_lines(&text[..text.floor_char_boundary(SAMPLE_BYTES)]);
    let start = sample.trim_start();
    if start.starts_with(['{', '<']) || start.starts_with('[') && !is_named {
        return None;
    }
    let scores = SEPARATORS
        .into_iter()
        .filter_map(|it| Some((fit(&sample, it, is_named)?, it)));
    scores
        .max_by_key(|(rows, _)| *rows)
        .map(|(_, separator)| separator)
}

/// How many rows the separator gives one width, if it makes a table.
fn fit(sample: &str, separator: u8, is_named: bool) -> Option<usize> {
    let rows = Rows::new(sample, separator, usize::MAX).take(SAMPLE_ROWS);
    let rows = Vec::from_iter(rows.map(|row| row.cells));
    let is_wide = |row: &&Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count() > 1;
    let mut widths = HashMap::<usize, usize>::new();
    for row in rows.iter().filter(is_wide) {
        *widths.entry(row.len()).or_default() += 1;
    }
    let (&width, &alike) = widths
        .iter()
        .max_by_key(|(width, count)| (**count, **width))?;
    let first = rows
        .iter()
        .position(|row| is_wide(&row) && row.len() == width)?;
    let last = rows.iter().rposition(|row| is_wide(&row))?;
    let (header, body) = (&rows[first], &rows[first..=last]);
    // One column of `1,5` and `2,25`, or of `1,500`, is not two.
    let is_figure_part = |cell: &String| !cell.contains(char::is_alphabetic);
    let has_name_above = first == 0 || !is_wide(&&rows[first - 1]);
    if separator == b',' && width == 2 && has_name_above && header.iter().all(is_figure_part) {
        return None;
    }
    if is_named {
        let wide = body.iter().filter(is_wide).count();
        return (wide * 2 > body.len() && (wide > 1 || rows.len() == 1)).then_some(alike);
    }
    let mark = char::from(separator);
    let spaced = sample.matches(&format!("{mark} ")).count();
    let is_prose = separator != b'\t' && spaced * 2 > sample.matches(mark).count()
        || separator == b',' && header.windows(2).any(|it| parts_a_number(&it[0], &it[1]));
    let is_indented = separator == b'\t' && sample.matches("\n\t").count() * 2 > body.len();
    let is_name = |cell: &String| cell.split_whitespace().count() <= SENTENCE_WORDS;
    let has_names = header.iter().filter(|it| is_name(it)).count() * 2 > width
        && (width > 2 || !header.iter().any(|it| it.contains(':')));
    let is_regular = alike > 1 && alike * 10 >= body.len() * 8 && body.len() * 3 >= rows.len();
    (is_regular && has_names && !is_prose && !is_indented).then_some(alike)
}

/// As the comma of `It cost 1,200 lira` does.
fn parts_a_number(before: &str, after: &str) -> bool {
    let digits = after.bytes().take_while(u8::is_ascii_digit).count();
    before.ends_with(|c: char| c.is_ascii_digit())
        && (1..=3).contains(&digits)
        && (before.contains(' ') || after.contains(' '))
}
