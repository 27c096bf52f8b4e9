//! Objects that may be large, or that others name: those of the inbox and the outbox.

use anyhow::{Context, Result, ensure};
use aws_sdk_s3::error::ProvideErrorMetadata;
use aws_sdk_s3::primitives::ByteStream;
use bytes::Bytes;

use crate::bucket::Bucket;
use crate::outage::send_until;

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
        ensure!(
            self.copy_if_there(from, to).await?,
            "the object to copy is missing"
        );
        Ok(())
    }

    pub(crate) async fn copy_if_there(&self, from: &str, to: &str) -> Result<bool> {
        let request = self.client.copy_object().bucket(&self.name).key(to);
        let request = request.copy_source(format!("{}/{from}", self.name));
        match request.send().await {
            // A role that may not list the bucket is not told that a key is missing.
            Err(error) if matches!(error.code(), Some("NoSuchKey" | "AccessDenied")) => Ok(false),
            copied => copied.map(|_| true).context("copying in the bucket"),
        }
    }
}
