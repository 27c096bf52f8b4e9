//! Where a table's header ends, and its rows of headings.

use std::ops::Range;

use kurbo::Rect;

use super::sheet::{Part, Sheet, SheetLine, usual_font};
use super::spans::span;
use crate::pdf::lines::append;
use crate::pdf::paragraphs::append_phrase;
use crate::pdf::rules::between;

const MAX_LINES: usize = 14;

/// In lines.
pub fn length(sheet: &Sheet) -> usize {
    let lines = &sheet.lines;
    let data = first_data_line(sheet);
    let is_ruled_off = |index: &usize| lines[*index].ruled.iter().all(|ruled| *ruled);
    let rules = Vec::from_iter((1..lines.len()).filter(is_ruled_off));
    let is_sparse = rules.len() * 3 < lines.len();
    let limit = match data {
        Some(data) if is_sparse => data.max(3.min(lines.len() / 3)),
        Some(data) => data,
        None => lines.len() * 2 / 3,
    };
    let mut ends = rules.into_iter().filter(|end| *end <= limit.min(MAX_LINES));
    if let Some(mut end) = ends.next() {
        // A heading over several columns has theirs below it.
        for next in ends {
            let is_open = lines[end - 1]
                .parts
                .iter()
                .any(|part| span(sheet, &lines[end - 1], part).len() > 1);
            let names = lines[end..next].iter().any(|line| line.parts.len() > 1);
            if !(names
                && (is_open
                    || data.is_some() && lines[end..next].iter().all(|line| line.at(0).is_none())))
            {
                break;
            }
            end = next;
        }
        return end;
    }
    match data {
        Some(data) if data <= MAX_LINES => {
            let (first, body) = (usual_font(&lines[..1]), usual_font(&lines[data..]));
            let is_body = |line: &SheetLine| {
                first != body
                    && line.at(0).is_some_and(|label| label.phrase.font() == body)
                    && line.parts[line.parts.len() - 1].phrase.font() == body
            };
            let data = (1..data)
                .find(|&index| is_body(&lines[index]))
                .unwrap_or(data);
            data - lines[..data]
                .iter()
                .rev()
                .take_while(|line| line.is_label())
                .count()
        }
        _ => usize::from(lines.len() > 1),
    }
}

/// The first line that has figures where the lines below it have.
fn first_data_line(sheet: &Sheet) -> Option<usize> {
    let lines = &sheet.lines;
    let mut counts = vec![(0, 0); sheet.columns.len()];
    for part in lines[lines.len() / 3..].iter().flat_map(|line| &line.parts) {
        counts[part.columns.start].0 += usize::from(part.is_number);
        counts[part.columns.start].1 += 1;
    }
    let holds_figures = |part: &&Part| {
        let (figures, all) = counts[part.columns.start];
        part.columns.start > 0 && figures * 3 > all
    };
    let has_labels = lines.iter().filter(|line| line.at(0).is_some()).count() * 2 > lines.len();
    let font = usual_font(lines);
    (0..lines.len()).find(|&index| {
        let line = &lines[index];
        let parts = line.parts.iter().filter(holds_figures);
        let figures = parts
            .clone()
            .filter(|part| part.is_number && !part.phrase.is_year())
            .count();
        let words = parts
            .filter(|part| !part.is_number && part.phrase.text().chars().count() > 4)
            .count();
        let stands_out = usual_font(&lines[index..=index]) != font;
        let is_bare = has_labels && line.at(0).is_none();
        let is_heading = if index == 0 {
            stands_out || is_bare
        } else {
            is_bare && (stands_out || figures == 1)
        };
        figures > words && !is_heading
    })
}

struct Heading {
    text: String,
    columns: Range<usize>,
    rect: Rect,
    level: usize,
}

/// A row for each level of headings. A heading fills the rows down to the next.
pub fn rows(sheet: &Sheet, lines: usize) -> Vec<Vec<String>> {
    let mut headings: Vec<Heading> = Vec::new();
    for (index, line) in sheet.lines[..lines].iter().enumerate() {
        for part in &line.parts {
            let (rect, text) = (part.phrase.rect, part.phrase.text());
            let columns = if index + 1 < lines || sheet.is_gridded() {
                span(sheet, line, part)
            } else {
                part.columns.clone()
            };
            let meets = |heading: &Heading| {
                heading.columns.start < columns.end && columns.start < heading.columns.end
            };
            let level = headings
                .iter()
                .filter(|heading| meets(heading))
                .map(|heading| heading.level + 1)
                .max();

            match headings.iter_mut().rfind(|heading| meets(heading)) {
                Some(beside) if beside.rect.y1 > rect.center().y => {
                    append_phrase(&mut beside.text, &text)
                }
                Some(above) if is_wrapped(sheet, above, &columns, line, rect) => {
                    append(&mut above.text, &text);
                    above.columns =
                        above.columns.start.min(columns.start)..above.columns.end.max(columns.end);
                    above.rect = rect;
                }
                _ => headings.push(Heading {
                    text,
                    columns,
                    rect,
                    level: level.unwrap_or(0),
                }),
            }
        }
    }
    let depth = headings
        .iter()
        .map(|heading| heading.level + 1)
        .max()
        .unwrap_or(0);
    let mut rows = vec![vec![String::new(); sheet.columns.len()]; depth];
    headings.sort_by_key(|heading| heading.level);
    let mut levels = vec![None; sheet.columns.len()];
    for heading in headings {
        for column in heading.columns {
            let mut text = String::new();
            if levels[column].replace(heading.level) == Some(heading.level) {
                text.clone_from(&rows[heading.level][column]);
            }
            append_phrase(&mut text, &heading.text);
            rows[heading.level..]
                .iter_mut()
                .for_each(|row| row[column].clone_from(&text));
        }
    }
    rows
}

/// Whether this is the next line of the heading above, and not one of the headings under it.
fn is_wrapped(
    sheet: &Sheet,
    above: &Heading,
    columns: &Range<usize>,
    line: &SheetLine,
    rect: Rect,
) -> bool {
    let under = line
        .parts
        .iter()
        .filter(|part| above.columns.contains(&part.columns.start))
        .count();
    let is_centred = (above.rect.center().x - rect.center().x).abs() < line.size;
    let is_alone = above.columns == *columns
        || under == 1 && (is_centred || columns.len() > above.columns.len());
    let rules = between(&sheet.rules.level, above.rect.center().y, rect.center().y);
    let is_underline =
        |from: f64, to: f64| (from - above.rect.x0).abs() < 1.5 && (to - above.rect.x1).abs() < 1.5;
    let is_ruled = rules.iter().any(|rule| {
        rule.overlap(rect.x0, rect.x1) > rect.width() / 2.0 && !is_underline(rule.from, rule.to)
    });
    is_alone && !is_ruled
}
