//! A document as a PowerPoint file.
//!
//! PowerPoint never moves text from one slide to the next, so the writer does: `outline` turns
//! the document into sections, `layout` measures them onto slides, and `parts` writes those.

mod geometry;
mod grid;
mod layout;
mod outline;
mod paragraph;
mod parts;
mod text;

use moratus_markdown::model::Document;
use moratus_writer_common::{Options, WriteError, Written};

use outline::Outline;

/// A longer deck is refused as too large.
pub const MAX_SLIDES: usize = 2000;

/// The share of the work that comes before the first slide is written.
const LAYOUT_SHARE: f64 = 0.25;

pub fn write(document: &Document, options: Options) -> Result<Written, WriteError> {
    let outline = Outline::new(document);
    let slides = layout::slides(&outline, options.max_pages)?;
    let progress = |share: f64| (options.progress)(LAYOUT_SHARE + (1.0 - LAYOUT_SHARE) * share);
    let bytes = parts::pack(document, &slides, &progress)?;
    (options.progress)(1.0);
    Ok(Written {
        bytes,
        pages: Some(slides.len() as u32),
        warnings: outline.warnings.into_vec(),
    })
}
