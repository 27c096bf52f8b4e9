//! The built-in tools that this deployment offers.

use moratus_store::{JobCaps, Settings};
use moratus_tools::{ENGINES, TOOLS, ToolSpec};

pub struct Offer {
    pub tools: Vec<&'static ToolSpec>,
    /// Each engine on offer, by its tool's name.
    pub jobs_per_day: Vec<(&'static str, JobCaps)>,
}

impl Offer {
    pub fn from_settings(settings: &Settings) -> anyhow::Result<Offer> {
        let (mut tools, mut jobs_per_day) = (TOOLS.to_vec(), Vec::new());
        for engine in ENGINES {
            match settings.text(engine.setting) {
                Some(_) => {
                    jobs_per_day.push((engine.tool.name, JobCaps::from_settings(settings, engine)?))
                }
                None => tools.retain(|tool| tool.name != engine.tool.name),
            }
        }
        Ok(Offer {
            tools,
            jobs_per_day,
        })
    }
}
