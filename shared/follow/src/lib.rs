//! Follows a run for an open connection, and reads less often the quieter the run is.

mod slots;

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use lambda_http::Context;
use moratus_core::ids::Owner;
use moratus_core::problem::Code;
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_http::{ApiError, Credentials, bearer};
use moratus_store::{Services, Settings, Store, clock, news};
use tokio::sync::watch;
use tokio::time::timeout;

use slots::Slot;

pub const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(10);
/// Kept back from Lambda's deadline, so that a stream ends between events.
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(3);
/// On one machine every append is told at once, and a look is only for a run that was purged.
const LOCAL_PAUSE: Duration = Duration::from_secs(4);
pub const PAUSE_WHILE_ASLEEP: Duration = Duration::from_secs(2);
const CHECK_CREDENTIAL_EVERY: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Followers {
    store: Store,
    credentials: Credentials,
    max_of_owner: u64,
    max_of_user: u64,
    /// Whether this process makes every append.
    is_local: bool,
}

/// It holds one of its owner's open streams.
pub struct Follower {
    followers: Followers,
    secret: String,
    slot: Slot,
    appended: Option<watch::Receiver<()>>,
    checked_at: Time,
    pub closes_at: Time,
}

impl Followers {
    pub fn new(
        services: &Services,
        credentials: &Credentials,
        settings: &Settings,
    ) -> anyhow::Result<Followers> {
        let max_of_owner = settings.number("MORATUS_MAX_STREAMS", 100, 1..=10_000)?;
        let max_of_user = settings.number("MORATUS_USER_MAX_STREAMS", 20, 1..=10_000)?;
        Ok(Followers {
            store: services.store.clone(),
            credentials: credentials.clone(),
            max_of_owner,
            max_of_user: max_of_user.min(max_of_owner),
            is_local: services.stack.is_empty(),
        })
    }

    /// Lambda is not told when a client leaves, so every follower must end by itself.
    pub async fn open(
        &self,
        owner: &Owner,
        headers: &HeaderMap,
        context: Option<&Context>,
        lifetime: Duration,
    ) -> Result<Follower, ApiError> {
        let deadline = context.map_or(Time(u64::MAX), |context| Time(context.deadline));
        let now = clock::now();
        let closes_at = (now + lifetime).min(deadline - TIME_TO_CLOSE);
        let most = match owner.is_user() {
            true => self.max_of_user,
            false => self.max_of_owner,
        };
        let slot = Slot::take(&self.store.table, owner, most, closes_at).await?;
        Ok(Follower {
            followers: self.clone(),
            secret: bearer(headers).unwrap_or_default().to_owned(),
            slot: slot.ok_or_else(|| too_many(most))?,
            appended: None,
            checked_at: now,
            closes_at,
        })
    }
}

fn too_many(most: u64) -> ApiError {
    let message = format!("At most {most} streams may be open at once. Close one, or poll.");
    ApiError::new(Code::RateLimited, message).retry_after(Duration::from_secs(5))
}

impl Follower {
    /// The run after a short wait, whether or not it has changed.
    pub async fn read_on(&mut self, run: &Arc<Run>) -> Result<Arc<Run>, ApiError> {
        self.wait(run).await;
        let Followers {
            store, credentials, ..
        } = &self.followers;
        if clock::now().since(self.checked_at) >= CHECK_CREDENTIAL_EVERY {
            let gone = || ApiError::new(Code::Unauthorized, "The key or token is no longer valid.");
            credentials.identify(&self.secret).await?.ok_or_else(gone)?;
            self.checked_at = clock::now();
        }
        let newer = store.catch_up(run.clone()).await?;
        newer.ok_or_else(|| ApiError::not_found("run"))
    }

    /// Not the first time, since an append may have come before anyone listened.
    async fn wait(&mut self, run: &Run) {
        let Some(appended) = &mut self.appended else {
            self.appended = Some(news::follow(&run.id));
            return;
        };
        let now = clock::now();
        let pause = match self.followers.is_local {
            _ if run.asleep_until().is_some() => PAUSE_WHILE_ASLEEP,
            true => LOCAL_PAUSE,
            false => pause_after(now.since(run.updated_at)),
        };
        timeout(pause.min(self.closes_at.since(now)), appended.changed())
            .await
            .ok();
    }

    pub async fn close(&mut self) {
        self.slot.release().await;
    }
}

/// News is late by a tenth of the quiet before it.
fn pause_after(quiet: Duration) -> Duration {
    (quiet / 10).clamp(MIN_PAUSE, MAX_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_quiet_minutes_take_a_twentieth_of_the_reads() {
        let quiets = std::iter::successors(Some(Duration::ZERO), |it| Some(*it + pause_after(*it)));
        assert!(quiets.take_while(|quiet| quiet.as_secs() < 300).count() < 3000 / 20);
    }
}
