//! Which columns a heading covers.

use std::ops::Range;

use kurbo::Rect;

use super::sheet::{Part, Sheet, SheetLine};
use crate::pdf::geometry::bounds;
use crate::pdf::rules::between;

/// The columns between the rules around a heading, or over the rule below it, or that it is centred on.
pub fn span(sheet: &Sheet, line: &SheetLine, part: &Part) -> Range<usize> {
    let (rect, columns) = (part.phrase.rect, &sheet.columns);
    let others = line
        .parts
        .iter()
        .filter(|other| other.columns != part.columns);
    let (mut first, mut end) = (0, columns.len());
    for other in others {
        match other.columns.start < part.columns.start {
            true => first = first.max(other.columns.end.min(part.columns.start)),
            false => end = end.min(other.columns.start.max(part.columns.end)),
        }
    }
    let y = rect.center().y;
    let left = (1..=part.columns.start).rfind(|&column| sheet.is_walled(column, y));
    let right = (part.columns.end..columns.len()).find(|&column| sheet.is_walled(column, y));
    let boxed = left.unwrap_or(0)..right.unwrap_or(columns.len());
    if left.or(right).is_some() && boxed.start >= first && boxed.end <= end {
        return boxed;
    }
    (first, end) = (first.max(boxed.start), end.min(boxed.end));
    let below = between(&sheet.rules.level, y, rect.y1 + 2.0 * line.size);
    if let Some(rule) = below
        .iter()
        .find(|rule| rule.overlap(rect.x0, rect.x1) > rect.width() / 2.0)
    {
        let covers = |&column: &usize| {
            rule.overlap(columns[column].from, columns[column].to)
                > (columns[column].to - columns[column].from) / 2.0
        };
        let covered = Vec::from_iter((0..columns.len()).filter(covers));
        let is_hidden = sheet.lines.iter().any(|other| {
            other.baseline > line.baseline
                && other.baseline < rule.at
                && other
                    .parts
                    .iter()
                    .filter(|part| covered.contains(&part.columns.start))
                    .count()
                    > 1
        });
        if let [low, .., high] = covered[..]
            && low >= first
            && high < end
            && covered.len() < columns.len()
            && !is_hidden
        {
            return low..high + 1;
        }
    }
    centred(sheet, line, part, first.max(1).min(part.columns.start)..end)
}

/// The widest set of free columns on whose middle the heading stands.
fn centred(sheet: &Sheet, line: &SheetLine, part: &Part, free: Range<usize>) -> Range<usize> {
    let rect = part.phrase.rect;
    // The heading itself has widened its column, so these are measured from the lines below it.
    let below = sheet
        .lines
        .iter()
        .filter(|other| other.baseline > line.baseline)
        .take(20);
    let extent = |column: usize| {
        let parts = below.clone().filter_map(|line| line.at(column));
        let own = parts
            .filter(|part| part.columns.len() == 1)
            .map(|part| part.phrase.rect);
        let whole = Rect::new(
            sheet.columns[column].from,
            0.0,
            sheet.columns[column].to,
            0.0,
        );
        Some(bounds(own))
            .filter(|text| text.width() > 0.0)
            .unwrap_or(whole)
    };
    let extents = Vec::from_iter((0..sheet.columns.len()).map(extent));
    let text = |span: &Range<usize>| extents[span.start].union(extents[span.end - 1]);
    let offset = |span: &Range<usize>| (text(span).center().x - rect.center().x).abs();
    let own = text(&part.columns);
    let is_flush = offset(&part.columns) < 0.5 * line.size
        || (rect.x0 - own.x0).abs() < 1.0
        || (rect.x1 - own.x1).abs() < 1.0;
    if part.columns.start == 0 || part.columns.len() == 1 && is_flush {
        return part.columns.clone();
    }
    // It leaves its neighbours their half of the way.
    let others = line
        .parts
        .iter()
        .filter(|other| other.columns != part.columns && other.columns.start > 0);
    let reach = others
        .map(|other| (other.phrase.rect.center().x - rect.center().x).abs())
        .fold(f64::MAX, f64::min);
    let starts = free.start..=part.columns.start;
    let spans = starts.flat_map(|start| (part.columns.end..=free.end).map(move |end| start..end));
    let fitting =
        spans.filter(|span| offset(span) < 1.2 * line.size && text(span).width() < 1.1 * reach);
    fitting
        .max_by_key(ExactSizeIterator::len)
        .unwrap_or(part.columns.clone())
}
