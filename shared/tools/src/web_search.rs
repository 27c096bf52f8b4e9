use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::problem::Detail;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::rules::{strings, with_scheme};
use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec, counted};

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
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "web_search",
        description: "Search the web. Returns numbered sources, each with a title, URL and snippet, and a date if it is known.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["max_results", "freshness", "domains", "language"],
        rules,
        queue: "web-search",
        retry: Retry::Redo,
        is_short: true,
        timeout: Duration::from_secs(20),
        labels: Labels {
            running: ("Searching the web", "Web'de aranıyor"),
            done: ("Web search complete", "Web araması tamamlandı"),
            failed: ("Web search failed", "Web araması yapılamadı"),
        },
        detail: |output, locale| counted(output.hits().count(), "source", "kaynak", locale),
    };
}

fn rules(arguments: &mut Value) -> Vec<Detail> {
    let mut problems = Vec::new();
    for (index, domain) in strings(arguments, "domains") {
        match host_of(domain) {
            Some(host) => *domain = host,
            None => problems.push(Detail::new(
                format!("/domains/{index}"),
                "must be a host, such as example.org",
            )),
        }
    }
    problems
}

fn host_of(domain: &str) -> Option<String> {
    let url = Url::parse(&with_scheme(domain.trim().trim_start_matches("*."))).ok()?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
    let host = url
        .host_str()
        .filter(|host| host.chars().all(is_plain) && url.path() == "/");
    host.map(str::to_owned)
}
