//! A batch, with each AWS call of `batch` and `notify` broken in turn, and with every message doubled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::{StreamExt, stream};
use moratus_tests::aws::Fault;
use moratus_tests::listener::Listener;
use moratus_tests::matrix::{CASES_AT_ONCE, named, sample};

use super::*;

const FAULTS: [Fault; 2] = [Fault::CrashAfter, Fault::ReplyLost];

async fn assert_whole(world: &World, batch: &Value, count: usize, case: &str) {
    let items = world.get(&route(batch, "/items")).await.json;
    assert_eq!(
        counts(batch),
        [count as u64, count as u64, 0, 0],
        "{case}: {items}"
    );
    assert_eq!(batch["usage"]["input_tokens"], count * 100, "{case}");
    let lines = world
        .download(&batch["results"]["jsonl"])
        .await
        .text()
        .await
        .unwrap();
    let lines = Value::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap()));
    assert_eq!(
        each(&lines, "text"),
        Value::from_iter((1..=count).map(|n| format!("On Item {n}"))),
        "{case}"
    );
    assert_eq!(
        world.get("/v1/me").await.json["usage"]["input_tokens"],
        count * 100,
        "{case}"
    );
}

/// Gives how many calls were made, and whether the fault was injected.
async fn play(nth: usize, fault: Option<Fault>) -> (usize, bool) {
    let listener = Listener::start(&[]).await;
    let setup = if fault.is_some() {
        setup().short_lease()
    } else {
        unswept()
    };
    let setup = setup.set(
        "MORATUS_SERVICE_ALLOW",
        &listener.server.address.to_string(),
    );
    let world = setup
        .set("MORATUS_MAX_ACTIVE_BATCHES", "1")
        .start(echo)
        .await;
    let is_counted = |function| ["batch", "notify"].contains(&function);
    let (mut seen, injected) = (0.., Arc::new(AtomicBool::new(false)));
    let flag = injected.clone();
    world.aws.plan(move |call| {
        let fault = fault.filter(|_| is_counted(call.function) && seen.next() == Some(nth));
        flag.fetch_or(fault.is_some(), Ordering::SeqCst);
        fault
    });
    let batch = world
        .batch(json!({"items": numbered(2), "concurrency": 1, "webhook_url": listener.url()}))
        .await;
    assert_whole(&world, &batch, 2, &format!("{fault:?} at call {nth}")).await;
    assert_eq!(listener.heard(1).await[0].1["data"]["id"], batch["id"]);
    let calls = world
        .aws
        .take()
        .iter()
        .filter(|call| is_counted(call.function))
        .count();
    // The owner's count of batches is free again. This also reaches the last calls of the first.
    world.batch(json!({"items": numbered(1)})).await;
    (calls, injected.load(Ordering::SeqCst))
}

#[tokio::test(flavor = "multi_thread")]
async fn each_item_is_counted_once_and_the_end_is_told_wherever_the_crash() {
    let (calls, _) = play(0, None).await;
    assert!(calls > 20);
    let cases = (0..calls).flat_map(|nth| FAULTS.map(|fault| (nth, Some(fault))));
    let played = stream::iter(sample(cases, 8)).map(|(nth, fault)| {
        named(format!("{fault:?} at call {nth}"), async move {
            assert!(play(nth, fault).await.1, "the fault was never injected");
        })
    });
    played.buffer_unordered(CASES_AT_ONCE).count().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn doubled_messages_run_nothing_twice() {
    let world = unswept().start(echo).await;
    world
        .aws
        .plan(|call| (call.operation == "SendMessage").then_some(Fault::Doubled));
    let batch = world.batch(json!({"items": numbered(60)})).await;
    assert_whole(&world, &batch, 60, "doubled").await;
    assert_eq!(world.model.requests().len(), 60);
}

#[tokio::test]
async fn a_cancel_reaches_the_provider_of_an_items_job() {
    let engines = moratus_tests::engines::MockEngines::start().await;
    let setup = unswept().engines(&engines, ["fal"; 3]);
    let world = setup
        .start(|_| moratus_tests::model::call("generate_video", json!({"prompt": "Endless"})))
        .await;
    let batch = world.start_batch(json!({"items": numbered(1)})).await;
    eventually("the job is followed", async || {
        engines.jobs().iter().any(|job| job.looks > 0)
    })
    .await;
    world
        .post(&route(&batch, "/cancel"), json!({}))
        .await
        .expect(200);
    eventually("the job is stopped", async || engines.jobs()[0].cancels > 0).await;
}
