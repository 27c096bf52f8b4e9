//! Tables that only the alignment of their cells holds together.

use std::ops::Range;

use super::bands::{MAX_BLANK, cells, is_caption, is_record};
use super::sheet::Sheet;
use super::{Artwork, Found, fit};
use crate::pdf::geometry::{bounds, x_overlap};
use crate::pdf::lines::Line;

/// Headings and wrapped cells that may follow each other inside a table.
const MAX_UNDIVIDED: usize = 3;

/// Returns the tables among one column's lines, and the lines that are in none.
pub fn find<'a>(lines: Vec<Line<'a>>, art: &Artwork) -> (Vec<Found>, Vec<Line<'a>>) {
    let cells = Vec::from_iter(lines.iter().map(|line| cells(line, &art.rules)));
    let (mut tables, mut taken) = (Vec::new(), vec![false; lines.len()]);
    let (mut start, mut first_free) = (0, 0);
    while start < lines.len() {
        if cells[start].len() < 2 || is_caption(&lines[start]) {
            start += 1;
            continue;
        }
        let end = end_of_run(&lines, &cells, start);
        if let Some((table, range)) = table(&lines, &cells, first_free, start..end, art) {
            first_free = range.end;
            taken[range].fill(true);
            tables.push(table);
        }
        start = end.max(first_free);
    }
    let rest = lines.into_iter().zip(taken).filter(|(_, taken)| !taken);
    (tables, rest.map(|(line, _)| line).collect())
}

fn end_of_run(lines: &[Line], cells: &[Vec<Line>], start: usize) -> usize {
    let mut last = start;
    for index in start + 1..lines.len() {
        let line = &lines[index];
        let covers = |cell: &Line| {
            cells[last]
                .iter()
                .filter(|above| x_overlap(above.rect, cell.rect) > 0.0)
                .count()
        };
        let is_text = match &cells[index][..] {
            [one] => {
                covers(one) > 1 && x_overlap(one.rect, cells[last][0].rect) > 0.0 && one.is_prose()
            }
            _ => false,
        };
        let blank = (line.rect.y0 - lines[index - 1].rect.y1) / line.size;
        let is_record = is_record(&cells[index])
            && cells[index].iter().all(|cell| covers(cell) <= 1)
            && cells[last].len() > 2;
        if is_text
            || blank > if is_record { MAX_BLANK } else { 2.6 }
            || index - last > MAX_UNDIVIDED + 1
            || is_caption(line)
        {
            break;
        }
        if cells[index].len() > 1 {
            last = index;
        }
    }
    last + 1
}

fn table(
    lines: &[Line],
    cells: &[Vec<Line>],
    first_free: usize,
    mut run: Range<usize>,
    art: &Artwork,
) -> Option<(Found, Range<usize>)> {
    let sheet = |run: &Range<usize>| {
        let lines = &lines[run.clone()];
        Sheet::new(
            lines,
            bounds(lines.iter().map(|line| line.rect)),
            &art.rules,
        )
    };
    let core = sheet(&run)?;
    let gap = |below: usize| (lines[below].rect.y0 - lines[below - 1].rect.y1) / lines[below].size;
    let is_heading = |index: usize| !is_caption(&lines[index]) && fit::above(&core, &cells[index]);
    while run.start > first_free && gap(run.start) < 1.0 && is_heading(run.start - 1) {
        run.start -= 1;
    }
    let is_wrapped = |index: usize| {
        let line = &lines[index];
        fit::inside(&core, &cells[index])
            && (line.starts_in_lower_case() || line.rect.x0 > core.columns[0].right)
    };
    while run.end < lines.len() && gap(run.end) < 0.4 && is_wrapped(run.end) {
        run.end += 1;
    }
    let sheet = sheet(&run)?;
    // Ticks and boxes belong to a drawing. A table's upright rules would run its whole height.
    let short = sheet
        .rules
        .upright
        .iter()
        .filter(|rule| rule.overlap(sheet.area.y0, sheet.area.y1) < 0.6 * sheet.area.height());
    if short.count() > 3
        || fit::is_prose(&sheet)
        || !fit::is_aligned(&sheet)
        || art.is_chart(sheet.area)
        || art.has_bars(sheet.area)
    {
        return None;
    }
    let table = sheet.into_table();
    let least = match (table.columns.len(), table.has_figures) {
        (2, false) => return None,
        (_, false) => 4,
        (2, true) => 3,
        _ => 2,
    };
    let table = match table.wide_rows() >= least {
        _ if table.fullness() <= 0.45 => None,
        true => Some(table),
        false if run.start < 3 && table.has_figures => table.into_fragment(&lines[run.clone()]),
        false => None,
    };
    Some((table?, run))
}
