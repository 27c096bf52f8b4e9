//! Seeded schedules of duplicated, delayed and reordered messages, crashes and cancels.

mod invariants;
mod script;
mod worker;
mod world;

use std::collections::BTreeMap;

#[test]
fn every_schedule_keeps_the_rules() {
    let mut seen = BTreeMap::<String, u32>::new();
    let is_full = std::env::var_os("MORATUS_FULL").is_some();
    let (schedules, least) = if is_full { (10_000, 20) } else { (2000, 4) };
    for seed in 0..schedules {
        let check = || invariants::check(&world::World::play(seed));
        let features = std::panic::catch_unwind(check).unwrap_or_else(|_| panic!("seed {seed}"));
        for feature in features {
            *seen.entry(feature).or_default() += 1;
        }
    }
    println!("{seen:#?}");
    // A simulation that never reached the hard cases would show nothing.
    for feature in [
        "status Completed",
        "status Failed",
        "status Cancelled",
        "stop MaxSteps",
        "stop MaxToolCalls",
        "stop MaxTokens",
        "stop MaxSeconds",
        "error OutcomeUnknown",
        "error InvalidArguments",
        "error Cancelled",
        "job ended by None",
        "job ended by Some(Cancelled)",
        "Approved, then None",
        "Approved, then Some(OutcomeUnknown)",
        "Denied, then Some(Denied)",
        "Expired, then Some(Denied)",
        "Returned, then None",
        "Expired, then Some(Timeout)",
        "job approved in a branch",
        "text discarded",
        "lost race",
        "superseded report",
        "restart",
        "compacted",
        "throttled",
        "output accepted",
        "error NoOutput",
        "call with no claim",
        "check with no claim",
        "step with no claim",
        "provider told",
        "batch told",
        "child status Completed",
        "child status Failed",
        "child status Cancelled",
        "child stop MaxSteps",
        "child stop MaxTokens",
        "child stopped after its parent",
        "more children than run at once",
        "answered without a child",
    ] {
        assert!(
            seen.get(feature) >= Some(&least),
            "too few schedules had: {feature}"
        );
    }
}
