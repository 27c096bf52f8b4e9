//! What a document was written from. It is kept with the file, so that an edit needs only a change.

use moratus_core::output::Source;
use serde::{Deserialize, Serialize};

use crate::documents::{Cover, CreateDocument, Format};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentSource {
    pub title: String,
    pub markdown: String,
    pub format: Format,
    pub language: String,
    pub max_pages: Option<u32>,
    /// Those that it cites or links to, so that it can be edited and checked in another chat too.
    pub sources: Vec<Source>,
    /// The id of the last one that it was written in. Empty if it is to have none.
    pub template: Option<String>,
    pub cover: Option<Cover>,
    pub header: Option<String>,
    pub footer: Option<String>,
}

impl DocumentSource {
    /// `language` is for a call that names none.
    pub fn new(call: &CreateDocument, language: &str) -> DocumentSource {
        DocumentSource {
            title: call.title.clone(),
            markdown: call.markdown.clone(),
            format: call.format,
            language: call.language.as_deref().unwrap_or(language).to_owned(),
            max_pages: call.max_pages,
            sources: Vec::new(),
            template: None,
            cover: call.cover.clone(),
            header: call.header.clone(),
            footer: call.footer.clone(),
        }
    }
}
