//! What an answer or a document can cite.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The whole text of a file that is a picture.
pub const PICTURE: &str = "[This file is a picture.]";
/// What a PDF's text says of a page that is only a picture.
pub const UNREAD_PAGE: &str = "No text could be read from this page.";

/// A page, a file or a calculation, under the number that it keeps through its chat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub source: u32,
    pub title: String,
    pub url: String,
    #[serde(default, skip_serializing_if = "SourceKind::is_web")]
    pub kind: SourceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    /// `YYYY-MM-DD`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<String>,
    /// What searches showed of it.
    pub snippets: Vec<String>,
    /// Its whole text, as last read. A calculation's has the results that may support a figure.
    pub text: Option<StoredText>,
    /// What other researchers got of it, who fetched it at the same time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_texts: Vec<StoredText>,
    /// The sources of a calculation's inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum SourceKind {
    #[default]
    Web,
    File,
    App,
    Calculation,
}

impl SourceKind {
    fn is_web(&self) -> bool {
        *self == SourceKind::Web
    }
}

/// One text of a JSON list in the bucket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredText {
    pub key: String,
    pub index: usize,
    /// The key of its tables, as SQL has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables: Option<String>,
    /// A model wrote it, so it supports no figure and makes no address given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_model: bool,
}

/// Equal for two addresses of one page: a fragment only points into it.
pub fn page_address(url: &str) -> &str {
    url.split_once('#').map_or(url, |(page, _)| page)
}

pub fn file_url(id: &str) -> String {
    format!("file:{id}")
}

/// The id of the file that a source's `url` names.
pub fn id_in_url(url: &str) -> Option<&str> {
    url.strip_prefix("file:")
}
