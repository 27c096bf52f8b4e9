use std::time::Duration;

use moratus_core::output::id_in_url;
use moratus_core::problem::Detail;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::read_webpage::ReadWebpage;
use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadFile {
    /// A file that was attached or made in this chat.
    #[schemars(length(min = 1, max = 200))]
    pub file_id: String,
    /// Keywords, in the file's language. Returns only the passages that match them best, from anywhere in it.
    #[schemars(length(max = 400))]
    pub focus: Option<String>,
    /// To read on: the next_offset that it returned.
    #[schemars(range(max = 1_000_000_000))]
    pub offset: Option<usize>,
}

impl Arguments for ReadFile {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "read_file",
        description: "Read more of a file that the user attached, or read back a document that you made. Returns its source number, and its text as Markdown or its picture.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["offset"],
        rules,
        timeout: Duration::from_secs(110),
        labels: Labels {
            running: ("Reading the file", "Dosya okunuyor"),
            done: ("File read", "Dosya okundu"),
            failed: ("The file could not be read", "Dosya okunamadı"),
        },
        detail: |output, _| {
            output
                .read_pages()
                .map(|page| page.title.as_str())
                .collect()
        },
        ..*ReadWebpage::SPEC
    };
}

fn rules(arguments: &mut Value) -> Vec<Detail> {
    // A model often gives the source's `url` for its id.
    if let Some(id) = arguments["file_id"]
        .as_str()
        .and_then(id_in_url)
        .map(str::to_owned)
    {
        arguments["file_id"] = id.into();
    }
    let has_focus = arguments["focus"]
        .as_str()
        .is_some_and(|it| !it.trim().is_empty());
    let has_offset = arguments["offset"].as_u64().is_some_and(|it| it > 0);
    Vec::from_iter(
        (has_focus && has_offset).then(|| Detail::new("/offset", "cannot go with a focus")),
    )
}
