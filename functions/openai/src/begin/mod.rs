//! From a request to the segment that answers it: an earlier try's, a waiting run's next, or a new run's.

mod admitting;
mod attachments;
mod continuing;
mod edits;
mod references;
mod starting;

use std::time::Duration;

use anyhow::Context;
use axum::http::HeaderMap;
use moratus_admission::idempotency::Idempotency;
use moratus_core::ids::Owner;
use moratus_core::json::digest;
use moratus_core::problem::Code;
use moratus_http::{ApiError, Identity};
use serde_json::{Map, Value, json};

use crate::request::{Request, Transcript};
use crate::segment::{Note, Segment};
use crate::{Openai, input_items};
use continuing::Next;

const JOINS_FOR: Duration = Duration::from_secs(10 * 60);

/// One request on its way in.
pub struct Beginning<'a> {
    pub api: &'a Openai,
    pub caller: &'a Identity,
    pub headers: &'a HeaderMap,
    pub request: Request,
    pub tries: Idempotency,
}

/// The SDKs send no `Idempotency-Key`, but count their retries.
pub fn tries(headers: &HeaderMap, body: &Map<String, Value>) -> Result<Idempotency, ApiError> {
    let is_first_try = headers
        .get("x-stainless-retry-count")
        .is_none_or(|count| count == "0");
    let keyed = Idempotency::of(headers, Some(body))?;
    Ok(keyed.unwrap_or_else(|| Idempotency::of_tries(&json!(body), is_first_try, JOINS_FOR)))
}

impl Beginning<'_> {
    pub async fn segment(mut self) -> Result<Segment, ApiError> {
        self.ensure_allowed()?;
        let caller = self.caller;
        let segment = match self.first_try().await? {
            Some(first) => first,
            None => {
                self.resolve_references().await?;
                match self.continue_or_start().await {
                    // Whatever refused this try, one that raced it outranks that.
                    Err(refusal) => self.first_try().await?.ok_or(refusal)?,
                    Ok(segment) => segment,
                }
            }
        };
        Ok(segment.shown_to(caller))
    }

    async fn continue_or_start(&self) -> Result<Segment, ApiError> {
        match self.continue_run().await? {
            Next::Continued(segment) => Ok(segment),
            Next::FollowUp(parent) => self.start(Some(&parent)).await,
            Next::NewChat { supersedes } => {
                let segment = self.start(None).await?;
                if let Some(waiting) = supersedes {
                    self.api.services.cancel(waiting).await?;
                }
                Ok(segment)
            }
        }
    }

    async fn first_try(&mut self) -> Result<Option<Segment>, ApiError> {
        if self.tries.is_first_try {
            return Ok(None);
        }
        let services = &self.api.services;
        let first = match self.tries.first_run(&services.store, self.owner()).await {
            Ok(Some(run)) if self.api.is_deleted(&run.id, 0).await? => {
                Err(ApiError::not_found("response"))
            }
            other => other,
        };
        match first {
            Ok(Some(run)) => {
                let segment = Segment::open(&services.bucket, run, 0).await?;
                Ok(Some(
                    segment.context("the first try was not a request to this API")?,
                ))
            }
            Err(error)
                if error.problem().code == Code::NotFound
                    && !self.headers.contains_key("idempotency-key") =>
            {
                self.tries.is_first_try = true;
                Ok(None)
            }
            other => other.map(|_| None),
        }
    }

    fn owner(&self) -> &Owner {
        &self.caller.owner
    }

    /// `previous` is that of the response which it goes on from.
    fn note(&self, previous: Option<&Note>) -> Note {
        let Request {
            settings,
            transcript,
            ..
        } = &self.request;
        let kept = previous.filter(|_| self.request.previous_response_id.is_some());
        // Many clients send the same system message with every turn.
        let sent = Vec::from_iter(transcript.system());
        let earlier = kept.into_iter().flat_map(|it| it.system.clone());
        let mut system = Vec::from_iter(earlier.filter(|it| !sent.contains(it)));
        system.extend(sent);
        let can_be_retrieved = self.request.origin.policy().is_listed || self.request.is_background;
        let exchanges = transcript.exchanges();
        Note {
            echo: self.request.echo.clone(),
            input: match can_be_retrieved {
                true => transcript.entries.iter().map(input_items::item).collect(),
                false => Vec::new(),
            },
            can_be_retrieved,
            settings: digest(&json!([settings, system])),
            system,
            rules: settings.rules.clone(),
            history: Transcript::digest(&exchanges),
            history_length: exchanges.len(),
            answers: String::new(),
        }
    }
}
