//! Excel's `.xlsx`, a row at a time. `calamine` does not tell which characters are raised.

use super::xlsx_parts::{self, SharedStrings, rich_text};
use super::{Area, NumberFormat, Position, Sheet, Workbook, boolean, date, position, uncalculated};
use crate::Cell;
use crate::office::package::Package;
use crate::office::xml::{Node, Xml};
use crate::office::{Error, Result, Writer};

/// The merges follow the rows. Of a sheet that is cut short, they are looked for in this much.
const TAIL_BYTES: usize = 2 << 20;

struct Reader<'a> {
    strings: SharedStrings<'a>,
    formats: Vec<NumberFormat>,
    is_1904: bool,
    /// A library that calculates nothing wrote the file, with 0 for each formula's value.
    has_placeholders: bool,
}

pub fn read(package: &Package, main: &str, out: &mut Writer) -> Result<()> {
    let tree = package.tree(main)?.ok_or(Error::Damaged)?;
    let (root, parts) = (tree.root(), package.relations(main)?);
    let is_set = |element, name| root.child(element).is_some_and(|it| it.is_true(name));
    let mut strings = package.clone();
    let part = parts.of_kind("sharedStrings").find(|it| package.has(it));
    let strings = match part {
        Some(part) => Some(strings.stream(part)?),
        None => None,
    };
    let styles = package.related(&parts, "styles")?;
    let mut reader = Reader {
        strings: SharedStrings::new(strings),
        formats: styles
            .map(|it| xlsx_parts::formats(it.root()))
            .unwrap_or_default(),
        is_1904: is_set("workbookPr", "date1904"),
        has_placeholders: is_set("calcPr", "fullCalcOnLoad"),
    };
    let mut workbook = Workbook::new(out);
    let active = root
        .find("workbookView")
        .and_then(|it| it.number("activeTab"));
    for (place, listed) in root
        .all("sheets")
        .flat_map(|it| it.all("sheet"))
        .enumerate()
    {
        let is_hidden = listed.attr("state").is_some_and(|it| it != "visible");
        let name = listed.attr("name").unwrap_or_default();
        // A macro module is listed as a sheet, and has no part.
        if let Some(part) = parts.target(listed.attr("r:id"))
            && let Some(mut sheet) = workbook.start(name, is_hidden)
        {
            sheet.set_active(place == active.unwrap_or(0));
            reader.cells(package.clone().stream(part)?, &mut sheet)?;
            if !sheet.is_full() && !sheet.is_list() {
                let relations = package.relations(part)?;
                xlsx_parts::drawings(package, &relations, &mut sheet)?;
                xlsx_parts::comments(package, &relations, &mut sheet)?;
            }
            workbook.write(sheet);
        }
    }
    Ok(())
}

fn area(range: &str) -> Option<Area> {
    let (start, end) = range.split_once(':')?;
    Some(Area::new(position(start)?, position(end)?))
}

impl Reader<'_> {
    fn cells(&mut self, mut xml: Xml, sheet: &mut Sheet) -> Result<()> {
        let mut next_row = 0_u32;
        while let Some(tree) = xml.next(&["row"], &["mergeCell", "col"])? {
            let node = tree.root();
            if node.name() == "mergeCell" {
                sheet.merges.extend(node.attr("ref").and_then(area));
                continue;
            }
            if node.name() == "col" {
                let [first, last] = ["min", "max"].map(|it| node.number::<u32>(it).unwrap_or(1));
                let hidden = node
                    .is_true("hidden")
                    .then(|| first.saturating_sub(1)..last);
                sheet.unseen.hidden_columns.extend(hidden);
                continue;
            }
            let row = node
                .number("r")
                .map_or(next_row, |it: u32| it.saturating_sub(1));
            let mut column = 0_u32;
            next_row = row.saturating_add(1);
            if node.is_true("hidden") || node.attr("ht") == Some("0") {
                sheet.hide(row..next_row);
            }
            for cell in node.all("c") {
                column = cell.attr("r").and_then(position).map_or(column, |it| it.1);
                let cell = self.cell(cell, (row, column), sheet)?;
                if !sheet.put((row, column), cell) {
                    let tail = xml.tail(TAIL_BYTES)?;
                    let tail = String::from_utf8_lossy(&tail);
                    let ranges = tail.split("mergeCell ref=\"").skip(1);
                    sheet
                        .merges
                        .extend(ranges.filter_map(|it| area(it.split('"').next()?)));
                    return Ok(());
                }
                column = column.saturating_add(1);
            }
        }
        Ok(())
    }

    fn cell(&mut self, cell: Node, at: Position, sheet: &mut Sheet) -> Result<Cell> {
        if let Some(string) = cell.child("is") {
            return Ok(sheet.text(&rich_text(string)));
        }
        let stored = cell.child("v").map(Node::text);
        let (kind, value) = (cell.attr("t"), stored.as_deref().unwrap_or_default().trim());
        if let Some(formula) = cell.child("f") {
            let is_empty_text = kind == Some("str") && stored.is_some();
            if value.is_empty() && !is_empty_text || self.has_placeholders && value == "0" {
                return Ok(uncalculated(&formula.text()));
            }
        }
        Ok(match (kind, value.parse()) {
            _ if value.is_empty() => Cell::default(),
            (Some("s"), _) => sheet.text(
                self.strings
                    .get(value.parse().map_err(|_| Error::Damaged)?)?,
            ),
            (Some("b"), _) => boolean(matches!(value, "1" | "true")),
            (Some("d"), _) => date(value),
            (None | Some("n"), Ok(number)) => {
                let format = self.formats.get(cell.number("s").unwrap_or(0));
                sheet.number(
                    at,
                    number,
                    format.unwrap_or(&NumberFormat::default()),
                    self.is_1904,
                )
            }
            _ => sheet.text(value),
        })
    }
}
