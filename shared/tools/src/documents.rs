use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::problem::Detail;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec, file_names};

const MAX_LINE: usize = 150;
const MARKDOWN: &str = r#"The whole text, with headings, lists and tables. Cite sources as `[^3]`. A chart is a fenced block tagged chart that holds {"type": "bar", "title": "…", "labels": ["…"], "series": [{"name": "…", "values": [1]}]}; the types are bar, line and pie. Place a generated or attached image by its file id with `![alt](file:ID)`.

Reports: contents, page numbers, footnotes and the list of sources are added for you. `\newpage` alone on a line breaks the page. A line `Table 1: …` or `Figure 1: …` just above a table or chart is its caption, and `Source: …` just below stays with it; write these words in the text's language. A wide table gets a landscape page. Equations are LaTeX in `$$…$$` or `\(…\)`. Other HTML and diagram languages are not drawn.
Formulas: a cell `{=SUM(B2:B4)}` is live in Excel and printed as its value elsewhere. It reads only its own table, whose header is row 1; use English function names. Keep cells plain numbers as the language writes them, with scales in the header. Write a percentage as `{=C2/B2-1}%`. In Excel a heading names its table's sheet, and a chart is linked to a table that has its labels and values.
Charts also take "stacked": true and "horizontal": true, and a series takes "type": "line" and "axis": "secondary".
Decks: write one anew, never from a report's prose. Each `##` is a slide: a title that states the point, and up to five short points, a small table or a chart. A `#` with at most one line under it opens a part. Up to four points that start with a bold figure (`- **46%** more sales`) are shown as key figures, and two or three `###` side by side as a comparison. `<!-- … -->` is a speaker note."#;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateDocument {
    /// A short title, which also names the file.
    #[schemars(length(min = 1, max = 300), pattern(r"\S"))]
    pub title: String,
    #[schemars(description = MARKDOWN)]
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
    /// The file id of a .docx, .dotx, .pptx or .potx to write it in. Leave it out for the user's usual one.
    #[schemars(length(max = 200))]
    pub template: Option<String>,
    /// A cover page, or the title slide's lines.
    pub cover: Option<Cover>,
    /// A line on every page or slide.
    #[schemars(length(max = MAX_LINE))]
    pub header: Option<String>,
    #[schemars(length(max = MAX_LINE))]
    pub footer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cover {
    #[schemars(length(max = 300))]
    pub subtitle: Option<String>,
    #[schemars(length(max = MAX_LINE))]
    pub author: Option<String>,
    #[schemars(length(max = MAX_LINE))]
    pub date: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditDocument {
    /// The id of the document's latest file.
    #[schemars(length(min = 1, max = 200))]
    pub file_id: String,
    #[schemars(length(max = 100))]
    pub edits: Option<Vec<Edit>>,
    /// Markdown to add at the end.
    pub append: Option<String>,
    #[schemars(length(min = 1, max = 300), pattern(r"\S"))]
    pub title: Option<String>,
    pub format: Option<Format>,
    /// Replaces the document's limit.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_pages: Option<u32>,
    /// These four are kept unless given. An empty text removes one.
    #[schemars(length(max = 200))]
    pub template: Option<String>,
    /// To remove it, give all three lines as empty texts.
    pub cover: Option<Cover>,
    #[schemars(length(max = MAX_LINE))]
    pub header: Option<String>,
    #[schemars(length(max = MAX_LINE))]
    pub footer: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// A passage that stands exactly once in the document's Markdown.
    #[schemars(length(min = 1))]
    pub find: Option<String>,
    /// In place of find, a heading's text. `replace`, with its own heading, then stands for that whole section.
    #[schemars(length(min = 1))]
    pub section: Option<String>,
    pub replace: String,
    /// Replaces every match.
    pub all: Option<bool>,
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
    description: "Write a Word, PDF, Excel or PowerPoint file from Markdown and give it to the user. Excel gets a sheet for each table, and PowerPoint a slide for each section.\n\nIt has templates, a cover, a header and a footer, page breaks, captions, equations, live formulas, charts and speaker notes. The result gives `pages`, with the cover and contents: a page holds about 450 words, or 250 and a table or chart. If that is fewer than the user asked for, add to it with edit_document.",
    schema: schema_of::<CreateDocument>,
    hidden_from_small_models: &[
        "max_pages",
        "language",
        "template",
        "cover",
        "header",
        "footer",
        "append",
    ],
    rules: |_| Vec::new(),
    queue: "document",
    retry: Retry::Redo,
    is_short: false,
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
        description: "Change passages or sections of a document, add to it, retitle it or convert it, without writing it again. Gives a new file; the old one stays. If you add or remove a row or a column, correct the formulas of that table too.",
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
    let edits = arguments["edits"].as_array().map_or(&[][..], Vec::as_slice);
    let mut others = arguments.as_object().into_iter().flatten();
    let changes_more =
        others.any(|(name, value)| name != "file_id" && name != "edits" && !value.is_null());
    if edits.is_empty() && !changes_more {
        return vec![Detail::new(
            "/edits",
            "give at least one edit, or another change",
        )];
    }
    let unclear = edits
        .iter()
        .enumerate()
        .filter(|(_, it)| it["find"].is_null() == it["section"].is_null());
    unclear
        .map(|(index, _)| {
            Detail::new(
                format!("/edits/{index}/find"),
                "give exactly one of find and section",
            )
        })
        .collect()
}
