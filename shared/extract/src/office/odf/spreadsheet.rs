//! `.ods`, where one element can stand for a million rows.

use super::text::Reader;
use crate::office::flow::Block;
use crate::office::line::{Line, Style};
use crate::office::sheet::{
    Area, NumberFormat, Sheet, Shown, Workbook, boolean, date, uncalculated,
};
use crate::office::xml::{Node, Xml};
use crate::office::{Result, Writer};
use crate::{Cell, Value};

pub fn read(
    content: &mut Xml,
    reader: &mut Reader,
    active: Option<&str>,
    out: &mut Writer,
) -> Result<()> {
    let mut workbook = Workbook::new(out);
    let (mut sheet, mut row) = (None::<Sheet>, 0_u32);
    let whole = ["table-row", "shapes", "tracked-changes", "dde-links"];
    while let Some(tree) = content.next(&whole, &["table"])? {
        let node = tree.root();
        match (node.name(), &mut sheet) {
            ("table", _) => {
                sheet.take().into_iter().for_each(|it| workbook.write(it));
                let is_hidden = reader.styles.property(node, "table", "display") == Some("false");
                (sheet, row) = (
                    workbook.start(node.attr("name").unwrap_or_default(), is_hidden),
                    0,
                );
                if let Some(sheet) = &mut sheet {
                    sheet.set_active(node.attr("name") == active);
                }
            }
            ("shapes", Some(sheet)) => reader.block(node, &mut sheet.drawings)?,
            ("table-row", Some(sheet)) => {
                let rows = node.number("number-rows-repeated").unwrap_or(1);
                read_row(node, row, rows, sheet, reader)?;
                if node.attr("visibility").is_some_and(|it| it != "visible") {
                    sheet.hide(row..row.saturating_add(rows));
                }
                row = row.saturating_add(rows);
                if sheet.is_full() {
                    break;
                }
            }
            _ => {}
        }
    }
    sheet.into_iter().for_each(|it| workbook.write(it));
    Ok(())
}

fn read_row(node: Node, row: u32, rows: u32, sheet: &mut Sheet, reader: &mut Reader) -> Result<()> {
    let (mut cells, mut column) = (Vec::new(), 0_u32);
    for node in node
        .children()
        .filter(|it| it.name().ends_with("table-cell"))
    {
        let start = column;
        column = column.saturating_add(node.number("number-columns-repeated").unwrap_or(1));
        let mut line = Line::default();
        for child in node.children() {
            match child.name() {
                "p" | "h" => {
                    line.plain("\n");
                    reader.inline(child, &Style::default(), &mut line, &mut sheet.drawings)?;
                }
                "annotation" => {
                    let blocks: Vec<Block> = reader.story(child)?;
                    sheet.comment((row, start), &child.text_of("creator"), blocks);
                }
                _ => reader.block(child, &mut sheet.drawings)?,
            }
        }
        let cell = cell(
            node,
            if sheet.is_list() {
                sheet.text(&line.text())
            } else {
                line.cell()
            },
        );
        if cell.is_empty() || node.name() != "table-cell" {
            continue;
        }
        let last =
            |first: u32, name| first.saturating_add(node.number(name).unwrap_or(1_u32).max(1) - 1);
        let end = (
            last(row, "number-rows-spanned"),
            last(start, "number-columns-spanned"),
        );
        if end != (row, start) {
            sheet.merges.push(Area {
                start: (row, start),
                end,
            });
        }
        let is_number = matches!(cell.value, Some(Value::Number(_)));
        let shown = (sheet.is_list() && is_number)
            .then(|| (line.text().trim().to_owned(), format_code(node)));
        cells.push((
            start..column,
            cell,
            shown.filter(|it| it.0.contains(char::is_numeric)),
        ));
    }
    for row in (row..row.saturating_add(rows)).take_while(|_| !cells.is_empty()) {
        for (columns, cell, shown) in &cells {
            for column in columns.clone() {
                if let Some((text, code)) = shown.clone() {
                    sheet.show((row, column), Shown::Text(text, code));
                }
                if !sheet.put((row, column), cell.clone()) {
                    return Ok(());
                }
            }
        }
    }
    Ok(())
}

/// `shown` is what the spreadsheet displays, which may be rounded.
fn cell(node: Node, shown: Cell) -> Cell {
    let formula = node.attr("formula");
    if formula.is_some()
        && (shown.text.starts_with('#') && !shown.text.ends_with("##")
            || shown.text.starts_with("Err:"))
    {
        return shown;
    }
    let number =
        |format: &str| Some(NumberFormat::parse(format).cell(node.number("value")?, false));
    let is_padded = shown.text.starts_with('0')
        && shown.text.len() > 1
        && shown.text.bytes().all(|it| it.is_ascii_digit());
    let typed = match node.attr("value-type") {
        Some("float") if is_padded || matches!(&*shown.text, "TRUE" | "FALSE") => None,
        Some("float") => number(""),
        Some("percentage") => number("0%"),
        Some("currency") => number(&format!(
            "0 \"{}\"",
            node.attr("currency").unwrap_or_default()
        )),
        Some("boolean") => Some(boolean(node.is_true("boolean-value"))),
        Some("date") => node.attr("date-value").map(date),
        Some("time") => node
            .attr("time-value")
            .and_then(days)
            .map(|it| NumberFormat::parse("[h]").cell(it, false)),
        Some(_) if shown.is_empty() => node.attr("string-value").map(Cell::new),
        None if node.child("p").is_none() => {
            formula.map(|it| uncalculated(it.split_once('=').map_or(it, |it| it.1)))
        }
        _ => None,
    };
    typed.unwrap_or(shown)
}

fn days(duration: &str) -> Option<f64> {
    Some(duration.parse::<jiff::SignedDuration>().ok()?.as_secs_f64() / 86_400.0)
}

fn format_code(cell: Node) -> Option<String> {
    let currency = cell
        .attr("currency")
        .filter(|it| it.bytes().all(|it| it.is_ascii_uppercase()));
    match (cell.attr("value-type")?, currency) {
        ("percentage", _) => Some("0.0#%".to_owned()),
        ("currency", Some(currency)) => Some(format!("#,##0.00 \"{currency}\"")),
        ("time", _) => Some("[h]:mm:ss".to_owned()),
        _ => None,
    }
}
