//! Objects that may be large, or that others name: those of the inbox and the outbox.

use std::time::Duration;

use anyhow::{Context, Result};
use aws_sdk_s3::Config;
use aws_sdk_s3::config::timeout::TimeoutConfig;
use aws_sdk_s3::error::ProvideErrorMetadata;
use aws_sdk_s3::operation::copy_object::builders::CopyObjectFluentBuilder;
use aws_sdk_s3::primitives::ByteStream;
use bytes::Bytes;

use crate::bucket::Bucket;
use crate::outage::send_until;

/// S3 answers only once it has copied, and an archive may have gigabytes.
const COPY_TIME: Duration = Duration::from_secs(300);

impl Bucket {
    /// `None` if there is no such object.
    pub async fn size_of(&self, key: &str) -> Result<Option<u64>> {
        let list = self.client.list_objects_v2().bucket(&self.name).prefix(key);
        let listed = list
            .max_keys(1)
            .send()
            .await
            .context("listing the bucket")?;
        let found = listed
            .contents()
            .iter()
            .find(|object| object.key() == Some(key));
        Ok(found.map(|object| object.size().unwrap_or_default().unsigned_abs()))
    }

    /// Never from the cache, so the object may be one that changes.
    pub async fn stream(&self, key: &str) -> Result<ByteStream> {
        let request = self.client.get_object().bucket(&self.name).key(key);
        Ok(request
            .send()
            .await
            .context("reading from the bucket")?
            .body)
    }

    pub async fn put_at(&self, key: &str, bytes: Bytes) -> Result<()> {
        let request = || self.client.put_object().bucket(&self.name).key(key);
        let send = || request().body(bytes.clone().into()).send();
        send_until(self.retries_until, send)
            .await
            .context("writing to the bucket")?;
        Ok(())
    }

    /// `from` is a key of our own making, which needs no escaping.
    pub async fn copy(&self, from: &str, to: &str) -> Result<()> {
        let timeouts = TimeoutConfig::builder()
            .operation_attempt_timeout(COPY_TIME)
            .operation_timeout(COPY_TIME);
        let request = self.copy_request(from, to).customize();
        let request = request.config_override(Config::builder().timeout_config(timeouts.build()));
        request
            .send()
            .await
            .map(drop)
            .context("copying in the bucket")
    }

    fn copy_request(&self, from: &str, to: &str) -> CopyObjectFluentBuilder {
        let request = self.client.copy_object().bucket(&self.name).key(to);
        request.copy_source(format!("{}/{from}", self.name))
    }

    pub(crate) async fn copy_if_there(&self, from: &str, to: &str) -> Result<bool> {
        match self.copy_request(from, to).send().await {
            // A role that may not list the bucket is not told that a key is missing.
            Err(error) if matches!(error.code(), Some("NoSuchKey" | "AccessDenied")) => Ok(false),
            copied => copied.map(|_| true).context("copying in the bucket"),
        }
    }
}
