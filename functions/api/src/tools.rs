//! `GET /v1/tools`.

use axum::Json;
use axum::extract::State;
use moratus_http::{ApiError, Caller, Query};
use serde_json::{Value, json};

use crate::Api;
use crate::paging::{PAGE_BYTES, Paging, page};

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Value>, ApiError> {
    let describe = |name: &str, description: &str, schema: Value| json!({"name": name, "description": description, "input_schema": schema});
    let own = api.admission.offer.tools.iter();
    let own = own.map(|tool| describe(tool.name, tool.description, (tool.schema)()));
    let of_apps = api
        .admission
        .apps
        .tools(&owner, |_| true)
        .await?
        .into_iter();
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
