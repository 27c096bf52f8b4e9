//! What every format is read into.

use bytes::Bytes;
use moratus_core::output::TableInfo;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Table;

pub const MAX_CHARS: usize = 2_000_000;
const MAX_CAPTION_BYTES: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub title: String,
    pub author: Option<String>,
    pub publisher: Option<String>,
    /// As `YYYY-MM-DD`.
    pub published: Option<String>,
    /// Markdown. What could not be read is said here, in square brackets.
    pub text: String,
    /// The tables of `text`, in its order. They stay in the parser's process.
    #[serde(skip)]
    pub tables: Vec<Table>,
    #[serde(skip)]
    pub(crate) has_decimal_point: bool,
    /// Those tables as SQL has them, and the image that holds them.
    pub described: Vec<TableInfo>,
    #[serde(skip)]
    pub database: Option<Bytes>,
    /// Where a web page sends its reader by a `meta` refresh. Its `text` may then be empty.
    pub redirect: Option<Url>,
}

impl Document {
    pub fn of_text(title: String, text: String) -> Document {
        Document {
            title,
            text,
            ..Document::default()
        }
    }
}

/// Collects a document's blocks.
#[derive(Default)]
pub struct Blocks {
    text: String,
    chars: usize,
    tables: Vec<Table>,
    after_label: bool,
    /// The latest heading, and the block after it if that is one short line. They name a table.
    heading: String,
    caption: String,
}

impl Blocks {
    /// Adds Markdown that is ready.
    pub fn push(&mut self, markdown: &str) {
        if markdown.trim().is_empty() {
            return;
        }
        if std::mem::take(&mut self.after_label) {
            self.text.push('\n');
        } else if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(markdown);
        self.chars += markdown.chars().count() + 2;
        let is_short = markdown.len() <= MAX_CAPTION_BYTES && !markdown.contains('\n');
        let is_note = markdown.starts_with('[') && markdown.ends_with(']');
        self.caption.clear();
        if markdown.starts_with('#') && is_short {
            markdown
                .trim_start_matches(['#', ' '])
                .clone_into(&mut self.heading);
        } else if is_short && !is_note {
            self.caption.push_str(markdown);
        }
    }

    /// Adds a line that the next block follows with no blank one.
    pub fn push_label(&mut self, line: &str) {
        self.push(line);
        self.after_label = true;
    }

    pub fn push_table(&mut self, mut table: Table) {
        let parts = [&*self.heading, &self.caption]
            .into_iter()
            .filter(|it| !it.is_empty());
        table.title = Vec::from_iter(parts).join(": ");
        if !table.rows.is_empty() {
            self.push(&table.to_markdown());
        }
        if !table.rows.is_empty() || table.whole.is_some() {
            self.tables.push(table);
        }
    }

    /// Further text would be cut, so a reader can stop.
    pub fn is_full(&self) -> bool {
        self.chars > MAX_CHARS
    }

    pub fn finish(self) -> Document {
        Document {
            text: self.text,
            tables: self.tables,
            ..Document::default()
        }
    }
}
