//! What every format is read into.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::Table;

pub const MAX_CHARS: usize = 2_000_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub title: String,
    pub author: Option<String>,
    /// As `YYYY-MM-DD`.
    pub published: Option<String>,
    /// Markdown. What could not be read is said here, in square brackets.
    pub text: String,
    /// The tables of `text`, in its order.
    pub tables: Vec<Table>,
    /// Where a web page sends its reader by a `meta` refresh. Its `text` may then be empty.
    pub redirect: Option<Url>,
}

/// Collects a document's blocks.
#[derive(Default)]
pub struct Blocks {
    text: String,
    chars: usize,
    tables: Vec<Table>,
    after_label: bool,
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
    }

    /// Adds a line that the next block follows with no blank one.
    pub fn push_label(&mut self, line: &str) {
        self.push(line);
        self.after_label = true;
    }

    pub fn push_table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.push(&table.to_markdown());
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
