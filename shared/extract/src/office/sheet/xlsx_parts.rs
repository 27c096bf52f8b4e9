//! The parts of an `.xlsx` beside its cells: strings, formats, comments and drawings.

use std::collections::HashMap;

use super::{NumberFormat, Sheet, position};
use crate::office::flow::Block;
use crate::office::line::{Line, Script, Style};
use crate::office::package::{Package, Relations};
use crate::office::xml::{Node, Xml};
use crate::office::{Error, Result, drawing};

const MAX_STRING_BYTES: usize = 64 << 20;

/// Read only as far as cells ask, since a long workbook is not read to its end.
pub struct SharedStrings<'a> {
    xml: Option<Xml<'a>>,
    text: String,
    ends: Vec<u32>,
}

impl<'a> SharedStrings<'a> {
    pub fn new(xml: Option<Xml<'a>>) -> SharedStrings<'a> {
        SharedStrings {
            xml,
            text: String::new(),
            ends: vec![0],
        }
    }

    pub fn get(&mut self, index: usize) -> Result<&str> {
        while self.ends.len() - 1 <= index {
            let xml = self.xml.as_mut().ok_or(Error::Damaged)?;
            let string = xml.next(&["si"], &[])?.ok_or(Error::Damaged)?;
            self.text.push_str(&rich_text(string.root()));
            self.ends.push(self.text.len() as u32);
            if self.text.len() + 4 * self.ends.len() > MAX_STRING_BYTES {
                return Err(Error::TooLarge);
            }
        }
        Ok(&self.text[self.ends[index] as usize..self.ends[index + 1] as usize])
    }
}

pub fn rich_text(string: Node) -> String {
    let mut line = Line::default();
    for piece in string
        .children()
        .filter(|it| matches!(it.name(), "t" | "r"))
    {
        let script = piece.child("rPr").and_then(|it| it.val("vertAlign"));
        let style = Style::of_script(Script::of_name(script.unwrap_or_default()));
        line.push(
            &unescaped(&piece.child("t").unwrap_or(piece).text()),
            &style,
        );
    }
    line.text()
}

/// Excel writes a control character as `_x000D_`.
fn unescaped(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let code = after
            .get(..5)
            .and_then(|it| u32::from_str_radix(it.strip_suffix('_')?, 16).ok());
        out.push_str(before);
        match code.and_then(char::from_u32) {
            Some(c) => out.push(c),
            None => out.push_str("_x"),
        }
        rest = &after[if code.and_then(char::from_u32).is_some() {
            5
        } else {
            0
        }..];
    }
    out + rest
}

/// By the index that cells give.
pub fn formats(styles: Node) -> Vec<NumberFormat> {
    let codes = styles.all("numFmts").flat_map(|it| it.all("numFmt"));
    let codes = codes.filter_map(|it| {
        Some((
            it.number("numFmtId")?,
            NumberFormat::parse(it.attr("formatCode")?),
        ))
    });
    let mut by_id: HashMap<u32, NumberFormat> = codes.collect();
    let ids = styles.all("cellXfs").flat_map(|it| it.all("xf"));
    let ids = ids.map(|it| it.number("numFmtId").unwrap_or(0));
    ids.map(|id| {
        by_id
            .entry(id)
            .or_insert_with(|| NumberFormat::built_in(id))
            .clone()
    })
    .collect()
}

/// A threaded comment is also stored as a plain one, for older programs.
pub fn comments(package: &Package, relations: &Relations, sheet: &mut Sheet) -> Result<()> {
    if let Some(threads) = package.related(relations, "threadedComment")? {
        for comment in threads.root().all("threadedComment") {
            let at = comment
                .attr("ref")
                .and_then(position)
                .ok_or(Error::Damaged)?;
            sheet.comment(at, "", vec![Block::text(&comment.text_of("text"))]);
        }
    }
    if let Some(tree) = package.related(relations, "comments")? {
        let authors = Vec::from_iter(tree.root().descendants("author").map(Node::text));
        for comment in tree.root().descendants("comment") {
            let author = comment
                .number("authorId")
                .and_then(|id: usize| authors.get(id));
            let author = author.map_or("", |it| it);
            let at = comment
                .attr("ref")
                .and_then(position)
                .ok_or(Error::Damaged)?;
            if !author.starts_with("tc=") {
                let text = comment.child("text").map(rich_text).unwrap_or_default();
                sheet.comment(at, author, vec![Block::text(&text)]);
            }
        }
    }
    Ok(())
}

pub fn drawings(package: &Package, relations: &Relations, sheet: &mut Sheet) -> Result<()> {
    let Some(part) = relations.of_kind("drawing").next() else {
        return Ok(());
    };
    let (tree, relations) = (package.tree(part)?, package.relations(part)?);
    tree.map_or(Ok(()), |it| {
        shapes(it.root(), package, &relations, &mut sheet.drawings)
    })
}

fn shapes(
    node: Node,
    package: &Package,
    relations: &Relations,
    out: &mut Vec<Block>,
) -> Result<()> {
    match node.name() {
        "txBody" => out.extend(drawing::text(node, relations, false)),
        "graphicData" => {
            out.extend(drawing::graphic(node, package, relations)?.unwrap_or_default())
        }
        "Fallback" => {}
        _ => node
            .children()
            .try_for_each(|it| shapes(it, package, relations, out))?,
    }
    Ok(())
}
