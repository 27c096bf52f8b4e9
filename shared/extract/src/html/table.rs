//! Tells tables of data from tables that lay out a page, and reads the first kind into a grid.

use super::dom::{Dom, Id};
use super::icons::ICON;
use crate::table::{Cell, Grid, Table};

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
    let is_filled = |&cell: &Id| {
        length(dom, cell) > 0
            || rows.len() > 1 && dom.children(cell).take(1).any(|id| dom.tag(id) == ICON)
    };
    let wide = rows
        .iter()
        .any(|&row| cells(dom, row).filter(is_filled).count() > 1);
    wide && (has(&["th"]) || rows.len() > 1 && !has(&["h2", "blockquote"]) && is_brief(dom, table))
}

/// Whether no cell holds a long text, as a forum's posts do.
pub fn is_brief(dom: &Dom, table: Id) -> bool {
    let mut cells = rows(dom, table).into_iter().flat_map(|row| cells(dom, row));
    cells.all(|cell| length(dom, cell) < 500)
}

fn length(dom: &Dom, cell: Id) -> usize {
    let texts = dom.subtree(cell).filter_map(|id| dom.text(id));
    texts.map(|text| text.trim().len()).sum()
}

pub fn read(dom: &Dom, table: Id, mut read_cell: impl FnMut(Id) -> Cell) -> Table {
    // A browser draws the head first and the foot last, wherever they stand.
    let mut groups = dom.outermost(table, |id| {
        matches!(dom.tag(id), "thead" | "tbody" | "tfoot")
    });
    if groups.is_empty() {
        groups.push(table);
    }
    groups.sort_by_key(|&id| (dom.tag(id) != "thead", dom.tag(id) == "tfoot"));
    let (mut grid, mut header) = (Grid::default(), Header::default());
    for group in groups {
        let rows = rows(dom, group);
        for (index, &row) in rows.iter().enumerate() {
            let read = Vec::from_iter(cells(dom, row).map(|id| (id, read_cell(id))));
            header.see(dom, dom.tag(group) == "thead", &read);
            grid.start_row();
            for (id, cell) in read {
                // A span ends with its group of rows, and 0 means all of them.
                let left = rows.len() - index;
                let down = span(dom, id, "rowspan")
                    .map_or(1, |rows| if rows == 0 { left } else { rows.min(left) });
                grid.place(cell, span(dom, id, "colspan").unwrap_or(1), down);
            }
        }
    }
    let mut table = grid.finish(header.rows());
    // A bold row right under the header would read as more of the header.
    if let Some(row) = table.rows.get_mut(table.header_rows)
        && row.iter().all(|cell| cell.is_empty() || is_bold(cell))
    {
        row.iter_mut().for_each(|cell| cell.markdown = None);
    }
    table
}

/// Counts the rows at a table's top that name its columns.
#[derive(Default)]
struct Header {
    seen: usize,
    /// Up to the last row that is surely one.
    rows: usize,
    /// The rows up to the first of them, for a table that is all `th`.
    first: usize,
    ended: bool,
}

impl Header {
    fn see(&mut self, dom: &Dom, in_head: bool, row: &[(Id, Cell)]) {
        self.seen += 1;
        let filled = Vec::from_iter(row.iter().filter(|(_, cell)| !cell.is_empty()));
        if self.ended || filled.is_empty() {
            return;
        }
        let is_th = |(id, _): &&(Id, Cell)| dom.tag(*id) == "th";
        // One cell across the table is its title, or else the name of the rows that follow.
        if !in_head && row.len() == 1 && span(dom, row[0].0, "colspan") > Some(1) {
            self.ended = self.rows > 0;
            return;
        }
        let is_marked =
            filled.iter().all(is_th) || filled.len() > 1 && filled[1..].iter().all(is_th);
        // Many tables have only `td`.
        let is_unmarked = self.rows == 0
            && !filled.iter().any(is_th)
            && filled
                .iter()
                .all(|(_, cell)| is_bold(cell) || !is_amount(&cell.text));
        if in_head || is_marked || is_unmarked {
            self.rows = self.seen;
            self.first = if self.first == 0 {
                self.seen
            } else {
                self.first
            };
        } else {
            self.ended = true;
        }
    }

    fn rows(&self) -> usize {
        if self.ended { self.rows } else { self.first }
    }
}

fn is_bold(cell: &Cell) -> bool {
    let markdown = cell.markdown.as_deref().unwrap_or_default();
    markdown.starts_with("**") && markdown.ends_with("**")
}

/// Starts with a number that is not a year.
fn is_amount(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let digits = text
        .split(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    digits
        .parse::<u64>()
        .is_ok_and(|number| !(1900..2100).contains(&number))
}

/// Browsers read the digits that the value starts with.
fn span(dom: &Dom, cell: Id, name: &str) -> Option<usize> {
    let value = dom
        .attr(cell, name)
        .or_else(|| dom.attr(cell, &format!("aria-{name}")))?
        .trim_start();
    value
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

fn rows(dom: &Dom, table: Id) -> Vec<Id> {
    dom.outermost(table, |id| dom.tag(id) == "tr")
}

fn cells(dom: &Dom, row: Id) -> impl Iterator<Item = Id> {
    // A cell that was removed is an empty block now, and keeps its column.
    dom.children(row)
        .filter(|&id| matches!(dom.tag(id), "td" | "th" | "div"))
}
