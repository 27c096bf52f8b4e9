//! A worker's error.

use moratus_core::decide::Failure;
use moratus_core::problem::{Code, Problem};
use moratus_store::is_disk_full;

/// A failure that `?` can build: a `Problem` is final, and a service's error is retried.
#[derive(Debug)]
pub struct WorkError(pub Failure);

impl From<Failure> for WorkError {
    fn from(failure: Failure) -> WorkError {
        WorkError(failure)
    }
}

impl From<Problem> for WorkError {
    fn from(problem: Problem) -> WorkError {
        WorkError(Failure::Final(problem))
    }
}

impl From<anyhow::Error> for WorkError {
    fn from(error: anyhow::Error) -> WorkError {
        tracing::warn!(error = format!("{error:#}"), "an attempt failed");
        // Another attempt would be paid for, and lost in the same way.
        if is_disk_full(&error) {
            return Problem::new(
                Code::Internal,
                "The disk of the server's data folder is full.",
            )
            .into();
        }
        let problem = Problem::new(Code::Internal, "The server could not complete this.");
        WorkError(Failure::retryable(problem))
    }
}
