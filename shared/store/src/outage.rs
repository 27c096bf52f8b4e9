//! Waits out an outage that outlasts the SDK's own few retries.

use std::time::Duration;

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use moratus_core::time::Time;

use crate::clock;

const THROTTLED: [&str; 3] = [
    "ThrottlingException",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
];

/// The code of the embedded services' error when the data folder's disk is full.
pub const DISK_FULL: &str = "DataFolderDiskFull";

pub fn is_disk_full(error: &anyhow::Error) -> bool {
    format!("{error:#}").contains(DISK_FULL)
}

/// Repeats a request until it is answered or `deadline` has passed. As with the SDK's retries, an
/// earlier try may have had its effect.
pub(crate) async fn send_until<T, E, F>(
    deadline: Time,
    send: impl Fn() -> F,
) -> Result<T, SdkError<E>>
where
    E: ProvideErrorMetadata,
    F: Future<Output = Result<T, SdkError<E>>>,
{
    loop {
        match send().await {
            Err(error) if is_outage(&error) && clock::now() < deadline => {}
            result => return result,
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(100..500))).await;
    }
}

fn is_outage(error: &SdkError<impl ProvideErrorMetadata>) -> bool {
    match error {
        SdkError::ServiceError(refusal) => {
            let code = refusal.err().code().unwrap_or_default();
            refusal.raw().status().is_server_error() || THROTTLED.contains(&code)
        }
        SdkError::ConstructionFailure(_) => false,
        _ => true,
    }
}
