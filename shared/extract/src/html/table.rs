//! Tells tables of data from tables that lay out a page, and writes the first kind as GFM.

use super::dom::{Dom, Id};

/// How far spans are followed; they are padded with empty cells.
const MAX_SPANNED_COLUMNS: usize = 32;

pub fn holds_data(dom: &Dom, table: Id) -> bool {
    let has = |tags: &[&str]| {
        dom.subtree(table)
            .skip(1)
            .any(|id| tags.contains(&dom.tag(id)))
    };
    if matches!(dom.attr(table, "role"), Some("presentation" | "none"))
        || has(&["table", "pre", "h1"])
    {
        return false;
    }
    let rows = rows(dom, table);
    let length = |cell| {
        dom.subtree(cell)
            .filter_map(|id| dom.text(id))
            .map(|text| text.trim().len())
            .sum::<usize>()
    };
    let filled = |row| cells(dom, row).filter(|&cell| length(cell) > 0).count();
    let wide = rows.iter().any(|&row| filled(row) > 1);
    let brief = || {
        rows.iter()
            .flat_map(|&row| cells(dom, row))
            .all(|cell| length(cell) < 500)
    };
    wide && (has(&["th"]) || rows.len() > 1 && !has(&["h2", "blockquote"]) && brief())
}

pub fn render(dom: &Dom, table: Id, mut text: impl FnMut(Id) -> String) -> Option<String> {
    // For each column, how many more rows a cell above covers.
    let mut covered = [0_usize; MAX_SPANNED_COLUMNS];
    let mut lines: Vec<(String, usize)> = Vec::new();
    for row in rows(dom, table) {
        let (mut line, mut column, mut blank) = (String::from("|"), 0, true);
        for cell in cells(dom, row) {
            while covered.get(column).is_some_and(|&rows| rows > 0) {
                line.push_str(" |");
                column += 1;
            }
            let text = text(cell).replace('|', "\\|");
            blank &= text.is_empty();
            let span = |name| {
                dom.attr(cell, name)
                    .and_then(|count| count.parse().ok())
                    .unwrap_or(1_usize)
            };
            let width = span("colspan")
                .min(MAX_SPANNED_COLUMNS.saturating_sub(column))
                .max(1);
            if !text.is_empty() {
                line.push(' ');
                line.push_str(&text);
            }
            line.push_str(&" |".repeat(width));
            covered
                .iter_mut()
                .skip(column)
                .take(width)
                .for_each(|rows| *rows = span("rowspan"));
            column += width;
        }
        covered
            .iter_mut()
            .for_each(|rows| *rows = rows.saturating_sub(1));
        if !blank {
            lines.push((line, column));
        }
    }
    // GFM fills short rows, but cuts those that are longer than the first.
    let width = lines.iter().map(|(_, width)| *width).max()?;
    let mut lines = lines.into_iter();
    let (head, head_width) = lines.next()?;
    let mut markdown = format!(
        "{head}{}\n|{}",
        " |".repeat(width - head_width),
        " --- |".repeat(width)
    );
    for (line, _) in lines {
        markdown.push('\n');
        markdown.push_str(&line);
    }
    Some(markdown)
}

fn rows(dom: &Dom, table: Id) -> Vec<Id> {
    dom.outermost(table, |id| dom.tag(id) == "tr")
}

fn cells(dom: &Dom, row: Id) -> impl Iterator<Item = Id> {
    // A cell that was removed is an empty block now, and keeps its column.
    dom.children(row)
        .filter(|&id| matches!(dom.tag(id), "td" | "th" | "div"))
}
