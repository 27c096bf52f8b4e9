//! Polling, made for phones: while nothing changes, a poll reads one row and sends no body.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header::{ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_core::event::{Event, NumberedEvent};
use moratus_core::ids::RunId;
use moratus_http::{ApiError, Caller, Path, Query, ensure_not_deleted, run_id, visible_run};
use moratus_store::Services;
use moratus_store::{Head, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until};

use crate::paging::fits;
use crate::run_view::run_view;

/// API Gateway ends a request at 29 seconds.
const MAX_WAIT: Duration = Duration::from_secs(25);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_millis(500);
const MAX_EVENTS: usize = 1000;

#[derive(Deserialize)]
pub struct Poll {
    #[serde(default)]
    after: u64,
    #[serde(default)]
    wait: f64,
    #[serde(default)]
    join: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct EventList {
    events: Vec<Arc<NumberedEvent>>,
    /// The last `seq` returned, else `after`.
    cursor: u64,
    /// The event at `cursor` is `run_finished`.
    done: bool,
}

impl Poll {
    fn wait(&self) -> Result<Duration, ApiError> {
        let wait = Duration::try_from_secs_f64(self.wait);
        let wait = wait.map_err(|_| ApiError::invalid("`wait` must be a number of seconds."))?;
        Ok(wait.min(MAX_WAIT))
    }
}

/// A run's view changes only with an event, so its cursor is its version.
pub fn etag(cursor: u64) -> String {
    format!("\"{cursor}\"")
}

pub async fn run(
    State(Services { store, .. }): State<Services>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(poll): Query<Poll>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let (id, wait) = (run_id(&owner, &id)?, poll.wait()?);
    if let Some(tags) = headers
        .get(IF_NONE_MATCH)
        .and_then(|tags| tags.to_str().ok())
    {
        // A proxy that compresses the reply weakens its tag.
        let is_known = |cursor: u64| {
            let mut tags = tags
                .split(',')
                .map(|tag| tag.trim().trim_start_matches("W/"));
            tags.any(|tag| tag == etag(cursor) || tag == "*")
        };
        if let Some(head) = unchanged(&store, &id, wait, is_known).await? {
            return Ok((StatusCode::NOT_MODIFIED, [(ETAG, etag(head.last_seq))]).into_response());
        }
    }
    let run = visible_run(&store, &id).await?;
    Ok((
        [(ETAG, etag(run.cursor()))],
        Json(run_view(&run).shaped_by(&headers)),
    )
        .into_response())
}

pub async fn events(
    State(Services { store, .. }): State<Services>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(poll): Query<Poll>,
) -> Result<Json<EventList>, ApiError> {
    let (id, after) = (run_id(&owner, &id)?, poll.after);
    if let Some(head) = unchanged(&store, &id, poll.wait()?, |cursor| cursor <= after).await? {
        return Ok(Json(EventList {
            events: Vec::new(),
            cursor: after,
            done: head.finished && head.last_seq == after,
        }));
    }
    let run = visible_run(&store, &id).await?;
    let events = run.events_after(after).iter().take(MAX_EVENTS);
    let events = Vec::from_iter(events.take_while(fits()).cloned());
    let cursor = after + events.len() as u64;
    Ok(Json(EventList {
        events: if poll.join { joined(events) } else { events },
        cursor,
        done: run.is_finished() && cursor == run.cursor(),
    }))
}

/// Makes one event of each run of text, and of each run of one call's progress. It has the last one's `seq`.
fn joined(events: Vec<Arc<NumberedEvent>>) -> Vec<Arc<NumberedEvent>> {
    let mut joined: Vec<NumberedEvent> = Vec::new();
    for mut next in events.into_iter().map(Arc::unwrap_or_clone) {
        let is_replaced = match (
            joined.last_mut().map(|last| &mut last.event),
            &mut next.event,
        ) {
            (
                Some(Event::Text { message_id, delta }),
                Event::Text {
                    message_id: id,
                    delta: more,
                },
            ) if message_id == id => {
                *more = std::mem::take(delta) + more;
                true
            }
            (
                Some(Event::ToolProgress { call_id, .. }),
                Event::ToolProgress { call_id: id, .. },
            ) => call_id == id,
            _ => false,
        };
        joined.pop_if(|_| is_replaced);
        joined.push(next);
    }
    joined.into_iter().map(Arc::new).collect()
}

/// The log's head if the caller still knows it after `wait`, or `None` as soon as there is news.
async fn unchanged(
    store: &Store,
    id: &RunId,
    wait: Duration,
    is_known: impl Fn(u64) -> bool,
) -> Result<Option<Head>, ApiError> {
    let (end, mut pause) = (Instant::now() + wait, FIRST_PAUSE);
    loop {
        let head = store
            .head(id)
            .await?
            .ok_or_else(|| ApiError::not_found("run"))?;
        if !is_known(head.last_seq) {
            return Ok(None);
        }
        if head.finished {
            ensure_not_deleted(store, id).await?;
        }
        if head.finished || Instant::now() >= end {
            return Ok(Some(head));
        }
        sleep_until(end.min(Instant::now() + pause)).await;
        pause = MAX_PAUSE.min(pause * 3 / 2);
    }
}
