//! A chart's data, from the copy of its cells that the chart keeps.

use std::collections::{BTreeMap, BTreeSet};

use super::flow::Block;
use super::line::text_cell;
use super::package::Package;
use super::sheet::NumberFormat;
use super::writer::MAX_CELLS;
use super::xml::Node;
use super::{Error, Result, drawing};
use crate::{Cell, Table};

const MAX_LEVELS: usize = 6;
const SCALED: &str = " [The chart shortens its numbers, as to thousands. Here they are whole, whatever scale it names.]";

/// Cells by their place in a series.
type Points = BTreeMap<u32, Cell>;

struct Series {
    categories: Points,
    columns: Vec<(String, Points)>,
}

pub fn read(package: &Package, part: Option<&str>) -> Result<Vec<Block>> {
    let unread = || Block::text("[The chart's data could not be read.]");
    let Some(tree) = package.tree(part.unwrap_or_default())? else {
        return Ok(vec![unread()]);
    };
    let root = tree.root();
    let is_1904 = matches!(root.val("date1904"), Some("1" | "true"));
    let title = root
        .path(&["chart", "title"])
        .map(words)
        .unwrap_or_default();
    let mut caption = format!("Chart: {title}")
        .trim_end_matches([':', ' '])
        .to_owned();
    let mut corner = String::new();
    for axis in root.find("plotArea").into_iter().flat_map(Node::children) {
        match (axis.name(), axis.child("title").map(words)) {
            ("catAx" | "dateAx", Some(title)) => corner = title,
            (_, Some(title)) => caption.push_str(&format!(" (axis: {title})")),
            _ => {}
        }
    }
    if is_scaled(root) {
        caption.push_str(SCALED);
    }
    let mut all: Vec<Series> = Vec::new();
    for (number, series) in (1..).zip(root.descendants("ser")) {
        let of = |names: &[&str]| points(names.iter().find_map(|it| series.child(it)), is_1904);
        let name = series
            .child("tx")
            .map(words)
            .filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("Series {number}"));
        let sizes = (format!("{name} (size)"), of(&["bubbleSize"]));
        let columns = [(name, of(&["val", "yVal"])), sizes].into_iter();
        let columns = columns.filter(|(_, points)| !points.is_empty());
        let categories = of(&["cat", "xVal"]);
        match all.last_mut() {
            Some(last) if last.categories == categories || categories.is_empty() => {
                last.columns.extend(columns);
            }
            _ => all.push(Series {
                categories,
                columns: columns.collect(),
            }),
        }
    }
    let mut blocks = vec![Block::text(&caption)];
    for series in all.into_iter().filter(|it| !it.columns.is_empty()) {
        blocks.push(Block::Data(table(series, &corner)?));
    }
    if blocks.len() == 1 {
        blocks.push(unread());
    }
    Ok(blocks)
}

fn is_scaled(root: Node) -> bool {
    let of_labels = root
        .descendants("numFmt")
        .filter_map(|it| it.attr("formatCode"));
    let mut codes = of_labels
        .map(str::to_owned)
        .chain(root.descendants("formatCode").map(Node::text));
    root.find("dispUnits").is_some() || codes.any(|it| NumberFormat::parse(&it).is_scaled)
}

fn words(node: Node) -> String {
    let typed = node
        .descendants("p")
        .map(|p| drawing::line(p, &Default::default()).text());
    Vec::from_iter(typed.chain(node.descendants("v").map(Node::text))).join(" ")
}

fn points(source: Option<Node>, is_1904: bool) -> Points {
    let mut points = Points::new();
    let Some(source) = source else { return points };
    let is_numeric = source.find("numCache").or(source.find("numLit")).is_some();
    let format = NumberFormat::parse(&source.text_of("formatCode"));
    let indexed = |point: Node| (point.number("idx").unwrap_or(0), point.text_of("v"));
    // Of categories in several levels, the innermost come first.
    let mut levels = source.descendants("lvl").take(MAX_LEVELS);
    for (index, text) in levels
        .next()
        .unwrap_or(source)
        .descendants("pt")
        .map(indexed)
    {
        let cell = match text.trim().parse() {
            Ok(number) if is_numeric => format.cell(number, is_1904),
            _ => text_cell(&text),
        };
        points.insert(index, cell);
    }
    for level in levels {
        // An outer label is stored with the first point that it spans.
        let labels = BTreeMap::from_iter(level.descendants("pt").map(indexed));
        for (index, cell) in &mut points {
            if let Some((_, label)) = labels.range(..=index).next_back() {
                *cell = text_cell(&format!("{label:.200} / {:.200}", cell.text));
            }
        }
        for (index, label) in labels {
            points.entry(index).or_insert_with(|| text_cell(&label));
        }
    }
    points
}

fn table(series: Series, corner: &str) -> Result<Table> {
    let mut columns = series.columns;
    columns.insert(0, (corner.to_owned(), series.categories));
    let places = BTreeSet::from_iter(columns.iter().flat_map(|(_, it)| it.keys().copied()));
    if places.len() * columns.len() > MAX_CELLS {
        return Err(Error::TooLarge);
    }
    let mut rows = vec![Vec::from_iter(
        columns.iter().map(|(name, _)| text_cell(name)),
    )];
    for place in places {
        let cells = columns.iter_mut().map(|(_, points)| points.remove(&place));
        rows.push(cells.map(Option::unwrap_or_default).collect());
    }
    Ok(Table::new(rows, 1))
}
