//! What a writer is asked for, and what it gives back.

use moratus_markdown::Warning;

use moratus_writer_template::{Template, Unusable};

use crate::evidence::Evidence;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Pages, or slides. A writer tightens its layout, within reason, to stay inside it.
    pub max_pages: Option<u32>,
    /// Told the share of the work that is done, from 0 to 1. It is cheap to call.
    pub progress: &'a dyn Fn(f64),
    /// A workbook lists it. The other formats go out as they are.
    pub evidence: &'a [Evidence],
    /// Word and PowerPoint need one of their own kind. The other formats take the colours of either.
    pub template: Option<&'a Template>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            max_pages: None,
            progress: &|_| {},
            evidence: &[],
            template: None,
        }
    }
}

#[derive(Debug)]
pub struct Written {
    pub bytes: Vec<u8>,
    /// Or slides. A workbook has neither.
    pub pages: Option<u32>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// `pages` is the length at the tightest layout, with the last page's share as its fraction.
    #[error("Even when tightened, the document needs {pages:.2} pages, and max_pages is {limit}.")]
    TooManyPages { pages: f64, limit: u32 },
    /// Past a limit of this format. The message says how to get under it.
    #[error("{0}")]
    TooLarge(String),
    #[error("The file cannot be a template: {0}.")]
    Template(Unusable),
    #[error("The file could not be written: {0}")]
    Failed(String),
}

impl WriteError {
    pub fn failed(cause: impl ToString) -> WriteError {
        WriteError::Failed(cause.to_string())
    }
}
