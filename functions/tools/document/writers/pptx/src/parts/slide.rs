//! One slide.

use moratus_markdown::model::{Document, Format};
use moratus_writer_common::WriteError;
use moratus_writer_ooxml::Package;

use super::runs::Look;
use super::shapes::{Placeholder, Shapes};
use super::{layout_path, master, part};
use crate::geometry::{Area, BODY, LEAST_TITLE_SIZE, Layout};
use crate::layout::{Content, Frame, Slide};
use crate::outline::{Figure, continued};
use crate::paragraph::Voice;
use crate::text::Text;

/// Returns the slide's path.
pub fn add(
    package: &mut Package,
    document: &Document,
    slide: &Slide,
    number: usize,
) -> Result<String, WriteError> {
    let mut xml = part("p:sld");
    xml.open("p:cSld", &[]);
    let mut shapes = Shapes::new(xml, &document.language);
    shapes
        .related
        .add("slideLayout", &format!("../{}", layout_path(slide.layout)));
    if !slide.title.as_str().is_empty() || slide.layout == Layout::Cover {
        title(&mut shapes, slide);
    }
    let placeheld = placeheld(slide);
    for (index, frame) in slide.frames.iter().enumerate() {
        let position = placeheld.iter().position(|at| *at == index);
        let placeholder = position.map(|at| Placeholder::body(slide.layout, at + 1));
        let mut area = frame.area;
        match &frame.content {
            Content::Text(passages) => {
                // Closing text has the rest of the body to grow into.
                if is_plain_text(frame)
                    && index + 1 == slide.frames.len()
                    && slide.layout != Layout::Cover
                {
                    area = Area {
                        height: BODY.height - (area.y - BODY.y),
                        ..area
                    };
                }
                shapes.prose(slide, passages, placeholder, area);
            }
            Content::Table(rows) => shapes.table(rows, placeholder, area),
            Content::Figure(Figure::Chart(chart)) => {
                shapes.chart(package, chart, slide.size, placeholder, area)?
            }
            Content::Figure(Figure::Image(image)) => {
                shapes.picture(package, image, placeholder, area)
            }
        }
    }
    if slide.layout != Layout::Cover {
        master::foot(&mut shapes, document, &number.to_string());
    }
    let (mut xml, related) = shapes.finish();
    xml.markup(master::SAME_COLOURS);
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
    if slide.layout == Layout::TwoContent {
        return vec![0, 1];
    }
    let is_object = |frame: &Frame| !matches!(frame.content, Content::Text(_));
    let text = slide.frames.iter().position(is_plain_text);
    Vec::from_iter(text.or_else(|| slide.frames.iter().position(is_object)))
}

fn title(shapes: &mut Shapes, slide: &Slide) {
    let suffix = if slide.is_continued {
        continued(shapes.language)
    } else {
        ""
    };
    let mut shown = slide.title.clone();
    shown.push(suffix, &Format::default());
    let (area, inherited) = slide.layout.title();
    let mut size = inherited;
    while size > LEAST_TITLE_SIZE && shown.lines(size, area.width, true).height() > area.height {
        size -= 2.0;
    }
    let look = Look {
        size: (size < inherited).then_some(size),
        is_on_dark: slide.layout == Layout::Cover,
        ..Look::default()
    };
    shapes.open_text("Title", Some(Placeholder::title(slide.layout)), None, None);
    shapes.xml.markup("<a:bodyPr/><a:lstStyle/><a:p>");
    shapes.runs(slide.title, slide.title.whole(), look);
    let suffix = Text::plain(suffix);
    shapes.runs(
        &suffix,
        suffix.whole(),
        Look {
            colour: Some("accent4"),
            ..look
        },
    );
    shapes.close_paragraph(look);
    shapes.close_text();
}
