//! `/v1/batches`.

use std::num::NonZeroU64;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_admission::{BatchRequest, BatchStart, MAX_LIST_BYTES, Source, idempotency};
use moratus_batches::{Batch, BatchView, ItemState, ItemView};
use moratus_core::ids::{BatchId, Owner};
use moratus_core::message::Outgoing;
use moratus_core::problem::Code;
use moratus_http::{ApiError, Caller, Path, Query, body, form, preferred_locale};
use moratus_store::clock;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use crate::Api;
use crate::paging::{List, Paging, fits, page};

/// How long a cancel waits to answer with the batch ended.
const CANCEL_WAIT: Duration = Duration::from_secs(15);
const CANCEL_POLL: Duration = Duration::from_millis(200);

impl Api {
    pub(crate) async fn batch(&self, owner: &Owner, id: &str) -> Result<Batch, ApiError> {
        let missing = || ApiError::not_found("batch");
        let id = BatchId::parse(owner, id).ok_or_else(missing)?;
        self.batches.get(&id).await?.ok_or_else(missing)
    }

    async fn begin(&self, owner: &Owner, request: BatchRequest) -> Result<Response, ApiError> {
        let locale = body::named_locale(&request.json);
        let admit = self.admission.admit_write(owner);
        let begun = self.admission.begin_batch(owner, request, admit).await;
        Ok(match begun.map_err(|refusal| refusal.in_locale(locale))? {
            BatchStart::Batch(batch) => (StatusCode::ACCEPTED, Json(batch.view())).into_response(),
            BatchStart::DryRun(preview) => Json(preview).into_response(),
        })
    }

    async fn list_file(&self, owner: &Owner, id: &str) -> Result<(String, Bytes), ApiError> {
        let (file, stored) = self.services.store.file(owner, id).await??;
        if file.size > MAX_LIST_BYTES {
            let message = format!("A list may be at most {} MB.", MAX_LIST_BYTES >> 20);
            return Err(ApiError::new(Code::TooLarge, message));
        }
        Ok((file.name, self.services.bucket.get(&stored.key).await?))
    }

    pub async fn delete_batch(&self, id: &BatchId) -> anyhow::Result<()> {
        self.batches.delete(id, clock::now()).await?;
        self.services
            .queues
            .send_one(Outgoing::whole_batch(id))
            .await
    }
}

pub async fn start(
    State(api): State<Api>,
    Caller(owner): Caller,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let (json, source) = match form::boundary(&headers) {
        Some(boundary) => {
            let form = form::read(boundary, body).await?;
            let (options, name, bytes) = (form.options()?, form.name, form.bytes);
            (options.unwrap_or_default(), Source::File { name, bytes })
        }
        None => (body::read_object(body).await?, Source::Listed),
    };
    let (key, locale) = (idempotency::key(&headers)?, preferred_locale(&headers));
    api.begin(
        &owner,
        BatchRequest {
            json,
            source,
            key,
            locale,
        },
    )
    .await
}

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<List<BatchView>>, ApiError> {
    let after = paging.after_time(|id| BatchId::parse(&owner, id))?;
    let batches = api.batches.list(&owner, after, paging.limit() + 1).await?;
    Ok(paging.page_by_time(&batches, Batch::view, |batch| (batch.created_at, &batch.id)))
}

pub async fn read(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<BatchView>, ApiError> {
    Ok(Json(api.batch(&owner, &id).await?.view()))
}

pub async fn items(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<ItemView>>, ApiError> {
    let batch = api.batch(&owner, &id).await?;
    let total = batch.counts.total as usize;
    let start = paging
        .after(|cursor| cursor.parse().ok().filter(|start| *start <= total))?
        .unwrap_or(0);
    let plan = api.batches.plan(&batch).await?;
    let item_states = api
        .batches
        .item_states(&batch, &plan, start, paging.limit());
    let item_states = item_states.await?;
    let items = Vec::from_iter(item_states.iter().map(ItemState::view).take_while(fits()));
    let end = start + items.len();
    Ok(page(items, (end < total).then(|| end.to_string())))
}

/// Not counted as a write: stopping must work when an owner is over every limit.
pub async fn cancel(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<Json<BatchView>, ApiError> {
    let (batches, mut batch) = (&api.batches, api.batch(&owner, &id).await?);
    if let Some(mut held) = batches
        .hold(&batch.id)
        .await?
        .filter(|_| batch.finished_at.is_none())
    {
        batches.change(&mut held, Batch::cancel).await?;
        api.services
            .queues
            .send_one(Outgoing::whole_batch(&batch.id))
            .await?;
    }
    let end = Instant::now() + CANCEL_WAIT;
    while batch.finished_at.is_none() && Instant::now() < end {
        sleep(CANCEL_POLL).await;
        batch = api.batch(&owner, &id).await?;
    }
    Ok(Json(batch.view()))
}

pub async fn retry(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let batch = api.batch(&owner, &id).await?;
    let request = api
        .admission
        .retry_request(&batch, idempotency::key(&headers)?)
        .await?;
    api.begin(&owner, request).await
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RerunRequest {
    /// An upload, which is read as the first file was, in place of the list.
    file_id: Option<String>,
    /// In place of the batch's own.
    limit: Option<NonZeroU64>,
    /// With `false` it starts a new chain, as for the whole list after a trial.
    compare: Option<bool>,
}

pub async fn rerun(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let (batch, bytes) = (
        api.batch(&owner, &id).await?,
        body::read_bytes(body, 0).await?,
    );
    let asked: RerunRequest = match bytes.is_empty() {
        true => RerunRequest::default(),
        false => body::read(bytes.into()).await?,
    };
    let file = match &asked.file_id {
        Some(id) => Some(api.list_file(&owner, id).await?),
        None => None,
    };
    let mut request = api
        .admission
        .rerun_request(&batch, file, idempotency::key(&headers)?)
        .await?;
    if let Source::Rerun(_, list, _) = &mut request.source
        && asked.compare == Some(false)
    {
        list.lineage = Default::default();
    }
    request
        .json
        .extend(asked.limit.map(|it| ("limit".to_owned(), it.get().into())));
    api.begin(&owner, request).await
}

pub async fn delete(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    let batch = api.batch(&owner, &id).await?;
    api.admission.admit_write(&owner).await?;
    api.delete_batch(&batch.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
