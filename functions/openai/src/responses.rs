//! `/responses`.

use axum::Json;
use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use lambda_http::Context;
use moratus_core::ids::ChatId;
use moratus_http::{ApiError, Caller, Identity, Path, Query, body};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::begin::{Beginning, tries};
use crate::delivery::Delivery;
use crate::segment::{Segment, goes_on_after};
use crate::view::{Reader, ResponseView, View};
use crate::{Openai, ids, request};

pub async fn create(
    State(api): State<Openai>,
    caller: Identity,
    context: Option<Extension<Context>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let json = body::read_object(body).await?;
    let tries = tries(&headers, &json)?;
    let request = request::responses::read(json)?;
    let (is_streamed, is_background) = (request.is_streamed, request.is_background);
    let beginning = Beginning {
        api: &api,
        caller: &caller,
        headers: &headers,
        request,
        tries,
    };
    if is_background && !is_streamed {
        return api.as_it_stands(beginning.segment().await?).await;
    }
    let (segment, follower) = beginning.followed(context.as_deref()).await?;
    let view = ResponseView::new(&segment, None);
    Delivery::new(&api, follower, segment, view, None)
        .reply(is_streamed)
        .await
}

#[derive(Deserialize)]
pub struct Retrieval {
    #[serde(default)]
    stream: bool,
    starting_after: Option<i64>,
}

pub async fn retrieve(
    State(api): State<Openai>,
    caller: Identity,
    Path(id): Path<String>,
    Query(retrieval): Query<Retrieval>,
    context: Option<Extension<Context>>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let segment = api.response(&caller.owner, &id).await?.shown_to(&caller);
    if !retrieval.stream {
        return api.as_it_stands(segment).await;
    }
    let follower = api.follower(&caller, &headers, context.as_deref()).await?;
    let view = ResponseView::new(
        &segment,
        retrieval.starting_after.and_then(|it| it.try_into().ok()),
    );
    Delivery::new(&api, follower, segment, view, None)
        .reply(true)
        .await
}

/// One that has ended stays as it is.
pub async fn cancel(
    State(api): State<Openai>,
    caller: Identity,
    Path(id): Path<String>,
) -> Result<Response, ApiError> {
    let mut segment = api.response(&caller.owner, &id).await?.shown_to(&caller);
    if segment.is_open() {
        segment.run = api.services.cancel(segment.run).await?;
    }
    api.as_it_stands(segment).await
}

/// Later responses may rest on this one, so its chat goes only when they all have.
pub async fn delete(
    State(api): State<Openai>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let (segment, services) = (api.response(&owner, &id).await?, &api.services);
    api.admission.admit_write(&owner).await?;
    let chat = &segment.run.id.chat;
    if segment.is_open() || segment.is_waiting() {
        services.cancel(segment.run.clone()).await?;
    }
    // A mark first would leave a chat that no repeat of this request could delete.
    if !api.has_only(chat, &id).await? {
        services.store.mark_response_deleted(chat, &id).await?;
    }
    // Looked at again, since the others may have been deleted at the same time.
    if api.has_only(chat, &id).await? {
        services.delete_chat(chat).await?;
    }
    Ok(Json(
        json!({"id": id, "object": "response", "deleted": true}),
    ))
}

impl Openai {
    async fn as_it_stands(&self, segment: Segment) -> Result<Response, ApiError> {
        let mut view = ResponseView::new(&segment, Some(u64::MAX));
        let changes = Reader::new(self.services.clone(), None)
            .read_on(&segment)
            .await?;
        changes.into_iter().try_for_each(|it| view.apply(it))?;
        Ok(Json(view.response).into_response())
    }

    /// Whether all of the chat's other responses are deleted.
    async fn has_only(&self, chat: &ChatId, id: &str) -> anyhow::Result<bool> {
        let store = &self.services.store;
        let Some(chat) = store.chat(chat).await? else {
            return Ok(true);
        };
        let is_gone = |run: u32, number: usize| {
            let other = ids::id(ids::RESPONSE, &chat.id.run(run), number);
            other == id || chat.deleted_responses.contains(&other)
        };
        if !(1..=chat.latest_run).all(|run| is_gone(run, 0)) {
            return Ok(false);
        }
        for number in 1..=chat.latest_run {
            let Some(run) = store.load(&chat.id.run(number)).await? else {
                continue;
            };
            let mut pauses = (1..).zip(&run.pauses);
            if pauses.any(|(next, pause)| goes_on_after(&run, pause) && !is_gone(number, next)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
