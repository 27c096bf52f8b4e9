//! A PDF's text, page by page.

use moratus_core::problem::{Code, Problem};

use crate::Document;

/// Starts the line before each page's text, so that a model can name the page.
pub const PAGE_MARK: &str = "[Page ";

pub(crate) fn read(_: &[u8]) -> Result<Document, Problem> {
    Err(Problem::new(Code::UnsupportedContent, "The PDF is damaged and cannot be read."))
}
