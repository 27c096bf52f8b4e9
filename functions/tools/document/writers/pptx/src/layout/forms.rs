//! Sections whose shape asks for a slide of its own kind.

use super::slide::{Content, Frame, Passage, Slide, height};
use crate::design::Design;
use crate::geometry::{Area, Layout, rounded};
use crate::outline::{Piece, Section};
use crate::paragraph::{Marker, Paragraph, Voice};

const MAX_KEY_FIGURES: usize = 4;
/// In characters.
const MAX_FIGURE: usize = 20;
const MAX_COMPARED: usize = 3;
const BAR: f64 = 3.0;

fn paragraphs<'a>(section: &'a Section) -> Option<Vec<&'a Paragraph>> {
    let plain = |piece: &'a Piece| match piece {
        Piece::Text(it) if it.place.voice == Voice::Plain => Some(it),
        _ => None,
    };
    section.pieces.iter().map(plain).collect()
}

fn slide<'a>(layout: Layout, section: &'a Section, size: f64, frames: Vec<Frame<'a>>) -> Slide<'a> {
    let notes = section.notes.iter().map(String::as_str).collect();
    Slide {
        frames,
        notes,
        ..Slide::new(layout, &section.title.text, size)
    }
}

fn text<'a>(area: Area, passages: Vec<Passage<'a>>) -> Option<Frame<'a>> {
    (!passages.is_empty()).then_some(Frame {
        area,
        content: Content::Text(passages),
    })
}

/// A cover, or the opening of a part. Its lines shrink to the room under its title.
pub fn heading<'a>(layout: Layout, section: &'a Section, design: &Design) -> Slide<'a> {
    let (placement, lines) = (
        design.layout(layout),
        Vec::from_iter(
            paragraphs(section)
                .into_iter()
                .flatten()
                .map(Passage::whole),
        ),
    );
    let below = Area {
        y: placement.title.area.foot() + design.scaled(12.0),
        height: 0.0,
        ..placement.title.area
    };
    let (mut area, mut size) = placement
        .bodies
        .first()
        .map_or((below, design.scaled(22.0)), |it| (it.area, it.size));
    let room = area
        .height
        .max(design.scaled(84.0).min(design.slide.height - area.y));
    while size > design.scaled(12.0) && height(&lines, size, area.width) > room {
        size -= 1.0;
    }
    area.height = area.height.max(height(&lines, size, area.width));
    slide(layout, section, size, Vec::from_iter(text(area, lines)))
}

/// Up to four points that each open with a figure in bold, and perhaps a remark after them.
pub fn key_figures<'a>(section: &'a Section, design: &Design, sizes: &[f64]) -> Option<Slide<'a>> {
    let all = paragraphs(section)?;
    let (points, remarks) = all.split_at(all.iter().take_while(|it| opens_with_figure(it)).count());
    if !(1..=MAX_KEY_FIGURES).contains(&points.len())
        || remarks
            .iter()
            .any(|it| it.marker.is_some() || it.is_heading)
    {
        return None;
    }
    let (body, count) = (design.body, points.len());
    let width = body.column(0, count).width;
    let figures = Vec::from_iter(
        points
            .iter()
            .map(|it| it.text.part(0..it.text.bold_opening())),
    );
    let widest = figures
        .iter()
        .map(|it| it.extent(design.font.bold(true)).1)
        .fold(1.0, f64::max);
    let large =
        rounded((0.94 * width / widest).min(design.scaled(if count == 1 { 110.0 } else { 66.0 })));
    let labels = Vec::from_iter(points.iter().map(|it| Vec::from_iter(label(it))));
    let remarks = Vec::from_iter(remarks.iter().map(|it| Passage::whole(it)));
    sizes
        .iter()
        .filter(|size| **size * 1.25 <= large)
        .find_map(|&size| {
            let keeps_words = labels
                .iter()
                .flatten()
                .all(|it| it.paragraph.text.extent(design.font).0 * size <= width);
            let (figure, label) = (
                large * 1.35,
                labels
                    .iter()
                    .map(|it| height(it, size, width))
                    .fold(0.0, f64::max),
            );
            let remark = if remarks.is_empty() {
                0.0
            } else {
                1.6 * size + height(&remarks, size, body.width)
            };
            let spare = body.height - BAR - size / 2.0 - figure - label - remark;
            let top = body.y + spare * 0.4;
            let (below_bar, mut frames) = (top + BAR + size / 2.0, Vec::new());
            for (index, (words, passages)) in figures.iter().zip(&labels).enumerate() {
                let column = |y, height| Area {
                    y,
                    height,
                    ..body.column(index, count)
                };
                frames.push(Frame {
                    area: column(top, BAR),
                    content: Content::Bar,
                });
                frames.push(Frame {
                    area: column(below_bar, figure),
                    content: Content::KeyFigure {
                        text: words.clone(),
                        size: large,
                    },
                });
                frames.extend(text(column(below_bar + figure, label), passages.clone()));
            }
            frames.extend(text(
                Area {
                    y: below_bar + figure + label + 1.6 * size,
                    height: remark - 1.6 * size,
                    ..body
                },
                remarks.clone(),
            ));
            (spare >= 0.0 && keeps_words).then(|| slide(Layout::TitleOnly, section, size, frames))
        })
}

/// Not a year, a step or a label such as `Q1:`.
fn opens_with_figure(paragraph: &Paragraph) -> bool {
    let opening = paragraph.text.as_str()[..paragraph.text.bold_opening()].trim();
    let digits = opening.trim_start_matches(|c: char| !c.is_alphanumeric());
    let first = digits
        .split(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    let is_year = digits == opening
        && first
            .parse()
            .is_ok_and(|it: u16| (1900..2200).contains(&it));
    let is_numbered = matches!(
        paragraph.marker,
        Some(Marker::Number(..) | Marker::Task { .. })
    );
    let is_step = digits[first.len()..].starts_with(". ") || opening.ends_with('.');
    !first.is_empty()
        && !is_year
        && !is_step
        && !is_numbered
        && paragraph.place.level == 0
        && opening.chars().count() <= MAX_FIGURE
}

/// What follows the figure, without the mark that set it off.
fn label(paragraph: &Paragraph) -> Option<Passage<'_>> {
    let words = paragraph.text.as_str();
    let rest = words[paragraph.text.bold_opening()..].trim_start_matches([' ', '\n', ':', ',']);
    let rest = ["– ", "— ", "- "]
        .iter()
        .find_map(|it| rest.strip_prefix(it))
        .unwrap_or(rest);
    (!rest.is_empty()).then(|| Passage {
        paragraph,
        span: words.len() - rest.len()..words.len(),
    })
}

/// Two or three subheadings, each with its own points, side by side.
pub fn comparison<'a>(section: &'a Section, design: &Design, sizes: &[f64]) -> Option<Slide<'a>> {
    let all = paragraphs(section)?;
    let is_head = |it: &Paragraph| it.is_heading && it.marker.is_none();
    let sides = Vec::from_iter(all.chunk_by(|_, next| !is_head(next)));
    if !(2..=MAX_COMPARED).contains(&sides.len())
        || sides.iter().any(|it| !is_head(it[0]) || it.len() == 1)
    {
        return None;
    }
    let (body, count) = (design.body, sides.len());
    let sides = Vec::from_iter(
        sides
            .iter()
            .map(|side| Vec::from_iter(side.iter().map(|it| Passage::whole(it)))),
    );
    let width = body.column(0, count).width;
    sizes.iter().find_map(|&size| {
        let tallest = |part: fn(&[Passage<'a>]) -> Vec<Passage<'a>>| {
            sides
                .iter()
                .map(|it| height(&part(it), size, width))
                .fold(0.0, f64::max)
        };
        let (head, points) = (
            tallest(|it| it[..1].to_vec()),
            tallest(|it| it[1..].to_vec()),
        );
        let (bar, below) = (body.y + head + size / 3.0, body.y + head + size + BAR);
        let mut frames = Vec::new();
        for (index, side) in sides.iter().enumerate() {
            let column = |y, height| Area {
                y,
                height,
                ..body.column(index, count)
            };
            frames.extend(text(column(body.y, head), side[..1].to_vec()));
            frames.extend(text(column(below, body.foot() - below), side[1..].to_vec()));
            frames.push(Frame {
                area: column(bar, BAR / 1.5),
                content: Content::Bar,
            });
        }
        let layout = if count == 2 {
            Layout::Comparison
        } else {
            Layout::TitleOnly
        };
        let keeps_words = all
            .iter()
            .all(|it| it.text.extent(design.font.bold(true)).0 * size + it.place.indent <= width);
        (below + points <= body.foot() && keeps_words).then(|| slide(layout, section, size, frames))
    })
}
