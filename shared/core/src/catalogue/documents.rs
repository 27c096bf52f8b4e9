use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::labels::file_names;
use super::schema::schema_of;
use super::{Arguments, Labels, Retry, Tool};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateDocument {
    /// A short title, which also names the file.
    #[schemars(length(min = 1, max = 300), pattern(r"\S"))]
    pub title: String,
    /// The whole text, with headings, lists and tables. Cite sources as `[^3]`. A chart is a fenced block tagged chart that holds {"type": "bar", "title": "…", "labels": ["…"], "series": [{"name": "…", "values": [1]}]}; the types are bar, line and pie. Place a generated image by its file id with `![alt](file:ID)`.
    #[schemars(length(min = 1), pattern(r"\S"))]
    pub markdown: String,
    #[serde(default)]
    pub format: Format,
    /// The most pages or slides. Set it only when the user asks for a length.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_pages: Option<u32>,
    /// The text's language, such as tr or en-GB.
    #[schemars(length(max = 35), pattern(r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$"))]
    pub language: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditDocument {
    /// The id of the document's latest file.
    #[schemars(length(min = 1, max = 200))]
    pub file_id: String,
    #[schemars(length(max = 100))]
    pub edits: Option<Vec<Edit>>,
    #[schemars(length(min = 1, max = 300), pattern(r"\S"))]
    pub title: Option<String>,
    pub format: Option<Format>,
    /// Replaces the document's limit.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_pages: Option<u32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// A passage that stands exactly once in the document's Markdown.
    #[schemars(length(min = 1))]
    pub find: String,
    pub replace: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Docx,
    Pdf,
    Xlsx,
    Pptx,
}

const CREATE: Tool = Tool {
    name: "create_document",
    description: "Write a Word, PDF, Excel or PowerPoint file from Markdown and give it to the user. Excel gets a sheet for each table, and PowerPoint a slide for each section.",
    schema: schema_of::<CreateDocument>,
    fine_arguments: &["max_pages", "language"],
    queue: "document",
    retry: Retry::Redo,
    timeout: Duration::from_secs(240),
    labels: Labels {
        running: ("Preparing the document", "Doküman hazırlanıyor"),
        done: ("Document ready", "Doküman hazır"),
        failed: ("The document could not be made", "Doküman hazırlanamadı"),
    },
    detail: file_names,
};

impl Arguments for CreateDocument {
    const TOOL: &'static Tool = &CREATE;
}

impl Arguments for EditDocument {
    const TOOL: &'static Tool = &Tool {
        name: "edit_document",
        description: "Change passages of a document, retitle it or convert it, without writing it again. Gives a new file; the old one stays.",
        schema: schema_of::<Self>,
        labels: Labels {
            running: ("Updating the document", "Doküman güncelleniyor"),
            failed: (
                "The document could not be updated",
                "Doküman güncellenemedi",
            ),
            ..CREATE.labels
        },
        ..CREATE
    };
}
