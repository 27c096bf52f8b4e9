//! `GET /v1/runs/{id}/stream`: the run's log, followed as server-sent events.

mod events;

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Extension, FromRef, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use futures::{StreamExt, stream};
use lambda_http::Context;
use moratus_follow::{Followers, KEEP_ALIVE_EVERY};
use moratus_http::{
    ApiError, Caller, Credentials, Origins, Path, Query, run_id, visible_run, with_json_errors,
};
use moratus_store::{Services, Settings, Store, clock};
use serde::Deserialize;

use events::Events;

#[derive(Clone)]
struct Streams {
    store: Store,
    credentials: Credentials,
    followers: Followers,
    lifetime: Duration,
}

impl FromRef<Streams> for Credentials {
    fn from_ref(streams: &Streams) -> Credentials {
        streams.credentials.clone()
    }
}

pub fn router(services: Services, settings: &Settings) -> anyhow::Result<Router> {
    let lifetime = Duration::from_secs(settings.number("MORATUS_STREAM_SECONDS", 300, 1..=880)?);
    let credentials = Credentials::new(&services, settings)?;
    let routes = Router::new().route("/v1/runs/{id}/stream", routing::get(open));
    let routes = routes.with_state(Streams {
        followers: Followers::new(&services, &credentials, settings)?,
        credentials,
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
    let id = run_id(&owner, &id)?;

    let run = visible_run(&streams.store, &id).await?;
    if run.is_finished() && after >= run.cursor() {
        // Lambda is reported never to end a streamed reply that has no body. HTTP drops a 204's.
        let body = if context.is_some() { "\n" } else { "" };
        return Ok((StatusCode::NO_CONTENT, Body::from(body)).into_response());
    }
    let follower = streams
        .followers
        .open(&owner, &headers, context.as_deref(), streams.lifetime);
    let events = Events {
        follower: follower.await?,
        run,
        after,
        opened_at: clock::now(),
    };
    // A first line at once makes every proxy on the way pass the headers on.
    let events = stream::iter([Ok(Event::default().comment("open"))])
        .chain(stream::unfold(events, Events::next));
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
