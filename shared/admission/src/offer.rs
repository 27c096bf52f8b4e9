//! The built-in tools and the models that this deployment offers.

use std::collections::BTreeMap;

use anyhow::Context;
use moratus_core::options::DEFAULT;
use moratus_store::{JobCaps, Settings};
use moratus_tools::{Arguments, ENGINES, Research, TOOLS, ToolSpec};
use serde::de::IgnoredAny;

pub struct Offer {
    pub tools: Vec<&'static ToolSpec>,
    /// Their names, in order.
    pub models: Vec<String>,
    /// Each engine on offer, by its tool's name.
    pub jobs_per_day: Vec<(&'static str, JobCaps)>,
}

impl Offer {
    pub fn from_settings(settings: &Settings) -> anyhow::Result<Offer> {
        let (mut tools, mut jobs_per_day) = (TOOLS.to_vec(), Vec::new());
        // A run's `depth` offers it.
        tools.retain(|tool| tool.name != Research::SPEC.name);
        for engine in ENGINES {
            match settings.text(engine.setting) {
                Some(_) => {
                    jobs_per_day.push((engine.tool.name, JobCaps::from_settings(settings, engine)?))
                }
                None => tools.retain(|tool| tool.name != engine.tool.name),
            }
        }
        // `turn` reads the rest of each entry.
        let models = serde_json::from_str(settings.text("MORATUS_MODELS").unwrap_or("{}")).ok();
        let mut models: BTreeMap<String, IgnoredAny> =
            models.context("MORATUS_MODELS must be a JSON object from names to models")?;
        models.insert(DEFAULT.to_owned(), IgnoredAny);
        Ok(Offer {
            tools,
            models: models.into_keys().collect(),
            jobs_per_day,
        })
    }
}
