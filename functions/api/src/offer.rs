//! The tools that this deployment offers, and `GET /v1/tools`.

use axum::Json;
use axum::extract::State;
use moratus_core::catalogue::{ENGINES, TOOLS, Tool};
use moratus_http::{ApiError, Caller, Query};
use moratus_runtime::Settings;
use serde_json::{Value, json};

use crate::Api;
use crate::paging::{PAGE_BYTES, Paging, page};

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
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Value>, ApiError> {
    let describe = |name: &str, description: &str, schema: Value| json!({"name": name, "description": description, "input_schema": schema});
    let own = api.offer.tools.iter();
    let own = own.map(|tool| describe(tool.name, tool.description, (tool.schema)()));
    let of_apps = api.apps.tools(&owner, |_| true).await?.into_iter();
    let of_apps = of_apps.map(|tool| describe(&tool.name, &tool.description, tool.schema));
    let mut tools = Vec::from_iter(own.chain(of_apps));
    let after = paging.after(|name| tools.iter().position(|tool| tool["name"] == name))?;
    tools.drain(..after.map_or(0, |last| last + 1));
    let mut bytes = 0;
    let fitting = tools.iter().take(paging.limit()).take_while(|tool| {
        bytes += tool.to_string().len();
        bytes <= PAGE_BYTES
    });
    let unlisted = tools.split_off(fitting.count());
    let next = unlisted
        .first()
        .and(tools.last())
        .and_then(|last| last["name"].as_str());
    let next = next.map(str::to_owned);
    Ok(page(tools, next))
}
