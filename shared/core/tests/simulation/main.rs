//! Seeded schedules of duplicated, delayed and reordered messages, crashes and cancels.

mod invariants;
mod worker;
mod world;

use std::collections::BTreeMap;

const SCHEDULES: u64 = 10_000;

#[test]
fn every_schedule_keeps_the_rules() {
    let mut seen = BTreeMap::<String, u32>::new();
    for seed in 0..SCHEDULES {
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
        "text discarded",
        "lost race",
        "superseded report",
        "restart",
    ] {
        assert!(
            seen.get(feature) >= Some(&20),
            "too few schedules had: {feature}"
        );
    }
}
