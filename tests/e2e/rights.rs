//! The rarer paths of each function, so that `checks/test_rights.py` sees every right in use.

use std::collections::HashSet;

use moratus::wiring;
use moratus_tests::aws::Fault;
use moratus_tests::client::rows;
use moratus_tests::demo;
use moratus_tests::world::setup;
use serde_json::json;

/// A long question puts the log's first entry in the bucket, where every function must read it.
#[tokio::test]
async fn every_worker_reads_a_large_entry_and_waits_out_a_dead_attempt() {
    let world = setup().short_lease().start(demo::script).await;
    let mut crashed = HashSet::new();
    world.aws.plan(move |call| {
        let is_claim = call.is_append() && call.body.to_string().contains("claimed");
        (is_claim && crashed.insert(call.function)).then_some(Fault::CrashAfter)
    });
    let input = format!("{} {}", demo::QUESTION, "Lütfen. ".repeat(2000));
    let started = world.start(json!({"input": input})).await;
    let run = world.finished(&started).await;
    assert_eq!(rows(&run).len(), demo::ROWS.len());
    let calls = world.aws.take();
    for worker in wiring::queues() {
        let mut own = calls.iter().filter(|call| call.function == worker);
        assert!(own.any(|call| call.operation == "S3 GET"), "{worker}");
    }
}
