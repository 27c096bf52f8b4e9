//! The `web_search` tool.

mod engines;
mod hits;
mod language;
mod service;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::locale::Locale;
use moratus_core::output::{Output, Warning};
use moratus_core::problem::Problem;
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, WebSearch};
use moratus_worker::{Checked, Consumer, Tool, ToolContext, ToolResult, WorkError, executor};
use serde_json::json;

use engines::{Engine, Results};
use language::Language;

pub const ENGINES_DOWN: (&str, &str) = (
    "engines_down",
    "SearXNG found nothing, and the engines named did not answer",
);

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let search = Search(engines::from_settings(settings)?);
    Ok(executor(services, WebSearch::SPEC.queue, search))
}

/// One search, for an operator who wants to know that the service works. Gives the number of hits.
pub async fn probe(settings: &Settings) -> anyhow::Result<Result<usize, Problem>> {
    let engine = engines::from_settings(settings)?;
    let search = serde_json::from_value(json!({"query": "Ankara", "max_results": 3}))?;
    let found = engine
        .search(&search, &Language::new(None, Locale::En))
        .await;
    Ok(found
        .map(|results| results.hits.len())
        .map_err(Failure::into_problem))
}

struct Search(Box<dyn Engine>);

#[async_trait]
impl Tool for Search {
    type Arguments = WebSearch;

    async fn run(
        &self,
        call: Checked<WebSearch>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError> {
        let language = Language::new(call.language.as_deref(), context.locale());
        let found = self.0.search(&call, &language).await;
        if let Err(Failure::Busy { .. }) = found {
            let waiting = ("Waiting for the search service", "Arama hizmeti bekleniyor");
            let detail = context.locale().pick(waiting.0, waiting.1);
            context.progress(None, detail.to_owned()).await;
        }
        let Results { hits, engines_down } = found?;
        let hits = hits::tidy(hits, &call);
        let warning = (hits.is_empty() && !engines_down.is_empty()).then(|| {
            let names = engines_down.join(", ");
            let message = format!("Nothing was found, but these engines did not answer: {names}. There may be results all the same.");
            vec![Warning::new(ENGINES_DOWN.0, message)]
        });
        let output = Output {
            results: Some(hits),
            warnings: warning,
            ..Output::default()
        };
        Ok(ToolResult::Done(output.into()))
    }
}
