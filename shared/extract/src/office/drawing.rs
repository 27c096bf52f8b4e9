//! DrawingML: the text and tables of shapes, in slides, documents and workbooks.

use super::flow::{Block, Row, Span};
use super::line::{Line, Script, Style};
use super::numbering::{Counters, LEVELS, numeral};
use super::package::{Package, Relations};
use super::xml::Node;
use super::{Result, chart, docx, symbol};

/// The same content is stored twice, for new programs and for old ones.
pub fn alternative(node: Node) -> Option<Node> {
    node.child("Choice").or(node.child("Fallback"))
}

pub fn line(paragraph: Node, relations: &Relations) -> Line {
    let mut line = Line::default();
    for run in paragraph.children() {
        match run.name() {
            "br" => line.plain("\n"),
            "r" | "fld" => {
                let style = run.child("rPr").map(|it| style(it, relations));
                line.push(&shown(run), &style.unwrap_or_default());
            }
            _ => line.plain(&run.find("oMath").map(docx::math).unwrap_or_default()),
        }
    }
    line
}

/// A run has one font for letters, and another for the codes from 0xF000.
fn shown(run: Node) -> String {
    let font = |kind| run.path(&["rPr", kind])?.attr("typeface");
    let text = run.text_of("t");
    let signs = text.chars().map(|c| match font("sym") {
        Some(font) if c >= '\u{f000}' => symbol::of_font(font, c.into()),
        _ => c,
    });
    symbol::text(font("latin").unwrap_or_default(), &String::from_iter(signs)).into_owned()
}

fn style(properties: Node, relations: &Relations) -> Style {
    let offset = properties.attr("baseline").unwrap_or_default();
    let link = properties
        .child("hlinkClick")
        .and_then(|it| it.attr("r:id"));
    let style = Style {
        script: Script::of_offset(offset.trim_end_matches('%').parse().unwrap_or(0.0)),
        struck: properties.attr("strike").is_some_and(|it| it != "noStrike"),
        link: None,
    };
    style.linked(relations.target(link))
}

/// `has_bullets` says what paragraphs that do not choose for themselves have.
pub fn text(body: Node, relations: &Relations, has_bullets: bool) -> Vec<Block> {
    let (mut blocks, mut counters) = (Vec::new(), Counters::default());
    for paragraph in body.all("p") {
        let line = line(paragraph, relations);
        if line.is_blank() {
            continue;
        }
        let properties = paragraph.child("pPr");
        let has = |name| properties.and_then(|it| it.child(name));
        let level = properties.and_then(|it| it.number("lvl"));
        let level = level.unwrap_or(0).min(LEVELS - 1);
        let marker = if let Some(scheme) = has("buAutoNum") {
            let number = counters.count(level, scheme.number("startAt").unwrap_or(1));
            Some(marker(number, scheme.attr("type").unwrap_or_default()))
        } else {
            counters.restart(level);
            let is_item = has("buChar").is_some() || has_bullets && has("buNone").is_none();
            is_item.then(|| "-".to_owned())
        };
        blocks.push(Block::new(line, None, marker.map(|it| (level, it))));
    }
    blocks
}

fn marker(number: u32, scheme: &str) -> String {
    let styles = [
        ("alphaLc", "a"),
        ("alphaUc", "A"),
        ("romanLc", "i"),
        ("romanUc", "I"),
    ];
    let style = styles.iter().find(|(name, _)| scheme.starts_with(name));
    let end = if scheme.contains("Paren") { ')' } else { '.' };
    format!("{}{end}", numeral(number, style.map_or("1", |it| it.1)))
}

/// A table, a chart or a diagram. Gives `None` for any other `graphicData`.
pub fn graphic(data: Node, package: &Package, relations: &Relations) -> Result<Option<Vec<Block>>> {
    if let Some(table) = data.child("tbl") {
        let rows = table.all("tr").map(|it| row(it, relations));
        Ok(Some(vec![Block::Table(rows.collect())]))
    } else if let Some(chart) = data.child("chart") {
        chart::read(package, relations.target(chart.attr("r:id"))).map(Some)
    } else if let Some(diagram) = data.child("relIds") {
        let tree = package.tree(relations.target(diagram.attr("dm")).unwrap_or_default())?;
        let points = tree.iter().flat_map(|tree| tree.root().descendants("pt"));
        let bodies = points.filter_map(|point| point.child("t"));
        Ok(Some(
            bodies
                .flat_map(|body| text(body, relations, true))
                .collect(),
        ))
    } else {
        Ok(None)
    }
}

fn row(row: Node, relations: &Relations) -> Row {
    let cells = row
        .all("tc")
        .filter(|it| !it.is_true("hMerge") && !it.is_true("vMerge"));
    let cells = cells.map(|cell| Span {
        blocks: Vec::from_iter(cell.all("txBody").flat_map(|it| text(it, relations, false))),
        columns: cell.number("gridSpan").unwrap_or(1),
        rows: cell.number("rowSpan").unwrap_or(1),
    });
    Row {
        cells: cells.collect(),
        is_header: false,
    }
}
