//! `POST /v1/runs`.

pub mod idempotency;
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
use moratus_core::ids::Owner;
use moratus_core::options::Options;
use moratus_core::problem::Code;
use moratus_core::run::Run;
use moratus_core::text::one_line;
use moratus_http::{ApiError, Caller, preferred_locale, visible_run};
use moratus_store::{NewRun, Started, random};
use serde_json::{Map, Value};

use crate::run_view::run_view;
use crate::{Api, body, poll};
use idempotency::Idempotency;
use request::RunRequest;

const TITLE_CHARS: usize = 100;

pub async fn start(
    State(api): State<Api>,
    Caller(owner): Caller,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let json = body::read_object(body).await;
    let idempotency = Idempotency::of(&headers, json.as_ref().ok())?;
    let started = async {
        let json = json?;
        let locale = body::named_locale(&json);
        let started = api.start(&owner, json, &headers, idempotency.as_ref());
        started.await.map_err(|refusal| refusal.in_locale(locale))
    };
    // Whatever refused this request, a first one with its key outranks it, even one that raced it.
    let run = match (started.await, &idempotency) {
        (Err(refusal), Some(key)) => key
            .first_run(&api.services.store, &owner)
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
        owner: &Owner,
        mut json: Map<String, Value>,
        headers: &HeaderMap,
        idempotency: Option<&Idempotency>,
    ) -> Result<Arc<Run>, ApiError> {
        let request = RunRequest::take_from(&mut json)?;
        let context = RequestContext {
            called: request.tool_call.as_ref().map(|call| call.name.as_str()),
            locale: preferred_locale(headers),
            problems: Vec::from_iter(request.problem()),
        };
        let admitted = self.admission.options(owner, json, context).await?;
        self.admission.ensure_quota_left(owner).await?;
        let parent = match &request.conversation_id {
            Some(chat) => Some(self.latest_run(owner, chat).await?),
            None => None,
        };
        let attachments = self
            .admission
            .files(
                owner,
                "/attachments",
                request.attachments.unwrap_or_default(),
            )
            .await?;
        let (id, services) = match &parent {
            Some(parent) => (
                parent.id.chat.run(parent.id.number + 1),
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
        if let Some(parent) = &parent {
            options = self.going_on_from(parent, options).await?;
        }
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
                self.chat(owner, &request.conversation_id.unwrap_or_default())
                    .await?;
                Err(busy())
            }
        }
    }

    async fn latest_run(&self, owner: &Owner, chat: &str) -> Result<Arc<Run>, ApiError> {
        let chat = self.chat(owner, chat).await?;
        let latest = visible_run(&self.services.store, &chat.latest()).await?;
        latest.is_finished().then_some(latest).ok_or_else(busy)
    }

    /// Leaves what the new run's steps will read in place of the parent's log.
    async fn going_on_from(&self, parent: &Run, options: Options) -> anyhow::Result<Options> {
        let store = &self.services.store;
        let (source_index, ()) =
            tokio::try_join!(store.source_index_after(parent), store.write_digest(parent))?;
        Ok(Options {
            parent: Some(parent.id.number),
            earlier_sources: parent.source_count(),
            source_index,
            ..options
        })
    }
}

fn busy() -> ApiError {
    let message = "This conversation has an active run. Wait for it, or cancel it.";
    ApiError::new(Code::ConversationBusy, message)
}
