//! OpenDocument: text, spreadsheets and presentations.

mod lists;
mod spreadsheet;
mod styles;
mod text;

use super::flow::{Block, labelled};
use super::line::one_line;
use super::package::Package;
use super::xml::{Node, Tree};
use super::{Error, Result, Writer, pptx};
use styles::Styles;
use text::Reader;

const CONTENT: &str = "content.xml";
/// What the body of a text is read by, one at a time.
const BLOCKS: [&str; 9] = [
    "p",
    "h",
    "list",
    "table",
    "frame",
    "custom-shape",
    "numbered-paragraph",
    "tracked-changes",
    "forms",
];

pub fn read(package: &Package, out: &mut Writer) -> Result<()> {
    let manifest = package.tree("META-INF/manifest.xml")?;
    if manifest.is_some_and(|it| it.root().find("encryption-data").is_some()) {
        return Err(Error::Encrypted);
    }
    if let Some(meta) = package.tree("meta.xml")? {
        out.title = meta.root().text_of("title");
        out.author = meta.root().text_of("initial-creator");
    }
    let common = package.tree("styles.xml")?;
    let common = common.as_ref().map(Tree::root);
    let mut content = package.clone();
    let mut content = content.stream(CONTENT)?;
    let automatic = content.next(&["automatic-styles"], &["body"])?;
    let named = common.and_then(|it| it.child("styles"));
    let mut reader = Reader::new(
        package,
        Styles::new([named, automatic.as_ref().map(Tree::root)]),
    );
    let kind = content.next(&[], &["text", "spreadsheet", "presentation", "drawing"])?;
    match kind.ok_or(Error::NotOffice)?.root().name() {
        "spreadsheet" => {
            let active = if out.grids.is_some() {
                active_sheet(package)?
            } else {
                None
            };
            return spreadsheet::read(&mut content, &mut reader, active.as_deref(), out);
        }
        "text" => {
            while !out.is_full()
                && let Some(tree) = content.next(&BLOCKS, &[])?
            {
                let mut blocks = Vec::new();
                reader.block(tree.root(), &mut blocks)?;
                out.write(blocks);
            }
            if let Some(common) = common {
                reader.styles = Styles::new([named, common.child("automatic-styles")]);
                margins(common, &mut reader, out)?;
            }
        }
        _ => {
            let mut number = 0;
            while !out.is_full()
                && let Some(page) = content.next(&["page"], &[])?
            {
                number += 1;
                slide(number, page.root(), &mut reader, out)?;
            }
        }
    }
    out.write(reader.notes.blocks);
    Ok(())
}

fn active_sheet(package: &Package) -> Result<Option<String>> {
    Ok(package.tree("settings.xml")?.and_then(|settings| {
        let mut items = settings.root().descendants("config-item");
        items
            .find(|it| it.attr("name") == Some("ActiveTable"))
            .map(Node::text)
    }))
}

fn margins(common: Node, reader: &mut Reader, out: &mut Writer) -> Result<()> {
    for margin in common.descendants("master-page").flat_map(Node::children) {
        let label = match margin.name().split('-').next() {
            _ if margin.attr("display") == Some("false") => continue,
            Some("header") => "Header:",
            Some("footer") => "Footer:",
            _ => continue,
        };
        out.once(label, reader.story(margin)?);
    }
    Ok(())
}

fn slide(number: usize, page: Node, reader: &mut Reader, out: &mut Writer) -> Result<()> {
    let (mut title, mut blocks, mut spoken) = (String::new(), Vec::new(), Vec::new());
    for shape in page.children() {
        match (shape.name(), shape.attr("class")) {
            ("notes", _) => spoken = reader.story(shape)?,
            (_, Some("title")) if title.is_empty() => {
                let lines = reader
                    .story(shape)?
                    .into_iter()
                    .filter_map(|block| match block {
                        Block::Paragraph(line)
                        | Block::Item(_, _, line)
                        | Block::Heading(_, line) => Some(line.markdown()),
                        _ => None,
                    });
                title = one_line(&Vec::from_iter(lines).join("\n"));
            }
            _ => reader.block(shape, &mut blocks)?,
        }
    }
    let is_hidden = reader.styles.property(page, "drawing-page", "visibility") == Some("hidden");
    out.write(vec![pptx::heading(number, &title, is_hidden)]);
    out.write(blocks);
    out.write(labelled("Speaker notes:", spoken));
    out.write(std::mem::take(&mut reader.notes.blocks));
    Ok(())
}
