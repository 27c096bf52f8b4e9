//! `GET /v1/runs/{id}/stream`: the run's log, followed as server-sent events.

mod follower;
mod slots;

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Extension, FromRef, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use futures::{StreamExt, stream};
use lambda_http::Context;
use moratus_core::problem::Code;
use moratus_core::time::Time;
use moratus_http::{
    ApiError, Caller, Credentials, Origins, Path, Query, bearer, run_id, visible_run,
    with_json_errors,
};
use moratus_store::{Services, Settings, Store, clock, news};
use serde::Deserialize;

use follower::Follower;
use slots::Slot;

const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(10);
/// Kept back from Lambda's deadline, so that the stream ends between events.
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Streams {
    store: Store,
    credentials: Credentials,
    /// Lambda is not told when a client leaves, so every stream must end by itself.
    lifetime: Duration,
    max_of_owner: u64,
    max_of_user: u64,
    /// Whether this process makes every append.
    is_local: bool,
}

impl FromRef<Streams> for Credentials {
    fn from_ref(streams: &Streams) -> Credentials {
        streams.credentials.clone()
    }
}

pub fn router(services: Services, settings: &Settings) -> anyhow::Result<Router> {
    let lifetime = Duration::from_secs(settings.number("MORATUS_STREAM_SECONDS", 300, 1..=880)?);
    let max_of_owner = settings.number("MORATUS_MAX_STREAMS", 100, 1..=10_000)?;
    let max_of_user = settings.number("MORATUS_USER_MAX_STREAMS", 20, 1..=10_000)?;
    let routes = Router::new().route("/v1/runs/{id}/stream", routing::get(open));
    let routes = routes.with_state(Streams {
        credentials: Credentials::new(&services, settings)?,
        is_local: services.stack.is_empty(),
        store: services.store,
        lifetime,
        max_of_owner,
        max_of_user: max_of_user.min(max_of_owner),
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
    let id = run_id(&owner, &id)?;
    let appended = news::follow(&id);
    let run = visible_run(&streams.store, &id).await?;
    if run.is_finished() && after >= run.cursor() {
        // Lambda is reported never to end a streamed reply that has no body. HTTP drops a 204's.
        let body = if context.is_some() { "\n" } else { "" };
        return Ok((StatusCode::NO_CONTENT, Body::from(body)).into_response());
    }
    let deadline = context.map_or(Time(u64::MAX), |context| Time(context.deadline));
    let now = clock::now();
    let closes_at = (now + streams.lifetime).min(deadline - TIME_TO_CLOSE);
    let most = match owner.is_user() {
        true => streams.max_of_user,
        false => streams.max_of_owner,
    };
    let slot = Slot::take(&streams.store.table, &owner, most, closes_at).await?;
    let follower = Follower {
        slot: slot.ok_or_else(|| too_many(most))?,
        secret: bearer(&headers).unwrap_or_default().to_owned(),
        streams,
        run,
        appended,
        after,
        opened_at: now,
        checked_at: now,
        closes_at,
    };
    // A first line at once makes every proxy on the way pass the headers on.
    let events = stream::iter([Ok(Event::default().comment("open"))])
        .chain(stream::unfold(follower, Follower::next));
    Ok(Sse::new(events)
        .keep_alive(KeepAlive::new().interval(KEEP_ALIVE_EVERY))
        .into_response())
}

fn too_many(most: u64) -> ApiError {
    let message = format!("At most {most} streams may be open at once. Close one, or poll.");
    ApiError::new(Code::RateLimited, message).retry_after(Duration::from_secs(5))
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<u64>, ApiError> {
    let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    let seq = id.to_str().ok().and_then(|id| id.parse().ok());
    seq.map(Some)
        .ok_or_else(|| ApiError::invalid("`Last-Event-ID` must be an event's `seq`."))
}
