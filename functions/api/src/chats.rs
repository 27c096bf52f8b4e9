//! Listing, renaming and deleting chats.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use moratus_core::ids::{ChatId, Owner, RunId};
use moratus_core::problem::Detail;
use moratus_core::run::Run;
use moratus_core::time::DateTime;
use moratus_http::{ApiError, Caller, Path, Query, body, run_in, visible_chat};
use moratus_store::{Chat, Due, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Api;
use crate::paging::{List, Paging, fits, page, time_cursor};
use crate::run_view::{RunView, run_view};

const MAX_TITLE_CHARS: usize = 500;
const LOADS_AT_ONCE: usize = 8;

impl Api {
    pub async fn chat(&self, owner: &Owner, id: &str) -> Result<Chat, ApiError> {
        visible_chat(&self.services.store, owner, id).await
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Conversation {
    id: String,
    title: String,
    created_at: DateTime,
    updated_at: DateTime,
    latest_run_id: String,
    activity: Activity,
}

/// `waiting` is for a chat that only an approval or a function's result can move on.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Activity {
    Running,
    Waiting,
    Idle,
}

#[derive(Deserialize)]
pub struct Words {
    #[serde(default)]
    q: String,
}

#[derive(Deserialize)]
pub struct Branch {
    branch: Option<String>,
}

fn view(chat: &Chat) -> Conversation {
    Conversation {
        id: chat.id.to_string(),
        title: chat.title.clone(),
        created_at: chat.created_at.into(),
        updated_at: chat.updated_at.into(),
        latest_run_id: chat.latest().to_string(),
        activity: match chat {
            _ if chat.is(Due::Active) => Activity::Running,
            _ if chat.is(Due::Asleep) => Activity::Waiting,
            _ => Activity::Idle,
        },
    }
}

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
    Query(Words { q }): Query<Words>,
) -> Result<Json<List<Conversation>>, ApiError> {
    let after = paging.after_time(|id| ChatId::parse(&owner, id))?;
    if q.chars().count() > MAX_TITLE_CHARS {
        let message = format!("`q` may have at most {MAX_TITLE_CHARS} characters.");
        return Err(ApiError::invalid(message));
    }
    if !q.trim().is_empty() {
        let (found, last) = api.search.page(&owner, &q, after, paging.limit()).await?;
        let next = last.map(|(at, id)| time_cursor(at, &id));
        return Ok(page(found.iter().map(view).collect(), next));
    }
    let store = &api.services.store;
    let chats = store.chats(&owner, after, paging.limit() + 1).await?;
    Ok(paging.page_by_time(&chats, view, |chat| (chat.updated_at, &chat.id)))
}

pub async fn read(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<Conversation>, ApiError> {
    Ok(Json(view(&api.chat(&owner, &id).await?)))
}

pub async fn runs(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
    Query(Branch { branch }): Query<Branch>,
) -> Result<Json<List<RunView>>, ApiError> {
    let chat = api.chat(&owner, &id).await?;
    let leaf = branch.as_deref().map(|id| run_in(&chat, id)).transpose()?;
    let after: Option<u32> = paging.after(|cursor| cursor.parse().ok())?;
    let newest = leaf.as_ref().map_or(chat.latest_run, |it| it.number);
    let mut before = after.unwrap_or(u32::MAX).min(newest + 1);
    let store = &api.services.store;
    let mut earlier = chat.id.run(before).earlier();
    let mut runs = match leaf {
        None => stream::iter(earlier.take(paging.limit()))
            .map(|id| async move { store.load_earlier(&id).await })
            .buffered(LOADS_AT_ONCE)
            .boxed(),
        Some(_) => ancestry(store, earlier.next()).take(paging.limit()).boxed(),
    };
    let (mut items, mut fits) = (Vec::new(), fits());
    while let Some(run) = runs.try_next().await? {
        let view = run_view(&run);
        if !fits(&view) {
            break;
        }
        items.push(view);
        before = match leaf {
            None => run.id.number,
            Some(_) => run.parent().map_or(0, |it| it.number) + 1,
        };
    }
    Ok(page(items, (before > 1).then(|| before.to_string())))
}

/// A run, and then each of its ancestors.
fn ancestry(store: &Store, leaf: Option<RunId>) -> impl Stream<Item = anyhow::Result<Arc<Run>>> {
    stream::try_unfold(leaf, move |id| async move {
        let Some(id) = id else { return Ok(None) };
        let run = store.load_earlier(&id).await?;
        Ok(Some((run.clone(), run.parent())))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "RenameRequest")]
pub struct Rename {
    #[schemars(length(min = 1, max = MAX_TITLE_CHARS), pattern(r"\S"))]
    title: String,
}

pub async fn rename(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Json<Conversation>, ApiError> {
    let json = body::read(body).await;
    let chat = api.chat(&owner, &id).await?;
    let Rename { title } = json?;
    if title.trim().is_empty() || title.chars().count() > MAX_TITLE_CHARS {
        let message = format!("must have 1 to {MAX_TITLE_CHARS} characters");
        return Err(ApiError::invalid_fields(vec![Detail::new(
            "/title", message,
        )]));
    }
    api.admission.admit_write(&owner).await?;
    api.services.store.rename(&chat.id, &title).await?;
    Ok(Json(view(&api.chat(&owner, &id).await?)))
}

pub async fn delete(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    let chat = api.chat(&owner, &id).await?;
    api.admission.admit_write(&owner).await?;
    api.services.delete_chat(&chat.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
