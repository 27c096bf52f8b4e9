//! `POST /v1/runs`.

pub mod idempotency;
mod place;
pub mod request;

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ETAG, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::future::try_join_all;
use moratus_admission::{RequestContext, key_conflict};
use moratus_core::decide::Prompt;
use moratus_core::fact::CallDetails;

use moratus_core::run::Run;
use moratus_core::text::one_line;
use moratus_http::{ApiError, Identity, preferred_locale};
use moratus_store::{NewRun, Started, random};
use serde_json::{Map, Value, json};

use crate::run_view::run_view;
use crate::{Api, body, poll};
use idempotency::Idempotency;
use place::{Place, busy};
use request::{RunRequest, ensure_allowed};

const TITLE_CHARS: usize = 100;

pub async fn start(
    State(api): State<Api>,
    caller: Identity,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let json = body::read_object(body).await;
    let idempotency = Idempotency::of(&headers, json.as_ref().ok())?;
    let started = async {
        let json = json?;
        let locale = body::named_locale(&json);
        let started = api.start(&caller, json, &headers, idempotency.as_ref());
        started.await.map_err(|refusal| refusal.in_locale(locale))
    };
    // Whatever refused this request, a first one with its key outranks it, even one that raced it.
    let run = match (started.await, &idempotency) {
        (Err(refusal), Some(key)) => key
            .first_run(&api.services.store, &caller.owner)
            .await?
            .ok_or(refusal)?,
        (started, _) => started?,
    };
    api.services.announce_change(&run).await;
    let view = run_view(&run).shaped_by(&headers);
    let headers = [
        (LOCATION, format!("runs/{}", run.id)),
        (ETAG, poll::etag(run.cursor())),
    ];
    Ok((StatusCode::ACCEPTED, headers, Json(view)).into_response())
}

impl Api {
    async fn start(
        &self,
        caller: &Identity,
        mut json: Map<String, Value>,
        headers: &HeaderMap,
        idempotency: Option<&Idempotency>,
    ) -> Result<Arc<Run>, ApiError> {
        ensure_allowed(caller, &json)?;
        let (owner, mut request) = (&caller.owner, RunRequest::take_from(&mut json)?);
        let problem = request.problem();
        let place = match problem {
            None => self.place(owner, &request).await?,
            Some(_) => None,
        };
        if let Some(place) = &place {
            place.ask_again(&mut request)?;
        }
        let context = RequestContext {
            called: request.tool_call.as_ref().map(|call| call.name.as_str()),
            locale: preferred_locale(headers),
            problems: Vec::from_iter(problem),
            earlier: place.as_ref().and_then(Place::earlier_options),
            bound_assistant: caller.bound_assistant(),
            is_batch: false,
        };
        let admitted = self.admission.options(owner, json, context).await?;
        self.admission.ensure_quota_left(owner).await?;
        let attachments = self
            .admission
            .files(
                owner,
                "/attachments",
                request.attachments.unwrap_or_default(),
            )
            .await?;
        let (id, services) = match &place {
            Some(Place { latest, .. }) => (
                latest.id.chat.run(latest.id.number + 1),
                self.services.clone(),
            ),
            None => (random::chat_id(owner).run(1), self.services.for_start()),
        };
        let (title, prompt) = match (request.tool_call, request.input.unwrap_or_default()) {
            (None, input) if attachments.is_empty() => {
                (one_line(&input, TITLE_CHARS), Prompt::Input(input))
            }
            (None, input) => {
                let reads = attachments.iter().map(|file| {
                    services
                        .bucket
                        .call_about(&id.chat, &file.id, &file.name, None)
                });
                (
                    one_line(&input, TITLE_CHARS),
                    Prompt::WithFiles(input, try_join_all(reads).await?),
                )
            }
            (Some(call), _) => {
                let (bucket, arguments) = (&services.bucket, call.arguments.into());
                let call = bucket
                    .new_call(&id.chat, &call.name, arguments, CallDetails::default())
                    .await?;
                (
                    one_line(&call.name, TITLE_CHARS),
                    Prompt::Direct(call.into()),
                )
            }
        };
        let mut options = admitted.kept_in(&services.bucket, &id.chat).await?;
        options.attachments = attachments;
        if let Some(history) = request.history.filter(|it| !it.is_empty()) {
            options.history = Some(services.bucket.keep(&id.chat, json!(history)).await?);
        }
        if let Some(place) = &place {
            options = place.link(&services.store, options).await?;
        }
        let chat = id.chat.to_string();
        let allowance = self.admission.allowance.of(owner);
        let new = NewRun {
            receipt: idempotency.map(|key| key.receipt(&id)),
            id,
            options,
            prompt,
            title,
            max_active_runs: allowance.max_active_runs,
            max_writes_per_minute: allowance.max_writes_per_minute,
        };
        match services.store.start(new).await? {
            Started::Yes(run) => Ok(run),
            Started::KeyTaken => Err(key_conflict()),
            Started::TooManyWrites => Err(allowance.too_many_writes()),
            Started::TooManyActive => Err(allowance.too_many_active()),
            Started::ChatChanged => {
                self.chat(owner, &chat).await?;
                Err(busy())
            }
        }
    }
}
