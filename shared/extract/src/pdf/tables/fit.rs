//! Whether lines make a table, and whether the text around them belongs to it.

use super::sheet::{Sheet, SheetLine};
use crate::pdf::lines::Line;

/// Whether these phrases could be another line of the table.
pub fn inside(sheet: &Sheet, phrases: &[Line]) -> bool {
    let spans = Vec::from_iter(phrases.iter().map(|phrase| sheet.columns_of(phrase)));
    spans.iter().all(|span| span.len() == 1) && spans.windows(2).all(|pair| pair[0] != pair[1])
}

/// Whether they could head its columns. A title is centred on the table, or begins at its left.
pub fn above(sheet: &Sheet, phrases: &[Line]) -> bool {
    let is_headed = sheet.lines[0].values().next().is_none() && sheet.is_gridded();
    match phrases {
        _ if is_headed => false,
        [one] => {
            one.rect.x0 > sheet.columns[0].right
                && (one.rect.center().x - sheet.area.center().x).abs() > 2.0 * one.size
                && !one.is_prose()
                && !sheet.is_gridded()
        }
        [first, ..] => {
            sheet.columns_of(first).len() == 1 && inside(sheet, phrases)
                || first.rect.x0 > sheet.columns[0].right
        }
        [] => true,
    }
}

/// Whether these phrases, on its left, are the labels of rows that have only figures.
pub fn on_the_left(sheet: &Sheet, labels: &[Line]) -> bool {
    let bare = sheet
        .lines
        .iter()
        .filter(|line| line.at(0).is_none_or(|part| part.is_number))
        .count();
    let is_level = |label: &&Line| {
        sheet
            .lines
            .iter()
            .any(|line| (line.baseline - label.baseline).abs() < 0.3 * line.size)
    };
    let level = labels
        .iter()
        .filter(is_level)
        .filter(|label| !label.starts_in_lower_case())
        .count();
    bare * 3 > sheet.lines.len() * 2
        && level * 2 > sheet.lines.len()
        && level * 5 >= labels.len() * 4
}

/// Few phrases reach over a gap or share a column, as those of justified text would.
pub fn is_aligned(sheet: &Sheet) -> bool {
    let is_astray = |line: &&SheetLine| {
        let mut pairs = line.parts.windows(2);
        let label = &line.parts[0].columns;
        pairs.any(|pair| pair[0].columns.end > pair[1].columns.start)
            || label.start == 0 && label.len() > 1
    };
    sheet.lines.iter().filter(is_astray).count() * 3 < sheet.lines.len()
}

pub fn has_figures(sheet: &Sheet) -> bool {
    let with_figures = sheet.lines.iter().filter(|line| line.has_values());
    with_figures.count() * 5 >= sheet.lines.len() * 2
}

/// Columns of text between a page's rules, or text beside something else.
pub fn is_prose(sheet: &Sheet) -> bool {
    let lines = &sheet.lines;
    let bands = 1 + lines.iter().filter(|line| line.is_ruled()).count();
    let going_on = |column: usize| {
        let phrases = lines
            .iter()
            .filter_map(|line| Some(&line.at(column)?.phrase));
        phrases
            .filter(|phrase| phrase.is_prose() && phrase.starts_in_lower_case())
            .count()
    };
    let is_running = |column: usize| going_on(column) * 2 > lines.len().max(4);
    let parts = lines.iter().flat_map(|line| &line.parts);
    let is_all_prose =
        parts.clone().filter(|part| part.phrase.is_prose()).count() * 4 > parts.count() * 3;
    let is_bare = bands == 1 && !sheet.is_gridded();
    let is_long = lines.len() > 8 * bands;
    bands < 3 && is_running(0)
        || is_long && is_all_prose && going_on(0) > 2
        || is_long && is_bare && (0..sheet.columns.len()).any(is_running)
}
