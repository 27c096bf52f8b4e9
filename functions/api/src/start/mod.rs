//! `POST /v1/runs`.

pub mod request;

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ETAG, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_admission::idempotency::Idempotency;
use moratus_admission::{Attachment, Place, Question, RequestContext, RunStart};
use moratus_core::run::Run;
use moratus_http::{ApiError, Identity, body, preferred_locale};
use serde_json::{Map, Value};

use crate::run_view::run_view;
use crate::{Api, poll};
use request::{RunRequest, ensure_allowed};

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
    // If an earlier or concurrent request with this key started a run, that run is the reply.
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
            None => self.admission.place(owner, request.placing()).await?,
            Some(_) => None,
        };
        if let Some(replaced) = place.as_ref().and_then(|it| it.replaced.as_ref()) {
            request.ask_again(replaced)?;
        }
        let context = RequestContext {
            called: request.tool_call.as_ref().map(|call| call.name.as_str()),
            locale: preferred_locale(headers),
            problems: Vec::from_iter(problem),
            earlier: place.as_ref().and_then(Place::earlier_options),
            bound_assistant: caller.bound_assistant(),
            ..RequestContext::default()
        };
        let admitted = self.admission.options(owner, json, context).await?;
        let (subject, question) = match (request.tool_call, request.input.unwrap_or_default()) {
            (None, input) => (input.clone(), Question::Input(input)),
            (Some(call), _) => {
                let (name, arguments) = (call.name, call.arguments.into());
                (name.clone(), Question::Call { name, arguments })
            }
        };
        let start = RunStart {
            owner,
            place,
            admitted,
            subject,
            question,
            attachments: request
                .attachments
                .into_iter()
                .flatten()
                .map(Attachment::Id)
                .collect(),
            history: request
                .history
                .into_iter()
                .flatten()
                .map(Into::into)
                .collect(),
            request: None,
            idempotency,
        };
        self.admission.start_run(start).await
    }
}
