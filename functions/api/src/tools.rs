//! `GET /v1/tools`.

use axum::Json;
use axum::extract::State;
use moratus_http::{ApiError, Caller, Query};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Api;
use crate::paging::{List, Paging, fits, page};

#[derive(Serialize, JsonSchema)]
pub struct Tool {
    name: String,
    description: String,
    #[schemars(with = "Map<String, Value>")]
    input_schema: Value,
}

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Tool>>, ApiError> {
    let own = api.admission.offer.tools.iter().map(|tool| Tool {
        name: tool.name.to_owned(),
        description: tool.description.to_owned(),
        input_schema: (tool.schema)(),
    });
    let of_apps = api.admission.apps.tools(&owner, |_| true).await?;
    let of_apps = of_apps.into_iter().map(|tool| Tool {
        name: tool.name,
        description: tool.description,
        input_schema: tool.schema,
    });
    let tools = Vec::from_iter(own.chain(of_apps));
    let after = paging.after(|name| tools.iter().position(|tool| tool.name == name))?;
    let rest = tools.into_iter().skip(after.map_or(0, |last| last + 1));
    let count = rest.len();
    let listed = Vec::from_iter(rest.take(paging.limit()).take_while(fits()));
    let last = listed.last().filter(|_| listed.len() < count);
    let next = last.map(|last| last.name.clone());
    Ok(page(listed, next))
}
