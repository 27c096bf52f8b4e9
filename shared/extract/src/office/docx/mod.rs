//! Word's `.docx`, with tracked changes accepted.

mod lists;
mod math;
mod runs;
mod styles;

use std::collections::HashMap;

use super::fields::Fields;
use super::flow::{Block, Notes, Row, Span, join_rows};
use super::line::{Line, Style};
use super::numbering::Lists;
use super::package::{Package, Relations};
use super::xml::{Node, Tree};
use super::{Result, Writer, drawing};
pub use math::math;
use styles::Styles;

const BODY: [&str; 6] = [
    "p",
    "tbl",
    "altChunk",
    "AlternateContent",
    "del",
    "moveFrom",
];
const NOTE_PARTS: [&str; 3] = ["footnotes", "endnotes", "comments"];

struct Reader<'a> {
    package: &'a Package<'a>,
    /// Of the part that is being read.
    relations: &'a Relations,
    styles: Styles<'a>,
    /// What the paragraph that is being read gives its runs.
    of_paragraph: Vec<Node<'a>>,
    /// Of the run that is being read.
    font: String,
    lists: Lists,
    /// Notes and comments that nothing has referred to yet, by their element's name and id.
    unread: HashMap<String, (Node<'a>, &'a Relations)>,
    notes: Notes,
    fields: Fields,
    /// The text of a paragraph whose end was deleted.
    carried: Line,
}

pub fn read(package: &Package, main: &str, out: &mut Writer) -> Result<()> {
    let relations = package.relations(main)?;
    let styles = package.related(&relations, "styles")?;
    let numbering = package.related(&relations, "numbering")?;
    let parts = |kinds: &[&'static str]| {
        let mut parts = Vec::new();
        for kind in kinds {
            for name in relations.of_kind(kind) {
                if let Some(tree) = package.tree(name)? {
                    parts.push((tree, package.relations(name)?));
                }
            }
        }
        Result::Ok(parts)
    };
    let (notes, margins) = (parts(&NOTE_PARTS)?, parts(&["header", "footer"])?);
    let unread = notes.iter().flat_map(|(tree, relations)| {
        let notes = tree.root().children();
        notes.filter_map(move |note| {
            Some((
                format!("{} {}", note.name(), note.attr("id")?),
                (note, relations),
            ))
        })
    });
    let mut reader = Reader {
        package,
        relations: &relations,
        styles: Styles::new(styles.as_ref().map(Tree::root)),
        lists: numbering
            .map(|it| lists::read(it.root()))
            .unwrap_or_default(),
        unread: unread.collect(),
        of_paragraph: Vec::new(),
        font: String::new(),
        notes: Notes::default(),
        fields: Fields::default(),
        carried: Line::default(),
    };
    let mut body = package.clone();
    let mut body = body.stream(main)?;
    while !out.is_full()
        && let Some(tree) = body.next(&BODY, &[])?
    {
        let mut blocks = Vec::new();
        reader.block(tree.root(), &mut blocks)?;
        out.write(blocks);
    }
    out.write(vec![Block::Paragraph(std::mem::take(&mut reader.carried))]);
    for (tree, relations) in &margins {
        reader.relations = relations;
        let label = if tree.root().name() == "hdr" {
            "Header:"
        } else {
            "Footer:"
        };
        out.once(label, reader.story(tree.root())?);
    }
    // A reply need not be anchored in the text.
    for (tree, _) in &notes {
        for id in tree.root().all("comment").filter_map(|it| it.attr("id")) {
            reader.note("comment", id, &mut Line::default())?;
        }
    }
    out.write(reader.notes.blocks);
    Ok(())
}

impl Reader<'_> {
    /// Text that stands on its own: a cell, a note, a text box.
    fn story(&mut self, parent: Node) -> Result<Vec<Block>> {
        let (mut blocks, outer) = (Vec::new(), std::mem::take(&mut self.carried));
        let fields = std::mem::take(&mut self.fields);
        for child in parent.children() {
            self.block(child, &mut blocks)?;
        }
        self.fields = fields;
        blocks.push(Block::Paragraph(std::mem::replace(
            &mut self.carried,
            outer,
        )));
        blocks.retain(|block| !block.is_blank());
        Ok(blocks)
    }

    fn block(&mut self, node: Node, blocks: &mut Vec<Block>) -> Result<()> {
        match node.name() {
            "p" => self.paragraph(node, blocks)?,
            "tbl" => {
                blocks.push(Block::Paragraph(std::mem::take(&mut self.carried)));
                let rows = unwrapped(node, "tr").into_iter();
                let rows = rows.filter(|row| row.path(&["trPr", "del"]).is_none());
                let mut rows = rows.map(|row| self.row(row)).collect::<Result<Vec<_>>>()?;
                join_rows(&mut rows);
                blocks.push(Block::Table(rows));
            }
            "altChunk" => blocks.push(Block::text("[An embedded document is not read.]")),
            "AlternateContent" => {
                drawing::alternative(node).map_or(Ok(()), |it| self.block(it, blocks))?;
            }
            "del" | "moveFrom" => {}
            _ => node.children().try_for_each(|it| self.block(it, blocks))?,
        }
        Ok(())
    }

    fn paragraph(&mut self, node: Node, blocks: &mut Vec<Block>) -> Result<()> {
        let (mut line, mut anchored) = (std::mem::take(&mut self.carried), Vec::new());
        let own = node.child("pPr");
        let outer = std::mem::replace(&mut self.of_paragraph, self.styles.of_runs(own));
        self.inline(node, &Style::default(), &mut line, &mut anchored)?;
        self.of_paragraph = outer;
        let end = own.and_then(|it| it.child("rPr"));
        if end.is_some_and(|it| it.child("del").or(it.child("moveFrom")).is_some()) {
            self.carried = line;
        } else {
            let (heading, list) = self.styles.paragraph(own);
            let item = list.and_then(|(id, level)| Some((level, self.lists.next(id, level)?)));
            blocks.push(Block::new(line, heading, item));
        }
        blocks.append(&mut anchored);
        Ok(())
    }

    fn row(&mut self, row: Node) -> Result<Row> {
        let properties = row.child("trPr");
        let mut cells: Vec<Span> = Vec::new();
        let skipped = properties.and_then(|it| it.child("gridBefore")?.number("val"));
        cells.extend(skipped.filter(|columns| *columns > 0).map(|columns| Span {
            blocks: Vec::new(),
            columns,
            rows: 1,
        }));
        for cell in unwrapped(row, "tc") {
            let property = |name| cell.path(&["tcPr", name]);
            let continues =
                |name| property(name).is_some_and(|it| it.attr("val") != Some("restart"));
            if property("cellDel").is_some() {
                continue;
            }
            let mut span = Span {
                blocks: self.story(cell)?,
                columns: property("gridSpan")
                    .and_then(|it| it.number("val"))
                    .unwrap_or(1),
                rows: usize::from(!continues("vMerge")),
            };
            match cells.last_mut().filter(|_| continues("hMerge")) {
                Some(left) => {
                    left.columns = left.columns.saturating_add(span.columns);
                    left.blocks.append(&mut span.blocks);
                }
                None => cells.push(span),
            }
        }
        let is_header = properties.and_then(|it| it.child("tblHeader"));
        Ok(Row {
            cells,
            is_header: is_header.is_some_and(styles::is_on),
        })
    }

    fn note(&mut self, kind: &str, id: &str, line: &mut Line) -> Result<()> {
        let Some((note, relations)) = self.unread.remove(&format!("{kind} {id}")) else {
            return Ok(());
        };
        // A note cannot have notes of its own, so this never recurses further.
        let unread = std::mem::take(&mut self.unread);
        let outer = std::mem::replace(&mut self.relations, relations);
        let blocks = self.story(note)?;
        (self.relations, self.unread) = (outer, unread);
        match kind {
            "comment" => self
                .notes
                .comment(note.attr("author").unwrap_or_default(), blocks, line),
            _ => self.notes.note(blocks, line),
        }
        Ok(())
    }
}

/// The children of this name, also those inside content controls.
fn unwrapped<'a>(parent: Node<'a>, name: &str) -> Vec<Node<'a>> {
    let found = parent.children().flat_map(|child| match child.name() {
        "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" => unwrapped(child, name),
        other => Vec::from_iter((other == name).then_some(child)),
    });
    found.collect()
}
