//! `/v1/assistants`.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use moratus_admission::{Assistant, AssistantFields};
use moratus_core::options::AssistantId;
use moratus_http::{ApiError, Identity, Path, Query, body};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Api;
use crate::paging::{List, Paging};

/// Anyone but its owner sees only `name`, `title` and `greeting`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Assistant")]
pub struct AssistantView {
    name: String,
    #[serde(flatten)]
    fields: AssistantFields,
}

fn view(Assistant { id, mut fields, .. }: Assistant, caller: &Identity) -> AssistantView {
    if !caller.is_key_owner() || id.owner != caller.owner {
        fields = AssistantFields {
            title: fields.title,
            greeting: fields.greeting,
            ..AssistantFields::default()
        };
    }
    AssistantView {
        name: id.name,
        fields,
    }
}

impl Api {
    pub async fn assistant(&self, caller: &Identity, name: &str) -> Result<Assistant, ApiError> {
        let found = self.admission.assistants.find(&caller.owner, name).await?;
        found
            .filter(|it| caller.may_use(&it.id.name))
            .ok_or_else(|| ApiError::not_found("assistant"))
    }
}

pub async fn list(
    State(api): State<Api>,
    caller: Identity,
    Query(paging): Query<Paging>,
) -> Result<Json<List<AssistantView>>, ApiError> {
    let all = api
        .admission
        .assistants
        .all(&caller.owner)
        .await?
        .into_iter();
    let views = all
        .filter(|it| caller.may_use(&it.id.name))
        .map(|it| view(it, &caller));
    Ok(paging.page_by_name(views, |it| &it.name))
}

pub async fn read(
    State(api): State<Api>,
    caller: Identity,
    Path(name): Path<String>,
) -> Result<Json<AssistantView>, ApiError> {
    Ok(Json(view(api.assistant(&caller, &name).await?, &caller)))
}

pub async fn put(
    State(api): State<Api>,
    caller: Identity,
    Path(name): Path<String>,
    body: Body,
) -> Result<Json<AssistantView>, ApiError> {
    caller.ensure_key_owner()?;
    let mut json = body::read_object(body).await?;
    // So that what was read can be changed and sent back.
    json.retain(|field, value| field != "name" || *value != name);
    let (fields, owner) = (moratus_http::fields(json.into())?, caller.owner.clone());
    api.admission.admit_write(&owner).await?;
    let stored = api
        .admission
        .put_assistant(AssistantId { owner, name }, fields);
    Ok(Json(view(stored.await?, &caller)))
}

/// Not counted as a write: taking access away must work when an owner is over every limit.
pub async fn delete(
    State(api): State<Api>,
    caller: Identity,
    Path(name): Path<String>,
) -> Result<StatusCode, ApiError> {
    caller.ensure_key_owner()?;
    let id = api.assistant(&caller, &name).await?.id;
    if id.owner != caller.owner {
        return Err(ApiError::forbidden("This assistant is the operator's."));
    }
    api.admission.assistants.remove(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
