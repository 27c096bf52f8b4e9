//! Sections onto slides, as roomily as the limit on slides allows.

mod figures;
mod flow;
mod forms;
mod slide;
mod tables;

use moratus_writer_common::WriteError;

use crate::MAX_SLIDES;
use crate::design::Design;
use crate::geometry::{Area, BODY_SIZE, Layout};
use crate::outline::{Outline, Piece, Role, Section};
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
/// For a section with little in it, the first of these at which it leaves its slide some air.
const LARGER: [f64; 3] = [28.0, 26.0, 24.0];
const FEW_PIECES: usize = 24;
const AIRY: f64 = 0.85;
/// Of the title's size.
const LARGEST_TEXT: f64 = 0.94;

pub fn slides<'a>(
    outline: &'a Outline,
    design: &'a Design,
    max_pages: Option<u32>,
) -> Result<Vec<Slide<'a>>, WriteError> {
    let mut slides = arrange(outline, design, ROOMY);
    if let Some(limit) = max_pages {
        let mut tighter = TIGHTER.into_iter();
        while slides.len() > limit as usize {
            let Some(density) = tighter.next() else {
                let unused = slides
                    .last()
                    .map_or(0.0, |last| 1.0 - last.fullness(design.body).max(0.05));
                let pages = slides.len() as f64 - unused;
                return Err(WriteError::TooManyPages { pages, limit });
            };
            slides = arrange(outline, design, density);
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

fn arrange<'a>(outline: &'a Outline, design: &'a Design, density: Density) -> Vec<Slide<'a>> {
    let Outline { cover, opening, .. } = outline;
    let sections = (!opening.pieces.is_empty())
        .then_some(opening)
        .into_iter()
        .chain(&outline.sections);
    let is_titled = !cover.title.text.as_str().is_empty();
    let cover_slide = || forms::heading(Layout::Cover, cover, design);
    let mut slides = Vec::from_iter(is_titled.then(cover_slide));
    match density {
        Density::Sectioned(sizes) => {
            let sizes = Vec::from_iter(sizes.iter().map(|it| design.scaled(*it)));
            slides.extend(sections.flat_map(|one| section(one, design, &sizes)));
        }
        Density::Packed {
            size,
            cover: has_cover,
        } => {
            let mut flow = Flow::packed(design, design.scaled(size));
            if is_titled && !has_cover {
                slides.clear();
                flow.begin(&cover.title.text);
                for part in [cover, opening] {
                    flow.note(&part.notes);
                    flow.pieces(&part.pieces);
                }
                flow.sections(&outline.sections);
            } else {
                flow.sections(sections);
            }
            slides.extend(flow.finish());
        }
    }
    if slides.is_empty() {
        slides.push(cover_slide());
    }
    slides
}

fn section<'a>(section: &'a Section, design: &'a Design, sizes: &[f64]) -> Vec<Slide<'a>> {
    if section.role == Role::Heading {
        return vec![forms::heading(Layout::Divider, section, design)];
    }
    let flowed = |size: f64, fill: f64| {
        let mut flow = Flow::new(design, size, fill);
        flow.sections([section]);
        flow.finish()
    };
    // A figure takes whatever room there is, so it would only shrink.
    let has_figure = section
        .pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Figure(_)));
    if !has_figure && section.pieces.len() <= FEW_PIECES {
        let title = design.layout(Layout::Content).title.size;
        let larger = Vec::from_iter(
            LARGER
                .into_iter()
                .map(|it| design.scaled(it))
                .filter(|it| *it <= LARGEST_TEXT * title),
        );
        let all = [&larger[larger.len().saturating_sub(1)..], sizes].concat();
        if let Some(slide) = forms::key_figures(section, design, &all)
            .or_else(|| forms::comparison(section, design, &all))
        {
            return vec![slide];
        }
        let mut tries = larger
            .iter()
            .chain(&sizes[..1])
            .map(|size| flowed(*size, 1.0));
        if let Some(mut slides) =
            tries.find(|it| matches!(&it[..], [only] if only.fullness(design.body) <= AIRY))
        {
            spread(&mut slides[0], design.body);
            return slides;
        }
    }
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
    let sparse = best
        .last()
        .filter(|last| !has_figure && last.fullness(design.body) < SPARSE);
    let evener = sparse.and_then(|last| {
        let mut tries = [0.65, 0.75, 0.85, 0.92]
            .into_iter()
            .map(|fill| flowed(last.size, fill));
        tries.find(|slides| slides.len() == best.len())
    });
    evener.unwrap_or(best)
}

/// Shares out some of the room that is left among its paragraphs and rows.
fn spread(slide: &mut Slide, body: Area) {
    let joints = |frame: &Frame| match &frame.content {
        Content::Text(passages) => passages[1..]
            .iter()
            .filter(|it| it.paragraph.place.level == 0)
            .count(),
        Content::Table(table) => table.rows.len(),
        _ => 0,
    };
    let count: usize = slide.frames.iter().map(joints).sum();
    let extra = ((AIRY * body.height - slide.used(body)) / count.max(1) as f64)
        .clamp(0.0, 1.1 * slide.size)
        .floor();
    let mut shift = 0.0;
    for frame in &mut slide.frames {
        let growth = extra * joints(frame) as f64;
        frame.area = Area {
            y: frame.area.y + shift,
            height: frame.area.height + growth,
            ..frame.area
        };
        shift += growth;
        if let Content::Table(table) = &mut frame.content {
            table.rows.iter_mut().for_each(|row| row.height += extra);
        }
    }
    slide.extra_space = extra;
}
