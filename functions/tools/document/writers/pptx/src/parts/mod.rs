//! Slides as the parts of a package.

mod borrowed;
mod edges;
mod figures;
mod master;
mod notes;
mod prose;
mod runs;
mod shapes;
mod slide;
mod table;

use moratus_markdown::Warnings;
use moratus_markdown::model::Document;
use moratus_writer_common::WriteError;
use moratus_writer_ooxml::{
    DRAWING_NAMESPACE, Package, RELATIONSHIP_NAMESPACE, Relationships, Xml, emu, theme_part,
};

use crate::design::Design;
use crate::layout::Slide;

const MAIN: &str = "presentation.xml";
const MASTER: &str = "slideMasters/slideMaster1.xml";
const THEME: &str = "theme/theme1.xml";
/// The lowest that the format allows. The layouts' ids follow the master's.
const MASTER_ID: usize = 1 << 31;
const FIRST_SLIDE_ID: usize = 256;
/// The rest of the work is compression.
const SLIDES_SHARE: f64 = 0.7;

pub fn pack(
    document: &Document,
    design: &Design,
    slides: &[Slide],
    progress: &dyn Fn(f64),
    warnings: &mut Warnings,
) -> Result<Vec<u8>, WriteError> {
    let mut package = Package::new("ppt");
    let mut related = Relationships::default();
    let mut xml = part("p:presentation");
    let masters = match design.template {
        Some(template) => borrowed::add_masters(&mut package, template, design, document, warnings),
        None => {
            master::add(&mut package, document, design);
            package.add(THEME, "theme", theme_part());
            vec![(MASTER_ID, MASTER.to_owned())]
        }
    };
    xml.open("p:sldMasterIdLst", &[]);
    for (id, path) in masters {
        xml.empty(
            "p:sldMasterId",
            &[
                ("id", &id.to_string()),
                ("r:id", &related.add("slideMaster", &path)),
            ],
        );
    }
    xml.close("p:sldMasterIdLst");
    if slides.iter().any(|it| !it.notes.is_empty()) {
        notes::add_master(&mut package, document, design);
        xml.open("p:notesMasterIdLst", &[]);
        xml.empty(
            "p:notesMasterId",
            &[("r:id", &related.add("notesMaster", notes::MASTER))],
        );
        xml.close("p:notesMasterIdLst");
    }
    xml.open("p:sldIdLst", &[]);
    let title_size = slide::usual_title_size(slides, document, design);
    for (index, one) in slides.iter().enumerate() {
        progress(SLIDES_SHARE * index as f64 / slides.len() as f64);
        let id = related.add(
            "slide",
            &slide::add(&mut package, document, design, one, title_size, index + 1)?,
        );
        xml.empty(
            "p:sldId",
            &[("id", &(FIRST_SLIDE_ID + index).to_string()), ("r:id", &id)],
        );
    }
    progress(SLIDES_SHARE);
    xml.close("p:sldIdLst");
    xml.empty(
        "p:sldSz",
        &[
            ("cx", &emu(design.slide.width)),
            ("cy", &emu(design.slide.height)),
        ],
    );
    xml.markup(r#"<p:notesSz cx="6858000" cy="9144000"/><p:defaultTextStyle>"#);
    master::other_text(&mut xml, document);
    xml.close("p:defaultTextStyle");

    let theme = design
        .template
        .and_then(|it| it.related(it.masters().next()?, "theme").next());
    if let Some(path) = theme
        .map(|it| it.path.as_str())
        .or(design.template.is_none().then_some(THEME))
    {
        related.add("theme", path);
    }
    for (name, content) in [
        ("presProps", part("p:presentationPr").finish()),
        ("viewProps", part("p:viewPr").finish()),
        ("tableStyles", table::styles(design)),
    ] {
        let path = format!("{name}.xml");
        package.add(&path, &format!("presentationml.{name}"), content);
        related.add(name, &path);
    }
    package.add_related(
        MAIN,
        "presentationml.presentation.main",
        xml.finish(),
        related,
    );
    package.finish(MAIN, document)
}

fn part(root: &'static str) -> Xml {
    part_with(root, &[])
}

fn part_with(root: &'static str, more: &[(&'static str, &str)]) -> Xml {
    let namespaces = [
        ("xmlns:a", DRAWING_NAMESPACE),
        ("xmlns:r", RELATIONSHIP_NAMESPACE),
        (
            "xmlns:p",
            "http://schemas.openxmlformats.org/presentationml/2006/main",
        ),
    ];
    Xml::part(root, &[&namespaces, more].concat())
}

/// Points as the unit of type sizes and spacing.
fn hundredths(points: f64) -> String {
    format!("{:.0}", points * 100.0)
}
