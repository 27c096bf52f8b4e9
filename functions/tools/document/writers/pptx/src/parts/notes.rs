//! The speaker's notes. Each slide's are a page of their own, under a master of their own.

use moratus_markdown::model::Document;
use moratus_writer_ooxml::{Package, Relationships, Xml, theme_part};

use super::master::{COLOUR_MAP, SAME_COLOURS};
use super::part;
use super::shapes::{RECTANGLE, Shapes};
use crate::design::{Design, Placeholder};
use crate::geometry::{Area, area};

pub const MASTER: &str = "notesMasters/notesMaster1.xml";
const THEME: &str = "theme/notesTheme.xml";
const TEXT: Placeholder = Placeholder {
    kind: Some("body"),
    index: 1,
};
/// On a page of 540 by 720 points.
const TEXT_AREA: Area = area(54.0, 400.0, 432.0, 270.0);

pub fn add_master(package: &mut Package, document: &Document, design: &Design) {
    let width = (320.0 * design.slide.width / design.slide.height).min(432.0);
    let picture = area(
        270.0 - width / 2.0,
        54.0,
        width,
        width * design.slide.height / design.slide.width,
    );
    let (mut xml, mut related) = page("p:notesMaster", document, design, Some(picture), &[""]);
    xml.markup(COLOUR_MAP);
    package.add(THEME, "theme", theme_part());
    related.add("theme", &format!("../{THEME}"));
    package.add_related(MASTER, "presentationml.notesMaster", xml.finish(), related);
}

/// Returns their path.
pub fn add(
    package: &mut Package,
    document: &Document,
    design: &Design,
    notes: &[&str],
    number: usize,
) -> String {
    let (mut xml, mut related) = page("p:notes", document, design, None, notes);
    xml.markup(SAME_COLOURS);
    related.add("notesMaster", &format!("../{MASTER}"));
    related.add("slide", &format!("../slides/slide{number}.xml"));
    let path = format!("notesSlides/notesSlide{number}.xml");
    package.add_related(&path, "presentationml.notesSlide", xml.finish(), related);
    path
}

/// Only the master says where the slide's `picture` and the text stand.
fn page(
    root: &'static str,
    document: &Document,
    design: &Design,
    picture: Option<Area>,
    notes: &[&str],
) -> (Xml, Relationships) {
    let mut xml = part(root);
    xml.open("p:cSld", &[]);
    let mut shapes = Shapes::new(xml, &document.language, design);
    shapes.xml.markup("<p:sp><p:nvSpPr>");
    shapes.identify("Slide", "");
    shapes
        .xml
        .markup(r#"<p:cNvSpPr><a:spLocks noGrp="1" noRot="1" noChangeAspect="1"/></p:cNvSpPr>"#);
    shapes.role(Some(Placeholder {
        kind: Some("sldImg"),
        index: 2,
    }));
    shapes.xml.markup("</p:nvSpPr><p:spPr>");
    if let Some(area) = picture {
        shapes.transform("a:xfrm", area);
        shapes.xml.markup(RECTANGLE);
    }
    shapes.xml.markup("</p:spPr></p:sp>");
    shapes.open_text("Notes", Some(TEXT), picture.and(Some(TEXT_AREA)), None);
    shapes.xml.markup("<a:bodyPr/><a:lstStyle/>");
    notes
        .iter()
        .flat_map(|it| it.split('\n'))
        .for_each(|line| shapes.plain_paragraph(line));
    shapes.close_text();
    shapes.finish()
}
