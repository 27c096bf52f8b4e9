//! The operator's limits for each run and each owner.

use std::time::Duration;

use moratus_core::ids::Owner;
use moratus_core::limits::Limits;
use moratus_core::problem::Code;
use moratus_http::ApiError;
use moratus_store::{MINUTE, Settings, clock};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Admission;

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Allowance {
    #[serde(flatten)]
    pub run: Limits,
    pub max_active_runs: u64,
    pub max_writes_per_minute: u64,
    pub max_active_batches: u64,
    pub max_batch_concurrency: u64,
    pub max_batch_tokens: u64,
    pub max_upload_bytes: u64,
    #[serde(skip)]
    user_max_upload_bytes: u64,
    #[serde(skip)]
    user_max_active_runs: u64,
}

impl Allowance {
    pub fn from_settings(settings: &Settings) -> anyhow::Result<Allowance> {
        let limit = |name: &str, default: u64| settings.limit(name, default);
        let default = Limits::default();
        Ok(Allowance {
            run: Limits {
                max_steps: limit("MORATUS_MAX_STEPS", default.max_steps)?,
                max_tool_calls: limit("MORATUS_MAX_TOOL_CALLS", default.max_tool_calls)?,
                max_tokens: limit("MORATUS_MAX_TOKENS", default.max_tokens)?,
                max_seconds: limit("MORATUS_MAX_SECONDS", default.max_seconds)?,
            },
            max_active_runs: limit("MORATUS_MAX_ACTIVE_RUNS", 1000)?,
            max_writes_per_minute: limit("MORATUS_MAX_WRITES_PER_MINUTE", 6000)?,
            user_max_active_runs: limit("MORATUS_USER_MAX_ACTIVE_RUNS", 10)?,
            max_active_batches: limit("MORATUS_MAX_ACTIVE_BATCHES", 20)?,
            max_batch_concurrency: settings.number("MORATUS_MAX_BATCH_CONCURRENCY", 10, 1..=200)?,
            max_upload_bytes: limit("MORATUS_MAX_UPLOAD_MB", 10_240)? << 20,
            user_max_upload_bytes: limit("MORATUS_USER_MAX_UPLOAD_MB", 500)? << 20,
            max_batch_tokens: limit("MORATUS_MAX_BATCH_TOKENS", 500_000_000)?,
        })
    }

    pub fn of(mut self, owner: &Owner) -> Allowance {
        if owner.is_user() {
            self.max_active_runs = self.max_active_runs.min(self.user_max_active_runs);
            self.max_upload_bytes = self.max_upload_bytes.min(self.user_max_upload_bytes);
        }
        self
    }

    pub fn too_many_writes(&self) -> ApiError {
        let message = format!(
            "At most {} writes a minute are allowed.",
            self.max_writes_per_minute
        );
        ApiError::new(Code::RateLimited, message).retry_after(clock::now().until_next(MINUTE))
    }

    pub fn too_many_active(&self) -> ApiError {
        let message = format!(
            "At most {} runs may be active at once.",
            self.max_active_runs
        );
        ApiError::new(Code::RateLimited, message).retry_after(Duration::from_secs(5))
    }
}

impl Admission {
    pub async fn admit_write(&self, owner: &Owner) -> Result<(), ApiError> {
        let most = self.allowance.max_writes_per_minute;
        let admitted = self
            .services
            .store
            .admit_write(owner, most, clock::now())
            .await?;
        admitted
            .then_some(())
            .ok_or_else(|| self.allowance.too_many_writes())
    }

    pub async fn ensure_quota_left(&self, owner: &Owner) -> Result<(), ApiError> {
        let quota = self.services.quota(owner).await?;
        match quota.refusal() {
            None => Ok(()),
            Some(problem) => {
                Err(ApiError::from(problem).retry_after(quota.renews_at.since(clock::now())))
            }
        }
    }
}
