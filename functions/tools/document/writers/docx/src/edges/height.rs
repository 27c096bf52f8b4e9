//! How much room a header or a footer takes.

use moratus_markdown::model::Inline;
use moratus_writer_template::Element;

use super::Edge;
use crate::measure::{Font, wrap};
use crate::page::Page;
use crate::style::Style;

const EMU_PER_TWIP: f64 = 635.0;

pub fn of(edge: &Edge, page: Page) -> f64 {
    let flow = stacked(&edge.root, page, page.text_width() as f64);
    let anchors = edge
        .root
        .all("wp:anchor")
        .into_iter()
        .filter(|_| edge.kind == "header");
    anchors
        .filter_map(|it| reach(it, page))
        .fold(flow, f64::max)
}

/// How far down a picture that text must go around reaches, from the header's top.
fn reach(anchor: &Element, page: Page) -> Option<f64> {
    let position = anchor
        .child("wp:positionV")
        .filter(|_| anchor.child("wp:wrapNone").is_none())?;
    let offset = position
        .child("wp:posOffset")
        .and_then(|it| it.content().trim().parse::<f64>().ok());
    let foot = (offset.unwrap_or(0.0) + anchor.child("wp:extent")?.number("cy")?) / EMU_PER_TWIP;
    let from_page = matches!(position.get("relativeFrom"), Some("page" | "topMargin"));
    // A taller one is a band down the side, or a watermark.
    (foot < 4000.0).then(|| {
        foot - if from_page {
            page.header_distance() as f64
        } else {
            0.0
        }
    })
}

fn stacked(parent: &Element, page: Page, width: f64) -> f64 {
    let height = |block: &Element| match block.name.as_str() {
        "w:p" => paragraph(block, page, width),
        "w:tbl" => stacked(block, page, width),
        "w:tr" => {
            let cells = block.elements().filter(|it| it.name == "w:tc");
            let least = block
                .child("w:trPr/w:trHeight")
                .and_then(|it| it.number("w:val"));
            let width = width / cells.clone().count() as f64;
            cells
                .map(|it| stacked(it, page, width))
                .fold(least.unwrap_or(0.0), f64::max)
        }
        _ => 0.0,
    };
    parent.elements().map(height).sum()
}

fn paragraph(paragraph: &Element, page: Page, width: f64) -> f64 {
    let look = match &page.design.catalogue {
        Some(catalogue)
            if catalogue
                .name_of(paragraph.value("w:pPr/w:pStyle").unwrap_or_default())
                .is_some()
                || paragraph.value("w:pPr/w:pStyle").is_none() =>
        {
            catalogue.look_of(paragraph)
        }
        _ => page.look(Style::Header),
    };
    if paragraph.child("w:pPr/w:framePr").is_some() {
        return 0.0;
    }
    let lines = wrap(
        &[Inline::plain(paragraph.text().replace('\t', " "))],
        Font::of(&look),
        width,
        0.0,
    );
    let count = lines.len()
        + paragraph
            .elements()
            .filter(|it| it.child("w:br").is_some())
            .count();
    let line = look.line.height(lines[0].height);
    let pictures = paragraph
        .all("wp:inline")
        .into_iter()
        .filter_map(|it| it.child("wp:extent")?.number("cy"));
    let tallest = pictures
        .map(|it| it / EMU_PER_TWIP + line / 4.0)
        .fold(line, f64::max);
    tallest + line * (count - 1) as f64 + (look.before + look.after + look.edges) as f64
}
