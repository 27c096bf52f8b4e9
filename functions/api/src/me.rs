//! `GET /v1/me`: who is calling, and their usage today.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use moratus_admission::Allowance;
use moratus_core::json::digest;
use moratus_http::{ApiError, Credential, Identity};
use moratus_store::clock;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Api;

#[derive(Serialize, JsonSchema)]
pub struct Me {
    /// The same for every credential of this owner, so an app can keep what it stores apart.
    id: String,
    /// Of a key's owner, or an end user's id. Someone who signs in has theirs in their token.
    name: Option<String>,
    #[schemars(extend("enum" = ["key", "oidc", "token"]))]
    credential: &'static str,
    /// The one that a token is bound to.
    assistant: Option<String>,
    usage: Today,
    limits: OwnerLimits,
    /// What verifies this owner's webhooks, and their end users'. An end user is not shown it.
    #[serde(skip_serializing_if = "Option::is_none")]
    webhook_secret: Option<String>,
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

pub async fn read(State(api): State<Api>, caller: Identity) -> Result<Json<Me>, ApiError> {
    let owner = &caller.owner;
    let (store, now) = (&api.services.store, clock::now());
    let (usage, active_runs, upload_bytes) = tokio::try_join!(
        store.spent_on(owner, now),
        store.active_runs(owner),
        store.upload_bytes(owner)
    )?;
    let caps = api.services.daily_caps.of(owner);
    let engines = api.admission.offer.jobs_per_day.iter();
    let max_jobs_per_day = BTreeMap::from_iter(engines.map(|(tool, it)| (*tool, it.of(owner))));
    let mut jobs = BTreeMap::new();
    for &tool in max_jobs_per_day.keys() {
        jobs.insert(tool, store.jobs_on(owner, tool, now).await?);
    }
    Ok(Json(Me {
        id: digest(&owner.to_string().into()),
        name: owner.key_name().or(owner.user_id()).map(str::to_owned),
        credential: match caller.credential {
            Credential::Key => "key",
            Credential::Oidc => "oidc",
            Credential::Token { .. } => "token",
        },
        assistant: caller.bound_assistant().map(str::to_owned),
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
            allowance: api.admission.allowance.of(owner),
            max_tokens_per_day: caps.tokens,
            max_calls_per_day: caps.calls,
            max_jobs_per_day,
        },
        webhook_secret: owner
            .user_id()
            .is_none()
            .then(|| api.webhook_keys.secret_of(owner)),
    }))
}
