//! One function's connection to the table, the bucket and the queues.

use std::time::Duration;

use anyhow::Result;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;

use crate::Settings;
use crate::bucket::Bucket;
use crate::queues::Queues;
use crate::store::Store;

#[derive(Clone)]
pub struct Services {
    pub store: Store,
    pub bucket: Bucket,
    pub queues: Queues,
    /// How long a claim lasts without a heartbeat.
    pub lease: Duration,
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
            aws: aws.clone(),
            stack: settings
                .text("MORATUS_STACK")
                .unwrap_or_default()
                .to_owned(),
        })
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
