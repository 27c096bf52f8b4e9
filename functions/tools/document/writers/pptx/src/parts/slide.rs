//! One slide.

use moratus_markdown::model::{Document, Format};
use moratus_writer_common::WriteError;
use moratus_writer_ooxml::Package;

use super::runs::Look;
use super::shapes::Shapes;
use super::{master, notes, part};
use crate::design::{Design, Slot};
use crate::geometry::{Area, Layout};
use crate::layout::{Content, Frame, Slide};
use crate::outline::{Figure, continued};
use crate::paragraph::Voice;
use crate::text::Text;

/// Of the layout's size. One long title shrinks the others no further.
const LEAST_USUAL_TITLE: f64 = 0.72;

/// Returns the slide's path.
pub fn add(
    package: &mut Package,
    document: &Document,
    design: &Design,
    slide: &Slide,
    title_size: f64,
    number: usize,
) -> Result<String, WriteError> {
    let mut xml = part("p:sld");
    xml.open("p:cSld", &[]);
    let (mut shapes, placement) = (
        Shapes::new(xml, &document.language, design),
        design.layout(slide.layout),
    );
    shapes
        .related
        .add("slideLayout", &format!("../{}", placement.path));
    if !slide.title.as_str().is_empty() || slide.layout == Layout::Cover {
        let usual = if slide.layout.stands_apart() {
            placement.title.size
        } else {
            title_size
        };
        title(
            &mut shapes,
            slide,
            fitting_size(slide, document, design, usual),
        );
    }
    let placeheld = placeheld(slide);
    for (index, frame) in slide.frames.iter().enumerate() {
        let slot = placeheld
            .iter()
            .position(|at| *at == index)
            .and_then(|at| placement.bodies.get(at));
        let (placeholder, mut area) = (slot.map(|it| it.placeholder), frame.area);
        // A place for text alone takes nothing else.
        let for_object = placeholder.filter(|it| it.kind.is_none());
        match &frame.content {
            Content::Text(passages) => {
                // Closing text has the rest of the body to grow into.
                if is_plain_text(frame)
                    && index + 1 == slide.frames.len()
                    && !slide.layout.stands_apart()
                    && slide.layout != Layout::TitleOnly
                {
                    area = Area {
                        height: design.body.height - (area.y - design.body.y),
                        ..area
                    };
                }
                shapes.prose(slide, passages, slot, area);
            }
            Content::Table(rows) => shapes.table(rows, for_object, area),
            Content::Figure(Figure::Chart(chart)) => {
                shapes.chart(package, chart, slide.size, for_object, area)?
            }
            Content::Figure(Figure::Image(image)) => {
                shapes.picture(package, image, for_object, area)
            }
            Content::Bar => shapes.bar(area, design.mark),
            Content::Panel => shapes.panel(area),
            Content::KeyFigure { text, size } => {
                shapes.open_text("Key Figure", None, Some(area), None);
                shapes.body_properties((0.0, 0.0), "t");
                shapes.xml.empty("a:lstStyle", &[]);
                shapes.line(
                    text,
                    None,
                    Look {
                        size: Some(*size),
                        colour: Some(design.accent),
                        ..Look::default()
                    },
                );
                shapes.close_text();
            }
        }
    }
    shapes.foot(placement, document, &number.to_string());
    shapes.boxed_edges(slide.layout, document);
    let (mut xml, mut related) = shapes.finish();
    xml.markup(master::SAME_COLOURS);
    if !slide.notes.is_empty() {
        related.add(
            "notesSlide",
            &format!(
                "../{}",
                notes::add(package, document, design, &slide.notes, number)
            ),
        );
    }
    let path = format!("slides/slide{number}.xml");
    package.add_related(&path, "presentationml.slide", xml.finish(), related);
    Ok(path)
}

fn is_plain_text(frame: &Frame) -> bool {
    matches!(&frame.content, Content::Text(passages)
        if passages.iter().all(|one| one.paragraph.place.voice == Voice::Plain))
}

/// The frames that fill the layout's placeholders. Text comes first, as the outline view shows it.
fn placeheld(slide: &Slide) -> Vec<usize> {
    let all = (0..slide.frames.len())
        .filter(|at| !matches!(slide.frames[*at].content, Content::Bar | Content::Panel));
    let is_object = |frame: &Frame| !matches!(frame.content, Content::Text(_));
    match slide.layout {
        Layout::TwoContent | Layout::Comparison => all.collect(),
        Layout::TitleOnly => Vec::new(),
        _ => Vec::from_iter(
            slide
                .frames
                .iter()
                .position(is_plain_text)
                .or_else(|| slide.frames.iter().position(is_object)),
        ),
    }
}

/// Titles that change size from slide to slide look careless.
pub fn usual_title_size(slides: &[Slide], document: &Document, design: &Design) -> f64 {
    let largest = design.layout(Layout::Content).title.size;
    let sizes = slides
        .iter()
        .filter(|it| !it.layout.stands_apart())
        .map(|it| fitting_size(it, document, design, largest));
    sizes
        .fold(largest, f64::min)
        .max((LEAST_USUAL_TITLE * largest).round())
}

fn fitting_size(slide: &Slide, document: &Document, design: &Design, mut size: f64) -> f64 {
    let (mut shown, Slot { area, font, .. }) =
        (slide.title.clone(), design.layout(slide.layout).title);
    if slide.is_continued {
        shown.push(continued(&document.language), &Format::default());
    }
    let fits = |size| {
        let lines = shown.lines(size, area.width, font);
        (lines.count() == 1 || lines.height() <= area.height)
            && shown.extent(font).0 * size <= area.width
    };
    while size > design.least_title_size() && !fits(size) {
        size -= 1.0;
    }
    size
}

fn title(shapes: &mut Shapes, slide: &Slide, size: f64) {
    let slot = shapes.design.layout(slide.layout).title;
    let look = Look {
        size: (size != slot.size || !slot.is_styled).then_some(size),
        colour: (!slot.is_styled).then_some(slot.colour),
        is_on_dark: slide.layout == Layout::Cover,
        ..Look::default()
    };
    shapes.open_text(
        "Title",
        Some(slot.placeholder),
        slot.is_moved.then_some(slot.area),
        None,
    );
    match slot.is_moved {
        true => shapes.without_margins(),
        false => shapes.xml.markup("<a:bodyPr/><a:lstStyle/>"),
    }
    shapes.xml.open("a:p", &[]);
    if slide.title.is_right_to_left() {
        shapes.xml.markup(r#"<a:pPr algn="r" rtl="1"/>"#);
    }
    shapes.runs(slide.title, slide.title.whole(), look);
    if slide.is_continued {
        let (suffix, colour) = (
            Text::plain(continued(shapes.language)),
            shapes
                .design
                .template
                .map_or(Some("accent4"), |_| look.colour),
        );
        shapes.runs(&suffix, suffix.whole(), Look { colour, ..look });
    }
    shapes.close_paragraph(look);
    shapes.close_text();
}
