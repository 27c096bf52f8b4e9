//! When a step goes to another model.

use std::time::Duration;

use moratus_core::decide::Failure;
use moratus_core::problem::Code;
use moratus_core::run::{Attempts, Run};

/// A longer pause is not worth waiting out while another model stands by.
const MAX_PAUSE: Duration = Duration::from_secs(5);
const OVERDUE_AFTER: Duration = Duration::from_secs(60);

/// One failure may be a hiccup, so it takes a second, unless it is plain that this one will last.
pub fn is_due(failure: &Failure, earlier: &Attempts) -> bool {
    let has_failed_before = has_failed(earlier);
    match failure {
        Failure::Busy {
            retry_after,
            patience,
            ..
        } => has_failed_before || *retry_after > MAX_PAUSE.min(*patience) || patience.is_zero(),
        Failure::Retryable { problem, .. } => has_failed_before && problem.code != Code::Internal,
        Failure::Final(problem) => [
            Code::ModelBilling,
            Code::ModelUnauthorized,
            Code::ModelUnavailable,
        ]
        .contains(&problem.code),
        Failure::OverQuota { .. } => false,
    }
}

/// Whether the step has taken so long that the first model may be one that hangs, and so goes last.
pub fn is_overdue(run: &Run, earlier: &Attempts) -> bool {
    let began_at = run
        .calls()
        .map(|call| call.changed_at)
        .max()
        .unwrap_or(run.created_at);
    has_failed(earlier) && (run.limit.is_some() || run.updated_at.since(began_at) > OVERDUE_AFTER)
}

fn has_failed(attempts: &Attempts) -> bool {
    attempts.failures > 0 || attempts.busy_since.is_some()
}

/// The one that can be tried again sooner, or else the first.
pub fn more_hopeful(first: Option<Failure>, second: Failure) -> Failure {
    let pause = |failure: &Failure| match failure {
        Failure::Busy { retry_after, .. } | Failure::Retryable { retry_after, .. } => *retry_after,
        Failure::Final(_) | Failure::OverQuota { .. } => Duration::MAX,
    };
    first
        .filter(|first| pause(first) <= pause(&second))
        .unwrap_or(second)
}
