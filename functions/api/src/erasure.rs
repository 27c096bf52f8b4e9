//! `DELETE /v1/me`: erasing all that an owner has, their end users included.

use std::time::Duration;

use anyhow::Result;
use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use futures::future::{join_all, try_join_all};
use moratus_core::ids::Owner;
use moratus_core::problem::Code;
use moratus_http::{ApiError, Caller};
use tokio::time::{Instant, timeout_at};

use crate::Api;

const CHATS_AT_ONCE: usize = 50;
const USERS_AT_ONCE: usize = 8;
/// API Gateway ends a request at 29 seconds.
const ERASING_TIME: Duration = Duration::from_secs(20);

/// Marks the reply, for a host that keeps files of its own.
#[derive(Clone)]
pub struct Erased(pub Owner);

/// What was spent stays, or erasing would renew a budget.
pub async fn erase(
    State(api): State<Api>,
    Caller(owner): Caller,
) -> Result<(StatusCode, Extension<Erased>), ApiError> {
    api.admission.admit_write(&owner).await?;
    let end = Instant::now() + ERASING_TIME;
    let is_done = match owner.user_id() {
        Some(_) => api.erase_user(&owner, end).await?,
        None => api.erase_account(&owner, end).await?,
    };
    if is_done {
        return Ok((StatusCode::NO_CONTENT, Extension(Erased(owner))));
    }
    let message = "Not everything is deleted yet. Repeat the request.";
    Err(ApiError::new(Code::Unavailable, message).retry_after(Duration::from_secs(1)))
}

/// Each says whether it was done by `end`.
impl Api {
    /// Its assistants go after its users, so that no token outlives the ceilings of the default one.
    async fn erase_account(&self, account: &Owner, end: Instant) -> Result<bool> {
        while Instant::now() < end {
            let users = self.services.store.users(account, USERS_AT_ONCE).await?;
            if users.is_empty() {
                self.admission.assistants.remove_all(account).await?;
                return self.erase_own(account, end).await;
            }
            let erased = join_all(users.iter().map(|user| self.erase_user(user, end))).await;
            erased.into_iter().try_for_each(|it| it.map(drop))?;
        }
        Ok(false)
    }

    async fn erase_user(&self, user: &Owner, end: Instant) -> Result<bool> {
        self.services.store.end_tokens(user).await?;
        let is_done = self.erase_own(user, end).await?;
        if is_done {
            self.services.store.forget_user(user).await?;
        }
        Ok(is_done)
    }

    async fn erase_own(&self, owner: &Owner, end: Instant) -> Result<bool> {
        self.batches
            .change_schedules(owner, |all| all.clear())
            .await?;
        self.admission.apps.remove_all(owner).await?;
        // Always from the top, since a run that ends meanwhile moves its chat there.
        while Instant::now() < end {
            let store = &self.services.store;
            let mut chats = store.chats(owner, None, CHATS_AT_ONCE).await?;
            chats.extend(store.temporary_chats(owner, CHATS_AT_ONCE).await?);
            let batches = self.batches.list(owner, None, CHATS_AT_ONCE).await?;
            let uploads = store.uploads(owner, CHATS_AT_ONCE).await?;
            if chats.is_empty() && batches.is_empty() && uploads.is_empty() {
                let purged = timeout_at(end, self.services.bucket.purge_boxes(owner)).await;
                return Ok(purged.ok().transpose()?.is_some());
            }
            try_join_all(batches.iter().map(|batch| self.delete_batch(&batch.id))).await?;
            let deleted =
                join_all(chats.iter().map(|chat| self.services.delete_chat(&chat.id))).await;
            deleted.into_iter().collect::<Result<()>>()?;
            try_join_all(uploads.iter().map(|id| store.delete_upload(id))).await?;
        }
        Ok(false)
    }
}
