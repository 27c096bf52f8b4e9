//! The `web_search` tool.

mod engines;
mod hits;
mod language;
mod service;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_core::catalogue::WebSearch;
use moratus_core::output::Output;
use moratus_runtime::worker::{Checked, Consumer, Executor, Job, Product, Setback, executor};
use moratus_runtime::{Services, Settings};

use engines::Engine;
use language::Language;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    Ok(executor(
        services,
        Search(engines::from_settings(settings)?),
    ))
}

struct Search(Box<dyn Engine>);

#[async_trait]
impl Executor for Search {
    type Arguments = WebSearch;

    async fn execute(&self, call: Checked<WebSearch>, job: &Job) -> Result<Product, Setback> {
        let language = Language::new(call.language.as_deref(), job.locale());
        let found = self.0.search(&call, &language).await?;
        let output = Output {
            results: Some(hits::tidy(found, &call)),
            ..Output::default()
        };
        Ok(output.into())
    }
}
