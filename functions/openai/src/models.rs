//! `/models`: the names that `model` takes.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::State;
use moratus_core::problem::Code;
use moratus_core::text::shorten;
use moratus_http::{ApiError, Identity, Path};
use serde_json::{Value, json};

use crate::Openai;
use crate::error::about;

pub fn unknown(name: &str) -> ApiError {
    about(
        Code::NotFound,
        "model",
        format!(
            "is {}, which is not one of /openai/v1/models",
            shorten(name, 100)
        ),
    )
}

async fn names(api: &Openai, caller: &Identity) -> anyhow::Result<BTreeSet<String>> {
    let assistants = api
        .admission
        .assistants
        .all(&caller.owner)
        .await?
        .into_iter();
    let assistants = assistants
        .map(|it| it.id.name)
        .filter(|name| caller.may_use(name));
    let models = api
        .admission
        .offer
        .models
        .iter()
        .filter(|_| !caller.is_token());
    Ok(assistants.chain(models.cloned()).collect())
}

fn model(name: &String) -> Value {
    json!({"id": name, "object": "model", "created": 0, "owned_by": "moratus"})
}

pub async fn list(State(api): State<Openai>, caller: Identity) -> Result<Json<Value>, ApiError> {
    let models = Value::from_iter(names(&api, &caller).await?.iter().map(model));
    Ok(Json(json!({"object": "list", "data": models})))
}

pub async fn retrieve(
    State(api): State<Openai>,
    caller: Identity,
    Path(name): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let found = names(&api, &caller).await?.get(&name).map(model);
    found.map(Json).ok_or_else(|| unknown(&name))
}
