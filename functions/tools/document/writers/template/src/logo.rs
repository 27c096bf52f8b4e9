//! The picture that stands for the company, for a format that cannot take the template whole.

use moratus_markdown::Picture;

use crate::{Content, Element, Kind, Part, Template};

const EMU_PER_POINT: f64 = 12_700.0;
/// In points. A taller picture is a background, and a smaller one an ornament.
const HEIGHTS: std::ops::Range<f64> = 12.0..200.0;
/// It is held decoded.
const MAX_PIXELS: usize = 25_000_000;

pub struct Logo {
    pub picture: Picture,
    /// In points, as the template shows it.
    pub width: f64,
    pub height: f64,
    /// The shares of it that are cut off at the left, the top, the right and the bottom.
    pub crop: [f64; 4],
}

pub fn find(template: &Template) -> Option<Logo> {
    let parts: Vec<&Part> = match template.kind {
        Kind::Word => {
            let section = template.section();
            let of = |kind| {
                [
                    section.on_first_page(kind),
                    section.edges.get(&(kind, "default")).copied(),
                ]
            };
            of("header")
                .into_iter()
                .chain(of("footer"))
                .flatten()
                .collect()
        }
        Kind::Slides => template
            .masters()
            .flat_map(|it| [it].into_iter().chain(template.layouts(it)))
            .collect(),
    };
    parts.into_iter().find_map(|part| {
        let pictures =
            ["pic:pic", "p:pic", "v:shape"].map(|name| part.root().map(|it| it.all(name)));
        pictures
            .into_iter()
            .flatten()
            .flatten()
            .find_map(|it| logo(template, part, it))
    })
}

fn logo(template: &Template, part: &Part, shape: &Element) -> Option<Logo> {
    let id = match shape.child("v:imagedata") {
        Some(data) => data.get("r:id")?,
        None => shape.all("a:blip").first()?.get("r:embed")?,
    };
    let Content::Picture { bytes, .. } = &template.named(part, id)?.content else {
        return None;
    };
    let picture = Picture::read("logo", bytes.clone(), MAX_PIXELS)?;
    let (width, height) = match shape.all("a:xfrm").first().and_then(|it| it.child("a:ext")) {
        Some(extent) => (
            extent.number("cx")? / EMU_PER_POINT,
            extent.number("cy")? / EMU_PER_POINT,
        ),
        None => (in_style(shape, "width")?, in_style(shape, "height")?),
    };
    let cuts = shape.all("a:srcRect").first().copied();
    let crop = ["l", "t", "r", "b"]
        .map(|side| (cuts.and_then(|it| it.number(side)).unwrap_or(0.0) / 1e5).clamp(-1.0, 0.9));
    let is_shown = HEIGHTS.contains(&height)
        && width >= HEIGHTS.start
        && crop[0] + crop[2] < 0.95
        && crop[1] + crop[3] < 0.95;
    is_shown.then_some(Logo {
        picture,
        width,
        height,
        crop,
    })
}

/// As in `width:120pt`.
fn in_style(shape: &Element, name: &str) -> Option<f64> {
    let mut rules = shape
        .get("style")?
        .split(';')
        .filter_map(|it| it.split_once(':'));
    rules
        .find(|it| it.0.trim() == name)?
        .1
        .trim()
        .strip_suffix("pt")?
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
}
