use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::problem::Detail;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec, file_names};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateDocument {
    /// A short title, which also names the file.
    #[schemars(length(min = 1, max = 300), pattern(r"\S"))]
    pub title: String,
    /// The whole text, with headings, lists and tables. Cite sources as `[^3]`. A chart is a fenced block tagged chart that holds {"type": "bar", "title": "…", "labels": ["…"], "series": [{"name": "…", "values": [1]}]}; the types are bar, line and pie. Place a generated or attached image by its file id with `![alt](file:ID)`.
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

const CREATE: ToolSpec = ToolSpec {
    name: "create_document",
    description: "Write a Word, PDF, Excel or PowerPoint file from Markdown and give it to the user. Excel gets a sheet for each table, and PowerPoint a slide for each section.",
    schema: schema_of::<CreateDocument>,
    hidden_from_small_models: &["max_pages", "language"],
    rules: |_| Vec::new(),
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
    const SPEC: &'static ToolSpec = &CREATE;
}

impl Arguments for EditDocument {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "edit_document",
        description: "Change passages of a document, retitle it or convert it, without writing it again. Gives a new file; the old one stays.",
        schema: schema_of::<Self>,
        rules: must_change_something,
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

fn must_change_something(arguments: &mut Value) -> Vec<Detail> {
    let is_set = |field: &&str| !arguments[field].is_null();
    let has_edits = arguments["edits"]
        .as_array()
        .is_some_and(|it| !it.is_empty());
    if has_edits || ["title", "format", "max_pages"].iter().any(is_set) {
        return Vec::new();
    }
    let rule = "give at least one edit, a title or a format";
    vec![Detail::new("/edits", rule)]
}
