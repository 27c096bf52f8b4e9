use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::locale::Locale;
use moratus_core::problem::Detail;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::rules::{strings, with_scheme};
use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec, counted};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadWebpage {
    /// Addresses from search results, from pages already read, or from the user.
    #[schemars(length(min = 1, max = 10), inner(length(min = 1, max = 4096)))]
    pub urls: Vec<String>,
    /// Keywords, in the page's language. Returns only the passages that match them best, from anywhere in a long page or PDF.
    #[schemars(length(max = 400))]
    pub focus: Option<String>,
    /// To read on in one long page: the next_offset that it returned.
    #[schemars(range(max = 1_000_000_000))]
    pub offset: Option<usize>,
}

impl Arguments for ReadWebpage {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: "read_webpage",
        description: "Read public web pages, PDFs, Office files and CSV, several at once. Returns each page's source number and its main text as Markdown.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["focus", "offset"],
        rules,
        queue: "read-webpage",
        retry: Retry::Redo,
        is_short: true,
        timeout: Duration::from_secs(90),
        labels: Labels {
            running: ("Reading pages", "Sayfalar okunuyor"),
            done: ("Pages read", "Sayfalar okundu"),
            failed: ("The pages could not be read", "Sayfalar okunamadı"),
        },
        detail: |output, locale| {
            let (read, asked) = (
                output.read_pages().count(),
                output.pages.iter().flatten().count(),
            );
            match read < asked {
                true => locale.pick(
                    format!("{read} of {asked} pages"),
                    format!("{read}/{asked} sayfa"),
                ),
                false => ReadWebpage::detail(read, locale),
            }
        },
    };
}

impl ReadWebpage {
    /// Starts each passage that a `focus` picked.
    pub const PASSAGE_MARK: &str = "[Passage at offset";

    /// A row's detail, also while pages are still arriving.
    pub fn detail(pages: usize, locale: Locale) -> String {
        counted(pages, "page", "sayfa", locale)
    }
}

fn rules(arguments: &mut Value) -> Vec<Detail> {
    let mut count = 0;
    for (_, url) in strings(arguments, "urls") {
        (*url, count) = (with_scheme(url.trim()), count + 1);
    }
    let focus = arguments["focus"].as_str().unwrap_or_default();
    // Models fill in 0 for an offset that they do not mean.
    let has_offset = arguments["offset"].as_u64().is_some_and(|it| it > 0);
    let is_wrong = has_offset && (count > 1 || !focus.trim().is_empty());
    Vec::from_iter(is_wrong.then(|| Detail::new("/offset", "needs exactly one URL and no focus")))
}
