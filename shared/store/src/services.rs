//! One function's connection to the table, the bucket and the queues.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use futures::future::try_join_all;
use moratus_core::decide::Command;
use moratus_core::ids::{ChatId, RunId};
use moratus_core::next::{Trigger, next_messages};
use moratus_core::run::Run;
use moratus_core::time::Time;

use crate::bucket::Bucket;
use crate::clock;
use crate::queues::Queues;
use crate::quota::DailyCaps;
use crate::settings::Settings;
use crate::store::Store;

#[derive(Clone)]
pub struct Services {
    pub store: Store,
    pub bucket: Bucket,
    pub queues: Queues,
    /// How long a claim lasts without a heartbeat.
    pub lease: Duration,
    pub daily_caps: DailyCaps,
    /// For a client of a service that only one function uses.
    pub aws: SdkConfig,
    /// Empty on one machine.
    pub stack: String,
}

impl Services {
    pub fn new(aws: &SdkConfig, settings: &Settings) -> Result<Services> {
        let for_transfers = with_attempt_timeout(aws, Duration::from_secs(25));
        let bucket = Bucket::new(&for_transfers, settings.required("MORATUS_BUCKET")?);
        let lease = settings.number("MORATUS_LEASE_SECONDS", 30, 2..=900)?;
        Ok(Services {
            store: Store::new(aws, settings.required("MORATUS_TABLE")?, bucket.clone()),
            bucket,
            queues: Queues::new(aws, settings),
            lease: Duration::from_secs(lease),
            daily_caps: DailyCaps::from_settings(settings)?,
            aws: aws.clone(),
            stack: settings
                .text("MORATUS_STACK")
                .unwrap_or_default()
                .to_owned(),
        })
    }

    /// The same, but a request to the table or the bucket waits out an outage until `deadline`.
    pub fn retrying_until(&self, deadline: Time) -> Services {
        let mut services = self.clone();
        services.store.table.retries_until = deadline;
        services.store.bucket.retries_until = deadline;
        services.bucket.retries_until = deadline;
        services
    }

    pub async fn send_next(&self, run: &Run, trigger: Trigger<'_>) -> Result<()> {
        let messages = next_messages(run, trigger, clock::now());
        self.queues.send(messages).await
    }

    /// After a change from outside the workers. It is safe in the log, and `sweep` makes up for a
    /// message that cannot be sent.
    pub async fn announce_change(&self, run: &Run) {
        if let Err(error) = self.send_next(run, Trigger::Changed).await {
            tracing::warn!(run = %run.id, error = format!("{error:#}"), "a message is left to sweep");
        }
    }

    /// Its children are stopped first, so that its usage is whole, and again after, if one has just started.
    pub async fn cancel(&self, run: Arc<Run>) -> Result<Arc<Run>> {
        let children = self.stop_children(run.open_children().collect()).await?;
        let run = self
            .store
            .update(run, &Command::Cancel { children })
            .await?;
        let cut_off = run.cancelled_jobs().filter(|call| call.has_child());
        self.stop_children(cut_off.map(|call| run.id.child_of(&call.id)).collect())
            .await?;
        self.announce_change(&run).await;
        Ok(run)
    }

    async fn stop_children(&self, ids: Vec<RunId>) -> Result<Vec<Arc<Run>>> {
        let (children, cancel) = (self.store.children(ids).await?, Command::CANCEL);
        try_join_all(
            children
                .into_iter()
                .map(|it| self.store.update(it, &cancel)),
        )
        .await
    }

    pub async fn delete_chat(&self, id: &ChatId) -> Result<()> {
        // Goes round again if a new run starts between the cancel and the tombstone.
        while let Some(chat) = self.store.chat(id).await? {
            let run = self.store.load(&chat.latest()).await?;
            let run = self
                .cancel(run.context("a chat's latest run is missing")?)
                .await?;
            self.store.tombstone(&run.id, run.updated_at).await?;
        }
        Ok(())
    }
}

/// The SDK's defaults wait a second before a retry and for ever on a silent connection. Either
/// would use up a lease or a request's time.
pub fn with_short_timeouts(aws: &SdkConfig) -> SdkConfig {
    let retries = RetryConfig::standard()
        .with_max_attempts(5)
        .with_initial_backoff(Duration::from_millis(50));
    let aws = aws.to_builder().retry_config(retries).build();
    with_attempt_timeout(&aws, Duration::from_secs(8))
}

/// For clients whose calls are slow by nature: transfers and long polls.
pub fn with_attempt_timeout(aws: &SdkConfig, timeout: Duration) -> SdkConfig {
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(3))
        .operation_attempt_timeout(timeout);
    aws.to_builder().timeout_config(timeouts.build()).build()
}
