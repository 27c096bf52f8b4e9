//! Finds a run for a caller.

use std::sync::Arc;

use moratus_core::ids::{Owner, RunId};
use moratus_core::run::Run;
use moratus_store::Store;

use crate::ApiError;

pub fn run_id(owner: &Owner, id: &str) -> Result<RunId, ApiError> {
    RunId::parse(owner, id).ok_or_else(|| ApiError::not_found("run"))
}

pub async fn visible_run(store: &Store, id: &RunId) -> Result<Arc<Run>, ApiError> {
    let run = store
        .load(id)
        .await?
        .ok_or_else(|| ApiError::not_found("run"))?;
    if run.is_finished() {
        ensure_not_deleted(store, id).await?;
    }
    Ok(run)
}

/// Needed only for a finished run, since deleting a chat first ends its run.
pub async fn ensure_not_deleted(store: &Store, id: &RunId) -> Result<(), ApiError> {
    let chat = store.chat(&id.chat).await?;
    chat.map(drop).ok_or_else(|| ApiError::not_found("run"))
}
