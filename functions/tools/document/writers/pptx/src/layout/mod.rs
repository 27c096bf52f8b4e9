//! Sections onto slides, as roomily as the limit on slides allows.

mod figures;
mod flow;
mod slide;
mod tables;

use moratus_writer_common::WriteError;

use crate::MAX_SLIDES;
use crate::geometry::{BODY, BODY_SIZE, Layout, SUBTITLE, SUBTITLE_SIZE};
use crate::outline::{Outline, Piece, Section};
use flow::Flow;
pub use slide::{Content, Frame, Passage, Rows, Slide};

#[derive(Clone, Copy)]
enum Density {
    /// Each section begins a slide. It takes the first of these sizes unless another saves a slide.
    Sectioned(&'static [f64]),
    /// Sections share slides.
    Packed { size: f64, cover: bool },
}

const ROOMY: Density = Density::Sectioned(&[BODY_SIZE, 20.0, 18.0]);
const TIGHTER: [Density; 7] = [
    Density::Sectioned(&[20.0, 18.0, 16.0]),
    Density::Sectioned(&[18.0, 16.0, 14.0]),
    Density::Packed {
        size: 18.0,
        cover: true,
    },
    Density::Packed {
        size: 16.0,
        cover: true,
    },
    Density::Packed {
        size: 16.0,
        cover: false,
    },
    Density::Packed {
        size: 14.0,
        cover: false,
    },
    Density::Packed {
        size: 12.0,
        cover: false,
    },
];

/// A section whose last slide is emptier than this is spread more evenly.
const SPARSE: f64 = 0.4;

pub fn slides<'a>(
    outline: &'a Outline,
    max_pages: Option<u32>,
) -> Result<Vec<Slide<'a>>, WriteError> {
    let mut slides = arrange(outline, ROOMY);
    if let Some(limit) = max_pages {
        let mut tighter = TIGHTER.into_iter();
        while slides.len() > limit as usize {
            let Some(density) = tighter.next() else {
                let unused = slides
                    .last()
                    .map_or(0.0, |last| 1.0 - last.fullness().max(0.05));
                let pages = slides.len() as f64 - unused;
                return Err(WriteError::TooManyPages { pages, limit });
            };
            slides = arrange(outline, density);
        }
    }
    if slides.len() > MAX_SLIDES {
        return Err(WriteError::TooLarge(format!(
            "The presentation needs {} slides, and the most is {MAX_SLIDES}. Shorten it, or choose another format.",
            slides.len()
        )));
    }
    Ok(slides)
}

fn arrange<'a>(outline: &'a Outline, density: Density) -> Vec<Slide<'a>> {
    let opening = &outline.opening;
    let has_opening = !opening.pieces.is_empty();
    let sections = has_opening
        .then_some(opening)
        .into_iter()
        .chain(&outline.sections);
    let is_titled = !opening.title.text.as_str().is_empty();
    let mut slides = Vec::from_iter(is_titled.then(|| cover(outline)));
    match density {
        Density::Sectioned(sizes) => slides.extend(sections.flat_map(|one| section(one, sizes))),
        Density::Packed { size, cover } => {
            let mut flow = Flow::packed(size);
            if is_titled && !cover {
                slides.clear();
                flow.begin(&opening.title.text);
                outline
                    .subtitle
                    .iter()
                    .for_each(|line| flow.paragraph(line));
                flow.pieces(&opening.pieces);
                flow.sections(&outline.sections);
            } else {
                flow.sections(sections);
            }
            slides.extend(flow.finish());
        }
    }
    if slides.is_empty() {
        slides.push(cover(outline));
    }
    slides
}

fn cover<'a>(outline: &'a Outline) -> Slide<'a> {
    let mut slide = Slide::new(Layout::Cover, &outline.opening.title.text, SUBTITLE_SIZE);
    slide
        .frames
        .extend(outline.subtitle.iter().map(|paragraph| Frame {
            area: SUBTITLE,
            content: Content::Text(vec![Passage::whole(paragraph)]),
        }));
    slide
}

fn section<'a>(section: &'a Section, sizes: &[f64]) -> Vec<Slide<'a>> {
    if section.pieces.is_empty() {
        return vec![Slide::new(Layout::Divider, &section.title.text, BODY_SIZE)];
    }
    let flowed = |size: f64, fill: f64| {
        let mut flow = Flow::new(size, BODY.height * fill);
        flow.sections([section]);
        flow.finish()
    };
    let mut best: Vec<Slide> = Vec::new();
    for &size in sizes {
        let slides = flowed(size, 1.0);
        if best.is_empty() || slides.len() < best.len() {
            best = slides;
        }
        if best.len() == 1 {
            return best;
        }
    }
    // A figure would only shrink.
    let has_figure = section
        .pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Figure(_)));
    let sparse = best
        .last()
        .filter(|last| !has_figure && last.fullness() < SPARSE);
    let evener = sparse.and_then(|last| {
        let mut tries = [0.65, 0.75, 0.85, 0.92]
            .into_iter()
            .map(|fill| flowed(last.size, fill));
        tries.find(|slides| slides.len() == best.len())
    });
    evener.unwrap_or(best)
}
