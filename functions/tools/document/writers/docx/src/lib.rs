//! A document as a Word file. Lengths are in twips, twentieths of a point.
//!
//! The document is flattened into a `flow`, `plan` tries it against the `layout` estimate, and a
//! `story` writes it. The schema fixes the order of an element's children, and Word refuses a file
//! that strays from it.

mod columns;
mod contents;
mod density;
mod design;
mod edges;
mod equations;
mod figures;
mod flow;
mod footnotes;
mod items;
mod layout;
mod measure;
mod numbering;
mod page;
mod paragraph;
mod parts;
mod plan;
mod rows;
mod runs;
mod settings;
mod story;
mod style;
mod styles;
mod tables;
mod template;
mod word;

use moratus_markdown::Warnings;
use moratus_markdown::model::Document;
use moratus_writer_common::{Options, WriteError, Written};
use moratus_writer_ooxml::Package;

use density::LOOSEST;
use design::Design;
use edges::Edges;
use flow::Added;
use page::Page;
use plan::Plan;
use story::{File, Story};

const MAIN: &str = "document.xml";
/// The shares of the work that are done once it is planned, and once only packing is left.
const PLANNED: f64 = 0.2;
const WRITTEN: f64 = 0.7;

pub fn write(document: &Document, options: Options) -> Result<Written, WriteError> {
    let mut warnings = Warnings::default();
    let (design, added) = (
        Design::new(document, options.template),
        Added::new(document),
    );
    let edges = Edges::new(&design, options.max_pages == Some(1), &mut warnings);
    let plan = plan::choose(
        Page::new(&design, &edges, LOOSEST),
        &added,
        options.max_pages,
    )?;
    let file = File {
        package: Package::new("word"),
        language: &document.language,
        last_id: edges.last_id(),
        numbering_base: plan.flow.numbering.base,
        captions: Default::default(),
    };

    let mut story = Story::new(
        "w:document",
        file,
        plan.page.turned(plan.flow.starts_turned),
    );
    story.add_companions(&plan)?;
    body(&mut story, &plan, options)?;
    let file = story.finish(MAIN, "wordprocessingml.document.main");

    let mut story = Story::new("w:footnotes", file, plan.page);
    story.footnotes(&plan.flow.notes)?;
    let file = story.finish("footnotes.xml", "wordprocessingml.footnotes");

    let bytes = file.package.finish(MAIN, document)?;
    (options.progress)(1.0);
    Ok(Written {
        bytes,
        pages: Some((plan.length.ceil() as u32).max(1)),
        warnings: warnings.into_vec(),
    })
}

fn body(story: &mut Story, plan: &Plan, options: Options) -> Result<(), WriteError> {
    let flow = &plan.flow;
    story.xml.open("w:body", &[]);
    flow.front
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
    story.end_section();
    story.xml.close("w:body");
    Ok(())
}
