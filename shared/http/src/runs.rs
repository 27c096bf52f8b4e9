//! Finds a run for a caller.

use std::sync::Arc;

use moratus_core::ids::{ChatId, Owner, RunId};
use moratus_core::run::Run;
use moratus_store::{Chat, Store};

use crate::ApiError;

pub fn run_id(owner: &Owner, id: &str) -> Result<RunId, ApiError> {
    RunId::parse(owner, id).ok_or_else(|| ApiError::not_found("run"))
}

pub async fn visible_run(store: &Store, id: &RunId) -> Result<Arc<Run>, ApiError> {
    let run = store
        .load(id)
        .await?
        .ok_or_else(|| ApiError::not_found("run"))?;
    if run.is_finished() || run.is_child() {
        ensure_not_deleted(store, id).await?;
    }
    Ok(run)
}

/// Needed only for a finished run or a child, since deleting a chat first ends its latest run.
pub async fn ensure_not_deleted(store: &Store, id: &RunId) -> Result<(), ApiError> {
    let chat = store.chat(&id.chat).await?;
    chat.map(drop).ok_or_else(|| ApiError::not_found("run"))
}

pub async fn visible_chat(store: &Store, owner: &Owner, id: &str) -> Result<Chat, ApiError> {
    let missing = || ApiError::not_found("conversation");
    let id = ChatId::parse(owner, id).ok_or_else(missing)?;
    store.chat(&id).await?.ok_or_else(missing)
}

pub fn run_in(chat: &Chat, id: &str) -> Result<RunId, ApiError> {
    let run = RunId::parse(chat.id.owner(), id);
    run.filter(|it| {
        it.chat == chat.id && it.child.is_none() && (1..=chat.latest_run).contains(&it.number)
    })
    .ok_or_else(|| ApiError::not_found("run in this conversation"))
}
