//! Gives a run's events as they come, and reads less often the quieter the run is.

use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::Event;
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_store::clock;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::Streams;
use crate::slots::Slot;

const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(3);
/// On one machine every append is told at once, and a look is only for a run that was purged.
const LOCAL_PAUSE: Duration = Duration::from_secs(4);
const CHECK_CREDENTIAL_EVERY: Duration = Duration::from_secs(4);
/// A client that reconnects at once to a sleeping run is held for this long.
const LINGER: Duration = Duration::from_secs(2);
/// What `EventSource` is told to wait before it reconnects to a sleeping run.
const RETRY_WHILE_ASLEEP: Duration = Duration::from_secs(10);

pub struct Follower {
    pub streams: Streams,
    pub secret: String,
    pub slot: Slot,
    pub run: Arc<Run>,
    pub appended: watch::Receiver<()>,
    pub after: u64,
    pub opened_at: Time,
    pub checked_at: Time,
    pub closes_at: Time,
}

impl Follower {
    /// Ending early loses nothing: the client reconnects from the last id that it got.
    pub async fn next(mut self) -> Option<(Result<Event, axum::Error>, Follower)> {
        loop {
            if let Some(event) = self.run.events_after(self.after).first() {
                self.after = event.seq;
                let event = Event::default().id(event.seq.to_string()).json_data(event);
                return Some((event, self));
            }
            let now = clock::now();
            if self.run.is_finished() || now >= self.closes_at {
                break;
            }
            if self.run.asleep_until().is_some() && now.since(self.opened_at) >= LINGER {
                self.closes_at = now;
                return Some((Ok(Event::default().retry(RETRY_WHILE_ASLEEP)), self));
            }
            if self.read_on(now).await.is_none() {
                break;
            }
        }
        self.slot.release().await;
        None
    }

    /// `None` if the credential or the run is gone, or the table fails.
    async fn read_on(&mut self, now: Time) -> Option<()> {
        let pause = match self.streams.is_local {
            _ if self.run.asleep_until().is_some() => LINGER,
            true => LOCAL_PAUSE,
            false => pause_after(now.since(self.run.updated_at)),
        };
        let pause = pause.min(self.closes_at.since(now));
        timeout(pause, self.appended.changed()).await.ok();
        if clock::now().since(self.checked_at) >= CHECK_CREDENTIAL_EVERY {
            self.streams
                .credentials
                .identify(&self.secret)
                .await
                .ok()??;
            self.checked_at = clock::now();
        }
        let newer = self.streams.store.catch_up(self.run.clone()).await;
        let log = |error: &anyhow::Error| tracing::warn!(run = %self.run.id, error = format!("{error:#}"), "a stream ended early");
        self.run = newer.inspect_err(log).ok()??;
        Some(())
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
