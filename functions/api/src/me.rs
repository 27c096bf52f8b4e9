//! `/v1/me`: the owner's usage, and erasing all that they have.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use futures::future::{join_all, try_join_all};
use moratus_admission::Allowance;
use moratus_core::ids::Owner;
use moratus_core::json::digest;
use moratus_core::problem::Code;
use moratus_http::{ApiError, Caller};
use moratus_store::clock;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use crate::Api;

const CHATS_AT_ONCE: usize = 50;
/// API Gateway ends a request at 29 seconds.
const ERASING_TIME: Duration = Duration::from_secs(20);

#[derive(Serialize, JsonSchema)]
pub struct Me {
    /// The same for every credential of this owner, so an app can keep what it stores apart.
    id: String,
    /// Of a key's owner. Someone who signs in has theirs in their token.
    name: Option<String>,
    usage: Today,
    limits: OwnerLimits,
    /// What verifies this owner's webhooks.
    webhook_secret: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Today {
    #[schemars(extend("format" = "date"))]
    date: String,
    input_tokens: u64,
    output_tokens: u64,
    /// Of tools.
    calls: u64,
    active_runs: u64,
    /// Of all the uploads that are kept, whichever day they came.
    upload_bytes: u64,
    /// Media jobs started, by tool. Only the engines on offer are listed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    jobs: BTreeMap<&'static str, u64>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct OwnerLimits {
    #[serde(flatten)]
    allowance: Allowance,
    max_tokens_per_day: u64,
    max_calls_per_day: u64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    max_jobs_per_day: BTreeMap<&'static str, u64>,
}

pub async fn read(State(api): State<Api>, Caller(owner): Caller) -> Result<Json<Me>, ApiError> {
    let (store, now) = (&api.services.store, clock::now());
    let (usage, active_runs, upload_bytes) = tokio::try_join!(
        store.spent_on(&owner, now),
        store.active_runs(&owner),
        store.upload_bytes(&owner)
    )?;
    let caps = api.services.daily_caps.of(&owner);
    let engines = api.admission.offer.jobs_per_day.iter();
    let max_jobs_per_day = BTreeMap::from_iter(engines.map(|(tool, it)| (*tool, it.of(&owner))));
    let mut jobs = BTreeMap::new();
    for &tool in max_jobs_per_day.keys() {
        jobs.insert(tool, store.jobs_on(&owner, tool, now).await?);
    }
    Ok(Json(Me {
        id: digest(&owner.to_string().into()),
        name: owner.key_name().map(str::to_owned),
        usage: Today {
            date: now.date(),
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            calls: usage.calls,
            active_runs,
            upload_bytes,
            jobs,
        },
        limits: OwnerLimits {
            allowance: api.admission.allowance.of(&owner),
            max_tokens_per_day: caps.tokens,
            max_calls_per_day: caps.calls,
            max_jobs_per_day,
        },
        webhook_secret: api.webhook_keys.secret_of(&owner),
    }))
}

/// Marks the reply, for a host that keeps files of its own.
#[derive(Clone)]
pub struct Erased(pub Owner);

/// Today's counts stay, or erasing would renew a spent budget.
pub async fn erase(
    State(api): State<Api>,
    Caller(owner): Caller,
) -> Result<(StatusCode, Extension<Erased>), ApiError> {
    api.admission.admit_write(&owner).await?;
    api.admission.apps.remove_all(&owner).await?;
    let end = Instant::now() + ERASING_TIME;
    // Always from the top, since a run that ends meanwhile moves its chat there.
    while Instant::now() < end {
        let store = &api.services.store;
        let chats = store.chats(&owner, None, CHATS_AT_ONCE).await?;
        let batches = api.batches.list(&owner, None, CHATS_AT_ONCE).await?;
        let uploads = store.uploads(&owner, CHATS_AT_ONCE).await?;
        if chats.is_empty() && batches.is_empty() && uploads.is_empty() {
            let purging = api.services.bucket.purge_boxes(&owner);
            let Ok(purged) = timeout_at(end, purging).await else {
                break;
            };
            purged?;
            return Ok((StatusCode::NO_CONTENT, Extension(Erased(owner))));
        }
        try_join_all(batches.iter().map(|batch| api.delete_batch(&batch.id))).await?;
        let deleted = join_all(chats.iter().map(|chat| api.delete_chat(&chat.id))).await;
        deleted.into_iter().collect::<anyhow::Result<()>>()?;
        try_join_all(uploads.iter().map(|id| store.delete_upload(id))).await?;
    }
    let message = "Not everything is deleted yet. Repeat the request.";
    Err(ApiError::new(Code::Unavailable, message).retry_after(Duration::from_secs(1)))
}
