use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::labels::counted;
use super::schema::schema_of;
use super::{Arguments, Labels, Retry, Tool};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WebSearch {
    /// A few keywords, in the language that the best sources are written in.
    #[schemars(length(min = 1, max = 400), pattern(r"\S"))]
    pub query: String,
    #[serde(default = "default_results")]
    #[schemars(range(min = 1, max = 20))]
    pub max_results: usize,
    /// Only pages from this last period.
    pub freshness: Option<Freshness>,
    /// Only these hosts, such as example.org.
    #[schemars(length(max = 20), inner(length(min = 1, max = 253)))]
    pub domains: Option<Vec<String>>,
    /// The query's language, such as en or de. Set it when that is not the user's language.
    #[schemars(length(max = 35), pattern(r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$"))]
    pub language: Option<String>,
}

fn default_results() -> usize {
    8
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Freshness {
    Day,
    Week,
    Month,
    Year,
}

impl Arguments for WebSearch {
    const TOOL: &'static Tool = &Tool {
        name: "web_search",
        description: "Search the web. Returns numbered sources, each with a title, URL and snippet, and a date if it is known.",
        schema: schema_of::<Self>,
        fine_arguments: &["max_results", "freshness", "domains", "language"],
        queue: "web-search",
        retry: Retry::Redo,
        timeout: Duration::from_secs(30),
        labels: Labels {
            running: ("Searching the web", "Web'de aranıyor"),
            done: ("Web search complete", "Web araması tamamlandı"),
            failed: ("Web search failed", "Web araması yapılamadı"),
        },
        detail: |output, locale| counted(output.hits().count(), "source", "kaynak", locale),
    };
}
