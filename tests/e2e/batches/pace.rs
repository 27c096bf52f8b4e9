//! How much a batch may take.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use moratus_tests::model::{Trouble, fail, say};

use super::*;

async fn running(world: &World, batch: &Value) -> usize {
    list(&world.items(batch).await)
        .iter()
        .filter(|item| item["status"] == "running")
        .count()
}

#[tokio::test]
async fn a_batch_is_bounded_and_leaves_its_owners_limits_to_chats() {
    let limited = unswept()
        .set("MORATUS_MAX_ACTIVE_RUNS", "1")
        .set("MORATUS_MAX_WRITES_PER_MINUTE", "2");
    let world = limited
        .start(|asked| {
            if asked.question() == "Hi" {
                echo(asked)
            } else {
                say("").hang()
            }
        })
        .await;
    let batch = world
        .start_batch(json!({"items": numbered(500), "concurrency": 999}))
        .await;
    eventually("ten run", async || world.model.open_streams() == 10).await;
    assert_eq!(
        world.run(json!({"input": "Hi"})).await["status"],
        "completed"
    );
    assert_eq!(
        (running(&world, &batch).await, world.model.requests().len()),
        (10, 11)
    );
}

#[tokio::test]
async fn a_rate_limit_slows_the_batch_and_fails_no_item() {
    let is_limited = Arc::new(AtomicBool::new(true));
    let seen = is_limited.clone();
    let world = unswept().start(move |asked| match asked.question() {
        _ if seen.load(Ordering::SeqCst) => fail(Trouble::RateLimit),
        question if question.len() == "Item 8".len() && question < "Item 9" => echo(asked),
        _ => say("").hang(),
    });
    let world = world.await;
    let batch = world
        .start_batch(json!({"items": numbered(40), "concurrency": 8}))
        .await;
    // More refusals than would fail a chat's run.
    eventually("each is refused six times", async || {
        world.model.requests().len() >= 48
    })
    .await;
    is_limited.store(false, Ordering::SeqCst);
    eventually("those complete", async || {
        counts(&world.batch_now(&batch).await)[1] == 8
    })
    .await;
    assert_eq!(counts(&world.batch_now(&batch).await), [40, 8, 0, 0]);
    assert!((1..=4).contains(&running(&world, &batch).await));
}

#[tokio::test]
async fn a_spent_budget_or_a_dead_account_ends_the_batch() {
    let world = unswept().start(echo).await;
    let batch = world
        .batch(json!({"items": numbered(9), "concurrency": 1, "max_total_tokens": 300}))
        .await;
    assert_eq!(
        (text(&batch["status"]), counts(&batch)),
        ("failed", [9, 3, 6, 0])
    );
    assert_eq!(world.items(&batch).await[3]["error"], batch["error"]);
    let rest = world
        .post(&route(&batch, "/retry"), json!({}))
        .await
        .expect(202);
    assert_eq!(world.items(&rest).await[0]["input"], "Item 4");

    let world = unswept().start(|_| fail(Trouble::Billing)).await;
    let batch = world.batch(json!({"items": numbered(500)})).await;
    assert_eq!(
        (text(&batch["error"]["code"]), counts(&batch)),
        ("model_billing", [500, 0, 500, 0])
    );
    assert!(world.model.requests().len() < 20);
}

#[tokio::test]
async fn a_batch_leaves_a_tenth_of_the_days_tokens() {
    let world = unswept()
        .set("MORATUS_MAX_TOKENS_PER_DAY", "1200")
        .start(echo)
        .await;
    let batch = world
        .start_batch(json!({"items": numbered(20), "concurrency": 1}))
        .await;
    eventually("nine end", async || {
        counts(&world.batch_now(&batch).await)[1] == 9
    })
    .await;
    assert_eq!(running(&world, &batch).await, 0);
    assert_eq!(
        world.run(json!({"input": "Hi"})).await["status"],
        "completed"
    );
    assert_eq!(world.batch_now(&batch).await["status"], "running");
}
