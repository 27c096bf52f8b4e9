//! The verdict on a call that has passed, but must wait for approval or for the caller's result.

use std::time::Duration;

use moratus_core::decide::Verdict;
use moratus_core::fact::{Permit, Retry};
use moratus_core::run::Run;
use moratus_tools::too_large_to_approve;
use serde_json::Value;

pub fn wait(permit: Permit, arguments: Value, wait: Duration) -> Verdict {
    match too_large_to_approve(&arguments) {
        Some(problem) => Verdict::Refuse(problem.into()),
        None => Verdict::Ask {
            permit,
            arguments,
            wait,
        },
    }
}

/// Whether the run that this one replaces may have paid for or done the same already.
pub fn may_repeat(run: &Run, tool: &str, permit: &Permit) -> bool {
    permit.retry != Retry::Redo && run.options.used_before.contains(tool)
}
