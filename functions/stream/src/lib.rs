//! `GET /v1/runs/{id}/stream`: the run's log, followed as server-sent events.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Extension, FromRef, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use futures::{StreamExt, stream};
use lambda_http::Context;
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_http::{
    ApiError, Caller, Credentials, Origins, Path, Query, run_id, visible_run, with_json_errors,
};
use moratus_store::Store;
use moratus_store::{Services, Settings, clock};
use serde::Deserialize;

const READ_EVERY: Duration = Duration::from_millis(100);
const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(10);
/// Kept back from Lambda's deadline, so that the stream ends between events.
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Streams {
    store: Store,
    credentials: Credentials,
    /// Lambda is not told when a client leaves, so every stream must end by itself.
    lifetime: Duration,
}

impl FromRef<Streams> for Credentials {
    fn from_ref(streams: &Streams) -> Credentials {
        streams.credentials.clone()
    }
}

pub fn router(services: Services, settings: &Settings) -> anyhow::Result<Router> {
    let lifetime = Duration::from_secs(settings.number("MORATUS_STREAM_SECONDS", 300, 1..=880)?);
    let routes = Router::new().route("/v1/runs/{id}/stream", routing::get(open));
    let routes = routes.with_state(Streams {
        credentials: Credentials::new(&services, settings)?,
        store: services.store,
        lifetime,
    });
    Ok(Origins::from_settings(settings)?.applied_to(with_json_errors(routes)))
}

#[derive(Deserialize)]
struct Resume {
    #[serde(default)]
    after: u64,
}

async fn open(
    State(streams): State<Streams>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(resume): Query<Resume>,
    context: Option<Extension<Context>>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let after = last_event_id(&headers)?.unwrap_or(resume.after);
    let store = streams.store;
    let run = visible_run(&store, &run_id(&owner, &id)?).await?;
    if run.is_finished() && after >= run.cursor() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let deadline = context.map_or(Time(u64::MAX), |context| Time(context.deadline));
    let follower = Follower {
        store,
        run,
        after,
        closes_at: (clock::now() + streams.lifetime).min(deadline - TIME_TO_CLOSE),
    };
    // A first line at once makes every proxy on the way pass the headers on.
    let events = stream::iter([Ok(Event::default().comment("open"))])
        .chain(stream::unfold(follower, Follower::next));
    Ok(Sse::new(events)
        .keep_alive(KeepAlive::new().interval(KEEP_ALIVE_EVERY))
        .into_response())
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<u64>, ApiError> {
    let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    let seq = id.to_str().ok().and_then(|id| id.parse().ok());
    seq.map(Some)
        .ok_or_else(|| ApiError::invalid("`Last-Event-ID` must be an event's `seq`."))
}

struct Follower {
    store: Store,
    run: Arc<Run>,
    after: u64,
    closes_at: Time,
}

impl Follower {
    /// Ending early loses nothing: the client reconnects from the last id that it got.
    async fn next(mut self) -> Option<(Result<Event, axum::Error>, Follower)> {
        loop {
            if let Some(event) = self.run.events_after(self.after).first() {
                self.after = event.seq;
                return Some((
                    Event::default().id(event.seq.to_string()).json_data(event),
                    self,
                ));
            }
            if self.run.is_finished() || clock::now() >= self.closes_at {
                return None;
            }
            tokio::time::sleep(READ_EVERY).await;
            let run = self.run.id.clone();
            let newer = self.store.catch_up(self.run).await;
            let log = |error: &anyhow::Error| tracing::warn!(%run, error = format!("{error:#}"), "a stream ended early");
            self.run = newer.inspect_err(log).ok()??;
        }
    }
}
