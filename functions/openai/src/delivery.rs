//! Follows a segment to its end, and sends its view as a stream or as one reply.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use lambda_http::Context;
use moratus_core::problem::{Code, Problem};
use moratus_follow::{Follower, KEEP_ALIVE_EVERY};
use moratus_http::{ApiError, Identity};
use moratus_store::links::Links;
use moratus_store::{Services, clock};
use serde_json::Value;
use tokio::time::timeout;

use crate::begin::Beginning;
use crate::segment::Segment;
use crate::view::{Reader, View};
use crate::{Openai, error};

/// The SDKs do not reconnect, so this is nearly all that Lambda and the gateway allow.
const LIFETIME: Duration = Duration::from_secs(880);
/// Proxies commonly end a request that is silent for a minute.
const MAX_SILENCE: Duration = Duration::from_secs(45);

impl Openai {
    pub async fn follower(
        &self,
        caller: &Identity,
        headers: &HeaderMap,
        context: Option<&Context>,
    ) -> Result<Follower, ApiError> {
        self.followers
            .open(&caller.owner, headers, context, LIFETIME)
            .await
    }
}

impl Beginning<'_> {
    /// The stream is taken first, so that a refusal for want of one starts no run.
    pub async fn followed(
        self,
        context: Option<&Context>,
    ) -> Result<(Segment, Follower), ApiError> {
        let mut follower = self
            .api
            .follower(self.caller, self.headers, context)
            .await?;
        match self.segment().await {
            Ok(segment) => Ok((segment, follower)),
            Err(error) => {
                follower.close().await;
                Err(error)
            }
        }
    }
}

pub struct Delivery<V> {
    services: Services,
    follower: Follower,
    segment: Segment,
    reader: Reader,
    view: V,
}

impl<V: View> Delivery<V> {
    pub fn new(
        api: &Openai,
        follower: Follower,
        segment: Segment,
        view: V,
        links: Option<Links>,
    ) -> Self {
        let services = api.services.retrying_until(follower.closes_at);
        Delivery {
            reader: Reader::new(services.clone(), links),
            services,
            follower,
            segment,
            view,
        }
    }

    pub async fn reply(self, is_streamed: bool) -> Result<Response, ApiError> {
        match is_streamed {
            true => Ok(self.streamed()),
            false => self.whole().await,
        }
    }

    /// Waits until the view has changed.
    async fn advance(&mut self) -> Result<(), Problem> {
        loop {
            let changes = self.reader.read_on(&self.segment).await;
            let changes = changes.map_err(|error| ApiError::from(error).problem().clone())?;
            if !changes.is_empty() {
                let applied = changes.into_iter().try_for_each(|it| self.view.apply(it));
                if applied.is_err() {
                    // Nobody could get the rest of it.
                    self.services.cancel(self.segment.run.clone()).await.ok();
                }
                return applied;
            }
            if clock::now() >= self.follower.closes_at {
                let message = format!(
                    "A connection cannot stay open any longer. {} goes on: retrieve it, or resume its stream.",
                    self.segment.id()
                );
                return Err(Problem::new(Code::Timeout, message));
            }
            match self.follower.read_on(&self.segment.run).await {
                Ok(run) => self.segment.run = run,
                Err(error) if error.problem().code == Code::Unavailable => {}
                Err(error) => return Err(error.problem().clone()),
            }
        }
    }

    fn streamed(mut self) -> Response {
        // A first line at once makes every proxy on the way pass the headers on.
        let opening = [Event::default().comment("open")]
            .into_iter()
            .chain(self.view.take_events().into_iter().map(event));
        let batches = stream::unfold((self, false), |(mut delivery, is_over)| async move {
            if is_over {
                delivery.follower.close().await;
                return None;
            }
            let outcome = delivery.advance().await;
            let mut events = Vec::from_iter(delivery.view.take_events().into_iter().map(event));
            let is_over = outcome.is_err() || delivery.reader.is_done;
            match outcome {
                Err(problem) => events.push(event(delivery.view.error_event(&problem))),
                Ok(()) if is_over && V::SAYS_DONE => events.push(Event::default().data("[DONE]")),
                Ok(()) => {}
            }
            Some((stream::iter(events), (delivery, is_over)))
        });
        let events = stream::iter(opening)
            .chain(batches.flatten())
            .map(Ok::<_, Infallible>);
        Sse::new(events)
            .keep_alive(KeepAlive::new().interval(KEEP_ALIVE_EVERY))
            .into_response()
    }

    /// A slow reply starts with blank lines, which JSON allows. Its status is 200 from then on.
    async fn whole(mut self) -> Result<Response, ApiError> {
        let mut result = Box::pin(async move {
            let mut outcome = Ok(());
            while outcome.is_ok() && !self.reader.is_done {
                outcome = self.advance().await;
                self.view.take_events();
            }
            self.follower.close().await;
            outcome.and_then(|()| self.view.result())
        });
        if let Ok(result) = timeout(MAX_SILENCE, &mut result).await {
            return Ok(Json(result?).into_response());
        }
        let rest = stream::unfold(Some(result), |result| async move {
            let mut result = result?;
            Some(match timeout(KEEP_ALIVE_EVERY, &mut result).await {
                Ok(result) => (
                    result.unwrap_or_else(|it| error::body(&it)).to_string(),
                    None,
                ),
                Err(_) => ("\n".to_owned(), Some(result)),
            })
        });
        let pieces = stream::iter(["\n".to_owned()])
            .chain(rest.fuse())
            .map(Ok::<_, Infallible>);
        // A compressor on the way would hold the blank lines back.
        let headers = [
            (CONTENT_TYPE, "application/json"),
            (CONTENT_ENCODING, "identity"),
        ];
        Ok((headers, Body::from_stream(pieces)).into_response())
    }
}

/// With no `id`, since the Python SDK cannot read a comment after one.
fn event(json: Value) -> Event {
    let named = json["type"]
        .as_str()
        .map(|name| Event::default().event(name));
    named.unwrap_or_default().data(json.to_string())
}
