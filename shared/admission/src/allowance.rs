//! The operator's limits for each run and each owner.

use std::time::Duration;

use moratus_core::ids::Owner;
use moratus_core::limits::Limits;
use moratus_core::problem::Code;
use moratus_http::ApiError;
use moratus_store::{DAY, MINUTE};
use moratus_store::{Settings, clock};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Admission;

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Allowance {
    #[serde(flatten)]
    pub run: Limits,
    pub max_active_runs: u64,
    pub max_writes_per_minute: u64,
    pub max_tokens_per_day: u64,
    pub max_active_batches: u64,
    pub max_batch_concurrency: u64,
    pub max_batch_tokens: u64,
}

impl Allowance {
    pub fn from_settings(settings: &Settings) -> anyhow::Result<Allowance> {
        let limit =
            |name: &str, default: u64| settings.number(name, default, 1..=1_000_000_000_000);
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
            max_tokens_per_day: limit("MORATUS_MAX_TOKENS_PER_DAY", 1_000_000_000)?,
            max_active_batches: limit("MORATUS_MAX_ACTIVE_BATCHES", 20)?,
            max_batch_concurrency: settings.number("MORATUS_MAX_BATCH_CONCURRENCY", 10, 1..=200)?,
            max_batch_tokens: limit("MORATUS_MAX_BATCH_TOKENS", 500_000_000)?,
        })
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

    pub async fn ensure_tokens_left(&self, owner: &Owner) -> Result<(), ApiError> {
        let (now, most) = (clock::now(), self.allowance.max_tokens_per_day);
        if self.services.store.usage_on(owner, now).await?.total() < most {
            return Ok(());
        }
        let message =
            format!("Today's {most} tokens are spent. The budget renews at midnight UTC.");
        Err(ApiError::new(Code::QuotaExceeded, message).retry_after(now.until_next(DAY)))
    }
}
