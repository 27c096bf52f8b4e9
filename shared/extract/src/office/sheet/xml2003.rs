//! Excel 2003's XML workbook, which many sites still serve as `.xls`.

use std::collections::HashMap;

use super::{Area, NumberFormat, Sheet, Workbook, boolean, date, uncalculated};
use crate::Cell;
use crate::office::flow::Block;
use crate::office::line::{Line, Script, Style};
use crate::office::xml::{Node, Xml};
use crate::office::{Result, Writer};

type Formats = HashMap<String, NumberFormat>;

pub fn read(text: &str, out: &mut Writer) -> Result<()> {
    let (mut xml, mut workbook) = (Xml::new(text.as_bytes()), Workbook::new(out));
    let (mut formats, mut sheet, mut row) = (Formats::new(), None::<Sheet>, 0);
    while let Some(tree) = xml.next(&["Style", "Row"], &["Worksheet"])? {
        let node = tree.root();
        match (node.name(), &mut sheet) {
            ("Style", _) => {
                let code = node.child("NumberFormat").and_then(|it| it.attr("Format"));
                let code = match code.unwrap_or_default() {
                    "Percent" => "0%",
                    code if code.contains('0') => code,
                    _ => "",
                };
                formats.extend(
                    node.attr("ID")
                        .map(|id| (id.to_owned(), NumberFormat::parse(code))),
                );
            }
            ("Worksheet", _) => {
                sheet.take().into_iter().for_each(|it| workbook.write(it));
                (sheet, row) = (
                    workbook.start(node.attr("Name").unwrap_or_default(), false),
                    0,
                );
            }
            (_, Some(sheet)) if !sheet.is_full() => {
                row = place(node, row);
                read_row(node, row, &formats, sheet);
                row = row
                    .saturating_add(node.number("Span").unwrap_or(0))
                    .saturating_add(1);
            }
            _ => {}
        }
    }
    sheet.into_iter().for_each(|it| workbook.write(it));
    Ok(())
}

fn place(node: Node, next: u32) -> u32 {
    node.number("Index")
        .map_or(next, |it: u32| it.saturating_sub(1))
}

fn read_row(node: Node, row: u32, formats: &Formats, sheet: &mut Sheet) {
    let mut column = 0;
    for node in node.all("Cell") {
        let start = (row, place(node, column));
        let last = |first: u32, name| first.saturating_add(node.number(name).unwrap_or(0));
        let end = (last(start.0, "MergeDown"), last(start.1, "MergeAcross"));
        sheet
            .merges
            .extend((start != end).then_some(Area { start, end }));
        sheet.put(start, cell(node, formats));
        if let Some(comment) = node.child("Comment") {
            let author = comment.attr("Author").unwrap_or_default();
            sheet.comment(start, author, vec![Block::text(&comment.text())]);
        }
        column = end.1.saturating_add(1);
    }
}

fn cell(node: Node, formats: &Formats) -> Cell {
    let Some(data) = node.child("Data") else {
        return node
            .attr("Formula")
            .map(|it| uncalculated(it.trim_start_matches('=')))
            .unwrap_or_default();
    };
    let mut line = Line::default();
    rich_text(data, Script::Baseline, &mut line);
    let text = line.cell();
    match (data.attr("Type"), text.text.parse()) {
        (Some("Number"), Ok(number)) => {
            let format = node.attr("StyleID").and_then(|it| formats.get(it));
            format
                .unwrap_or(&NumberFormat::default())
                .cell(number, false)
        }
        (Some("DateTime"), _) => date(
            text.text
                .trim_end_matches(".000")
                .trim_start_matches("1899-12-31T"),
        ),
        (Some("Boolean"), _) => boolean(text.text == "1"),
        _ => text,
    }
}

fn rich_text(node: Node, script: Script, line: &mut Line) {
    for child in node.children() {
        match child.name() {
            "" => line.push(child.value(), &Style::of_script(script)),
            "Sup" => rich_text(child, Script::Raised, line),
            "Sub" => rich_text(child, Script::Lowered, line),
            _ => rich_text(child, script, line),
        }
    }
}
