//! A document as a PowerPoint file.
//!
//! PowerPoint never moves text from one slide to the next, so the writer does: `outline` turns
//! the document into sections, `layout` measures them onto slides, and `parts` writes those.

mod design;
mod geometry;
mod grid;
mod layout;
mod outline;
mod paragraph;
mod parts;
mod text;

use moratus_markdown::model::Document;
use moratus_writer_common::{Options, WriteError, Written};

use design::Design;
use layout::Content;
use outline::Outline;

/// A longer deck is refused as too large.
pub const MAX_SLIDES: usize = 2000;

/// The share of the work that comes before the first slide is written.
const LAYOUT_SHARE: f64 = 0.25;

pub fn write(document: &Document, options: Options) -> Result<Written, WriteError> {
    let design = Design::new(options.template)?;
    let mut outline = Outline::new(document, &design);
    let mut warnings = std::mem::take(&mut outline.warnings);
    let slides = layout::slides(&outline, &design, options.max_pages)?;
    let running_on = slides
        .iter()
        .filter(|it| {
            it.is_continued
                && it
                    .frames
                    .iter()
                    .all(|it| matches!(it.content, Content::Text(_)))
        })
        .count();
    if running_on >= 3 && running_on * 4 >= slides.len() {
        let message = format!(
            "{running_on} of the {} slides only continue the text of the one before. Write a deck anew: a heading and a few short points, a table or a chart for each slide.",
            slides.len()
        );
        warnings.add("prose_on_slides", message);
    }
    let progress = |share: f64| (options.progress)(LAYOUT_SHARE + (1.0 - LAYOUT_SHARE) * share);
    let bytes = parts::pack(document, &design, &slides, &progress, &mut warnings)?;
    (options.progress)(1.0);
    Ok(Written {
        bytes,
        pages: Some(slides.len() as u32),
        warnings: warnings.into_vec(),
    })
}
