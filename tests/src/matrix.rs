//! Fault matrices run a seeded sample of their cases, and all of them under `tests/full`.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;

use crate::aws::{AwsCall, Fault};

/// The ways in which a write or a send can leave its caller unsure.
pub const CRASHES: [Fault; 4] = [
    Fault::CrashBefore,
    Fault::CrashAfter,
    Fault::ReplyLost,
    Fault::Doubled,
];

/// Each case is a whole deployment. Too many starve each other, until their short leases run out.
pub const CASES_AT_ONCE: usize = 6;

/// A write or a send of the run's own.
pub fn is_effect(call: &AwsCall) -> bool {
    call.function != "sweep" && (call.is_write() || call.operation == "SendMessage")
}

pub fn is_full() -> bool {
    std::env::var_os("MORATUS_FULL").is_some()
}

pub fn sample<T>(cases: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
    let mut cases = Vec::from_iter(cases);
    if !is_full() {
        fastrand::Rng::with_seed(1).shuffle(&mut cases);
        cases.truncate(count);
    }
    cases
}

/// Waits for a case, and names it if it fails.
pub async fn named<T>(name: String, case: impl Future<Output = T>) -> T {
    let result = AssertUnwindSafe(case).catch_unwind().await;
    result.unwrap_or_else(|_| panic!("failed: {name}"))
}
