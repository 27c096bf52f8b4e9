//! The tools that this deployment offers, and `GET /v1/tools`.

use axum::Json;
use axum::extract::State;
use moratus_core::catalogue::{ENGINES, TOOLS, Tool};
use moratus_http::{ApiError, Caller, Query};
use moratus_runtime::Settings;
use serde_json::{Value, json};

use crate::Api;
use crate::paging::{Paging, page};

pub struct Offer {
    pub tools: Vec<&'static Tool>,
    /// Each engine on offer, by its tool's name.
    pub jobs_per_day: Vec<(&'static str, u64)>,
}

impl Offer {
    pub fn from_settings(settings: &Settings) -> anyhow::Result<Offer> {
        let (mut tools, mut jobs_per_day) = (TOOLS.to_vec(), Vec::new());
        for engine in ENGINES {
            match settings.text(engine.setting) {
                Some(_) => jobs_per_day.push((engine.tool.name, settings.jobs_per_day(engine)?)),
                None => tools.retain(|tool| tool.name != engine.tool.name),
            }
        }
        Ok(Offer {
            tools,
            jobs_per_day,
        })
    }
}

pub async fn list(
    State(api): State<Api>,
    _: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Value>, ApiError> {
    let tools = &api.offer.tools;
    let after = paging.after(|name| tools.iter().position(|tool| tool.name == name))?;
    let rest = &tools[after.map_or(0, |last| last + 1)..];
    let (listed, unlisted) = rest.split_at(paging.limit().min(rest.len()));
    let items = listed.iter().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "input_schema": (tool.schema)()})
    });
    let next = unlisted.first().and(listed.last());
    Ok(page(items.collect(), next.map(|tool| tool.name.to_owned())))
}
