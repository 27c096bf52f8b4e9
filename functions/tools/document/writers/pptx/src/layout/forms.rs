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
/// Within a panel, on our own slide.
const PADDING: f64 = 18.0;
/// Four figures stand two by two, if in one row they would be smaller than this.
const LEAST_IN_ROW: f64 = 46.0;
/// The height of a key figure's line, as a multiple of its size.
const FIGURE_LINE: f64 = 1.25;
/// Of the body's height: the least that the sides of a comparison take.
const LEAST_SIDE: f64 = 0.8;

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
    let (body, count, padding) = (design.body, points.len(), design.scaled(PADDING));
    let figures = Vec::from_iter(
        points
            .iter()
            .map(|it| it.text.part(0..it.text.bold_opening())),
    );
    let widest = figures
        .iter()
        .map(|it| it.extent(design.font.bold(true)).1)
        .fold(1.0, f64::max);
    let width = |columns| body.column(0, columns).width - 3.0 * padding;
    let fitting = |columns| 0.96 * width(columns) / widest;
    let is_square = count == MAX_KEY_FIGURES && fitting(count) < design.scaled(LEAST_IN_ROW);
    let (columns, rows, largest) = match count {
        1 => (1, 1.0, 110.0),
        _ if is_square => (2, 2.0, 48.0),
        _ => (count, 1.0, 66.0),
    };
    let large = rounded(fitting(columns).min(design.scaled(largest)));
    let (width, figure) = (width(columns), large * FIGURE_LINE);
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
            let label = labels
                .iter()
                .map(|it| height(it, size, width))
                .fold(0.0, f64::max);
            let remark = height(&remarks, size, body.width);
            let room = body.height
                - padding * (rows - 1.0)
                - if remarks.is_empty() {
                    0.0
                } else {
                    remark + padding
                };
            let tall = (room / rows).min(figure + label + 7.0 * padding);
            let (top, mut frames) = (body.y + (room - rows * tall) * 0.3, Vec::new());
            for (index, (words, passages)) in figures.iter().zip(&labels).enumerate() {
                let panel = Area {
                    y: top + (index / columns) as f64 * (tall + padding),
                    height: tall,
                    ..body.column(index % columns, columns)
                };
                let inner = panel.inset(1.5 * padding, (tall - figure - label) / 2.0);
                let key_figure = Content::KeyFigure {
                    text: words.clone(),
                    size: large,
                };
                frames.extend(
                    [
                        (panel, Content::Panel),
                        (
                            Area {
                                width: 1.5 * BAR,
                                ..panel
                            },
                            Content::Bar,
                        ),
                        (
                            Area {
                                height: figure,
                                ..inner
                            },
                            key_figure,
                        ),
                    ]
                    .map(|(area, content)| Frame { area, content }),
                );
                frames.extend(text(
                    Area {
                        y: inner.y + figure,
                        height: label,
                        ..inner
                    },
                    passages.clone(),
                ));
            }
            frames.extend(text(
                Area {
                    y: top + rows * (tall + padding),
                    height: remark,
                    ..body
                },
                remarks.clone(),
            ));
            (tall >= figure + label + padding && keeps_words)
                .then(|| slide(Layout::TitleOnly, section, size, frames))
        })
}

/// Not a year, a step, the start of a range or of a longer number, or a label such as `Q1:`.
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
    let rest = paragraph.text.as_str()[paragraph.text.bold_opening()..].trim_start();
    let is_digit = |c: char| c.is_ascii_digit();
    let upper = rest
        .strip_prefix(['-', '–', '—'])
        .map(|it| it.trim_start_matches([' ', '%', '$', '€', '£', '₺']));
    let goes_on = upper
        .or(rest.strip_prefix([',', '.']))
        .is_some_and(|it| it.starts_with(is_digit));
    !first.is_empty()
        && !goes_on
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

/// Two or three subheadings, each with its own points, side by side. A line may introduce them.
pub fn comparison<'a>(section: &'a Section, design: &Design, sizes: &[f64]) -> Option<Slide<'a>> {
    let all = paragraphs(section)?;
    let is_head = |it: &Paragraph| it.is_heading && it.marker.is_none();
    let (lead, all) = all.split_at(usize::from(
        all.first()
            .is_some_and(|it| !it.is_heading && it.marker.is_none()),
    ));
    let lead = Vec::from_iter(lead.iter().map(|it| Passage::whole(it)));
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
    let padding = design.scaled(PADDING);
    let width = body.column(0, count).width - 2.0 * padding;
    let joints = sides.iter().map(|it| it.len() - 2).max().unwrap_or(0) as f64;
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
        let intro = Area {
            height: height(&lead, size, body.width),
            ..body
        };
        let above = if lead.is_empty() {
            0.0
        } else {
            intro.height + padding
        };
        let body = Area {
            y: body.y + above,
            height: body.height - above,
            ..body
        };
        let needed = 2.0 * padding + head + size + points;
        let extra_space = ((body.height - needed) / (joints + 2.0))
            .clamp(0.0, 0.7 * size)
            .floor();
        let tall = (needed + joints * extra_space).max(LEAST_SIDE * body.height);
        let mut frames = Vec::from_iter(text(intro, lead.clone()));
        for (index, side) in sides.iter().enumerate() {
            let panel = Area {
                height: tall,
                ..body.column(index, count)
            };
            let inner = panel.inset(padding, padding);
            let part = |down, height| Area {
                y: inner.y + down,
                height,
                ..inner
            };
            frames.push(Frame {
                area: panel,
                content: Content::Panel,
            });
            frames.extend(text(part(0.0, head), side[..1].to_vec()));
            frames.extend(text(
                part(head + size, inner.height - head - size),
                side[1..].to_vec(),
            ));
            frames.push(Frame {
                area: part(head + size / 3.0, BAR / 1.5),
                content: Content::Bar,
            });
        }
        let layout = if count == 2 && lead.is_empty() {
            Layout::Comparison
        } else {
            Layout::TitleOnly
        };
        let keeps_words = all
            .iter()
            .all(|it| it.text.extent(design.font.bold(true)).0 * size + it.place.indent <= width);
        (needed <= body.height && keeps_words).then(|| Slide {
            extra_space,
            ..slide(layout, section, size, frames)
        })
    })
}
