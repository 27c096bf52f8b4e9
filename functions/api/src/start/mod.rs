//! `POST /v1/runs`.

pub mod idempotency;
mod request;

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ETAG, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_admission::{Setting, key_conflict};
use moratus_core::decide::{self, Prompt};
use moratus_core::fact::{Options, Request};
use moratus_core::ids::{Owner, RunId};
use moratus_core::problem::Code;
use moratus_core::run::Run;
use moratus_core::text::one_line;
use moratus_http::{ApiError, Caller, visible_run};
use moratus_runtime::store::{NewRun, Started};
use moratus_runtime::{clock, random};
use serde_json::{Map, Value};

use crate::language::preferred_locale;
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
        api.start(&owner, json?, &headers, idempotency.as_ref())
            .await
    };
    // Whatever refused this request, a first one with its key outranks it, even one that raced it.
    let run = match (started.await, &idempotency) {
        (Err(refusal), Some(key)) => key
            .first_run(&api.services.store, &owner)
            .await?
            .ok_or(refusal)?,
        (started, _) => started?,
    };
    // The run is safe in the log, so if this nudge is lost `sweep` sends another.
    let unclaimed = run
        .pending()
        .into_iter()
        .filter(|work| run.attempts(work).claims == 0);
    let nudges = unclaimed.map(|work| run.reminder(work)).collect();
    if let Err(error) = api.services.queues.send(nudges).await {
        tracing::warn!(run = %run.id, error = format!("{error:#}"), "a first nudge was not sent");
    }
    let headers = [
        (LOCATION, format!("runs/{}", run.id)),
        (ETAG, poll::etag(run.cursor())),
    ];
    Ok((StatusCode::ACCEPTED, headers, Json(run.view())).into_response())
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
        let setting = Setting {
            called: request.tool_call.as_ref().map(|call| call.name.as_str()),
            locale: preferred_locale(headers),
            problems: Vec::from_iter(request.problem()),
        };
        let admitted = self.admission.options(owner, json, setting).await?;
        self.admission.ensure_tokens_left(owner).await?;
        let (id, earlier_sources) = match &request.conversation_id {
            Some(chat) => self.go_on(owner, chat).await?,
            None => (random::chat_id(owner).run(1), 0),
        };
        let (title, prompt) = match (request.tool_call, request.input.unwrap_or_default()) {
            (None, input) => (one_line(&input, TITLE_CHARS), Prompt::Input(input)),
            (Some(call), _) => {
                let (bucket, arguments) = (&self.services.bucket, call.arguments.into());
                let call = bucket
                    .new_call(&id.chat, &call.name, arguments, Request::default())
                    .await?;
                (
                    one_line(&call.name, TITLE_CHARS),
                    Prompt::Direct(call.into()),
                )
            }
        };
        let options = Options {
            earlier_sources,
            ..admitted.kept_in(&self.services.bucket, &id.chat).await?
        };
        let new = NewRun {
            receipt: idempotency.map(|key| key.receipt(&id)),
            opening: decide::open(id, options, &prompt, clock::now()),
            title,
            max_active_runs: self.admission.allowance.max_active_runs,
            max_writes_per_minute: self.admission.allowance.max_writes_per_minute,
        };
        match self.services.store.start(new).await? {
            Started::Yes(run) => Ok(run),
            Started::KeyTaken => Err(key_conflict()),
            Started::TooManyWrites => Err(self.admission.allowance.too_many_writes()),
            Started::TooManyActive => Err(self.admission.allowance.too_many_active()),
            Started::ChatChanged => {
                self.chat(owner, &request.conversation_id.unwrap_or_default())
                    .await?;
                Err(busy())
            }
        }
    }

    /// The id of the chat's next run, and how many sources come before it.
    async fn go_on(&self, owner: &Owner, chat: &str) -> Result<(RunId, u32), ApiError> {
        let store = &self.services.store;
        let chat = self.chat(owner, chat).await?;
        let previous = visible_run(store, &chat.latest()).await?;
        if !previous.is_finished() {
            return Err(busy());
        }
        store.index_sources(&previous).await?;
        Ok((chat.id.run(chat.latest_run + 1), previous.source_count()))
    }
}

fn busy() -> ApiError {
    let message = "This conversation has an active run. Wait for it, or cancel it.";
    ApiError::new(Code::ConversationBusy, message)
}
