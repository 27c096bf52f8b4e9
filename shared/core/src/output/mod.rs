//! What tools return, in the shape that callers see.

mod sources;
mod tables;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::Problem;
pub use sources::{
    PICTURE, Source, SourceKind, StoredText, UNREAD_PAGE, file_url, id_in_url, page_address,
};
pub use tables::{Calculated, ColumnInfo, ColumnType, TableInfo};

/// A `tool_result`'s fields. The loop numbers the sources and files; anything else that a tool has
/// to say goes in `content` or `structured_content`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<Hit>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<Vec<Page>>,
    /// What an app said. Past 4 KB, only the call's own route has all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Vec<Block>>,
    /// The app's result as data, where it gave that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_content: Option<Value>,
    /// One for each of a calculation's formulas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<Calculated>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<String>>,
    /// The first 200 of a query's. Past 4 KB, only the call's own route has all of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Vec<Value>>>,
    /// Of all the query's rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_count: Option<u64>,
    /// The number by which a calculation or a query is cited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<u32>,
    /// What a researcher found, as Markdown that cites the chat's sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// Those that the researcher cited or read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Vec<NotedSource>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<Warning>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
}

impl Output {
    /// The call fails, with its first page's error, only when no page could be read.
    pub fn of_pages(pages: Vec<Page>) -> Output {
        let mut output = Output {
            pages: Some(pages),
            ..Output::default()
        };
        if output.read_pages().next().is_none()
            && let Some(Page::Failed { error, .. }) = output.pages.iter().flatten().next()
        {
            output.error = Some(error.clone());
        }
        output
    }

    pub fn of_text(text: String) -> Output {
        Output {
            content: Some(vec![Block::Text { text }]),
            ..Output::default()
        }
    }

    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.results.iter().flatten()
    }

    pub fn read_pages(&self) -> impl Iterator<Item = &ReadPage> {
        self.pages.iter().flatten().filter_map(|page| match page {
            Page::Read(page) => Some(&**page),
            Page::Failed { .. } => None,
        })
    }

    pub fn read_pages_mut(&mut self) -> impl Iterator<Item = &mut ReadPage> {
        self.pages
            .iter_mut()
            .flatten()
            .filter_map(|page| match page {
                Page::Read(page) => Some(&mut **page),
                Page::Failed { .. } => None,
            })
    }

    /// An app's `content` as one text.
    pub fn text(&self) -> String {
        let texts = self.content.iter().flatten();
        Vec::from_iter(texts.map(|Block::Text { text }| text.as_str())).join("\n\n")
    }

    /// The ids of the files that it shows, or that its notes draw on.
    pub fn read_files(&self) -> impl Iterator<Item = &str> {
        let noted = self.sources.iter().flatten().map(|it| it.url.as_str());
        self.urls().chain(noted).filter_map(id_in_url)
    }

    /// The addresses that are, or will become, sources.
    pub fn urls(&self) -> impl Iterator<Item = &str> {
        let found = self.hits().map(|hit| hit.url.as_str());
        found.chain(self.read_pages().map(|page| page.url.as_str()))
    }
}

impl From<Problem> for Output {
    fn from(error: Problem) -> Output {
        Output {
            error: Some(error),
            ..Output::default()
        }
    }
}

/// A part of what an app said. Its other kinds of content become files and sources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(inline, description = "")]
pub enum Block {
    Text { text: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// Its number through the chat, given when the result is logged.
    pub source: u32,
    pub title: String,
    pub url: String,
    pub snippet: String,
    /// The page's date, if the search service gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date"))]
    pub published: Option<String>,
    /// The day of the last edit, from a service that knows only that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date"))]
    pub updated: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct NotedSource {
    pub source: u32,
    pub title: String,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date"))]
    pub published: Option<String>,
    pub read: bool,
}

/// A page that could not be read has only `url` and `error`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Page {
    Read(Box<ReadPage>),
    Failed { url: String, error: Problem },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct ReadPage {
    /// Its number through the chat, given when the result is logged.
    pub source: u32,
    pub url: String,
    pub title: String,
    /// Where redirects led, if anywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<String>,
    /// Markdown. It is kept outside the log, so only the call's own route has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// How many characters at the start of `text` come from before its offset, such as a table's
    /// header. Skip them to join parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated_chars: Option<usize>,
    pub next_offset: Option<usize>,
    /// What `query_table` has of it. Like `text`, only the call's own route has this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<TableInfo>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct File {
    pub id: String,
    pub name: String,
    pub media_type: String,
    pub size: u64,
    /// Of a document: how many of its figures have each status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figures: Option<BTreeMap<String, u32>>,
    /// Of a document: its pages or slides. A Word file's are an estimate, and a workbook has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub code: String,
    /// For the model and the operator, in English.
    pub message: String,
    /// One sentence for the user, in their language.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub user_message: String,
}

impl Warning {
    pub fn new(code: &str, message: impl Into<String>) -> Warning {
        Warning {
            code: code.to_owned(),
            message: message.into(),
            user_message: String::new(),
        }
    }
}

/// A value that only some readers need: small ones stay in the log, large ones are in the bucket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Inline(Value),
    Stored(String),
}
