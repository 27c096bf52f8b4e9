//! The `web_search` tool.

mod engines;
mod hits;
mod language;
mod service;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_core::output::Output;
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, WebSearch};
use moratus_worker::{Checked, Consumer, Tool, ToolContext, ToolResult, WorkError, executor};

use engines::Engine;
use language::Language;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let search = Search(engines::from_settings(settings)?);
    Ok(executor(services, WebSearch::SPEC.queue, search))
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
        let found = self.0.search(&call, &language).await?;
        let output = Output {
            results: Some(hits::tidy(found, &call)),
            ..Output::default()
        };
        Ok(ToolResult::Done(output.into()))
    }
}
