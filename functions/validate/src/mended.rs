//! Stores a call's arguments where the gate has changed them.

use moratus_core::output::Body;
use moratus_worker::Attempt;
use serde_json::Value;

/// The arguments that will run, where they are not those that were sent.
pub async fn mended(
    attempt: &Attempt,
    sent: &Value,
    passed: &Value,
) -> anyhow::Result<Option<Body>> {
    if passed == sent {
        return Ok(None);
    }
    let (bucket, chat) = (&attempt.services.bucket, &attempt.run.id.chat);
    Ok(Some(bucket.keep(chat, passed.clone()).await?))
}
