//! Gives a run's events as they come.

use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::Event;
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_follow::{Follower, PAUSE_WHILE_ASLEEP};
use moratus_store::clock;

/// What `EventSource` is told to wait before it reconnects to a sleeping run.
const RETRY_WHILE_ASLEEP: Duration = Duration::from_secs(10);

pub struct Events {
    pub follower: Follower,
    pub run: Arc<Run>,
    pub after: u64,
    pub opened_at: Time,
}

impl Events {
    /// Ending early loses nothing: the client reconnects from the last id that it got.
    pub async fn next(mut self) -> Option<(Result<Event, axum::Error>, Events)> {
        loop {
            if let Some(event) = self.run.events_after(self.after).first() {
                self.after = event.seq;
                let event = Event::default().id(event.seq.to_string()).json_data(event);
                return Some((event, self));
            }
            let now = clock::now();
            if self.run.is_finished() || now >= self.follower.closes_at {
                break;
            }
            // A client that reconnects at once to a sleeping run is held for one pause.
            if self.run.asleep_until().is_some() && now.since(self.opened_at) >= PAUSE_WHILE_ASLEEP
            {
                self.follower.closes_at = now;
                return Some((Ok(Event::default().retry(RETRY_WHILE_ASLEEP)), self));
            }
            match self.follower.read_on(&self.run).await {
                Ok(run) => self.run = run,
                Err(_) => break,
            }
        }
        self.follower.close().await;
        None
    }
}
