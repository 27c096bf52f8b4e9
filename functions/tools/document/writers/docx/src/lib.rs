//! A document as a Word file. Lengths are in twips, twentieths of a point.
//!
//! The document is flattened into a `flow`, `plan` tries it against the `layout` estimate, and a
//! `story` writes it. The schema fixes the order of an element's children, and Word refuses a file
//! that strays from it.

mod columns;
mod contents;
mod density;
mod figures;
mod flow;
mod footnotes;
mod items;
mod layout;
mod measure;
mod numbering;
mod page;
mod paragraph;
mod plan;
mod rows;
mod runs;
mod settings;
mod story;
mod style;
mod styles;
mod tables;
mod word;

use moratus_markdown::model::Document;
use moratus_writer_common::{Options, WriteError, Written};
use moratus_writer_ooxml::{Package, theme_part};

use flow::Flow;
use plan::Plan;
use story::{File, Story};

const MAIN: &str = "document.xml";
/// The shares of the work that are done once it is planned, and once only packing is left.
const PLANNED: f64 = 0.2;
const WRITTEN: f64 = 0.7;

pub fn write(document: &Document, options: Options) -> Result<Written, WriteError> {
    let language = &document.language;
    let flow = Flow::new(document);
    let plan = plan::choose(&flow, language, options.max_pages)?;
    let file = File {
        package: Package::new("word"),
        language,
        last_id: 0,
    };

    let mut story = Story::new("w:document", file, plan.page);
    add_companions(&mut story, &flow);
    body(&mut story, &flow, &plan, options)?;
    let file = story.finish(MAIN, "wordprocessingml.document.main");

    let mut story = Story::new("w:footnotes", file, plan.page);
    story.footnotes(&flow.notes)?;
    let file = story.finish("footnotes.xml", "wordprocessingml.footnotes");

    let bytes = file.package.finish(MAIN, document)?;
    (options.progress)(1.0);
    Ok(Written {
        bytes,
        pages: Some((plan.length.ceil() as u32).max(1)),
        warnings: Vec::new(),
    })
}

fn body(story: &mut Story, flow: &Flow, plan: &Plan, options: Options) -> Result<(), WriteError> {
    story.xml.open("w:body", &[]);
    flow.title
        .iter()
        .try_for_each(|item| story.item(item, None))?;
    if let Some((contents, pages)) = &plan.contents {
        story.contents(contents, pages);
    }
    for (index, item) in flow.body.iter().enumerate() {
        (options.progress)(PLANNED + (WRITTEN - PLANNED) * index as f64 / flow.body.len() as f64);
        let listed = plan.contents.as_ref();
        story.item(
            item,
            listed.and_then(|(contents, _)| contents.bookmark(index)),
        )?;
    }
    // A single sheet needs no number.
    let footer = (options.max_pages != Some(1)).then(|| add_part(story, "footer", page::footer()));
    plan.page.write_section(&mut story.xml, footer.as_deref());
    story.xml.close("w:body");
    Ok(())
}

fn add_companions(story: &mut Story, flow: &Flow) {
    let styles = styles::part(
        story.file.language,
        story.page,
        contents::top_level(&flow.body),
    );
    add_part(story, "styles", styles);
    add_part(story, "numbering", flow.numbering.part());
    add_part(story, "fontTable", settings::fonts());
    add_part(story, "settings", settings::settings());
    story.file.package.add("theme.xml", "theme", theme_part());
    story.related.add("theme", "theme.xml");
    story.related.add("footnotes", "footnotes.xml");
}

/// One name serves as a part's file, content type and relationship type. Returns the last one's id.
fn add_part(story: &mut Story, name: &str, xml: String) -> String {
    let path = format!("{name}.xml");
    story
        .file
        .package
        .add(&path, &format!("wordprocessingml.{name}"), xml);
    story.related.add(name, &path)
}
