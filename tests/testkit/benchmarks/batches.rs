//! What a batch costs its owner's chats, and whether a large one costs more for each item.

use std::time::{Duration, Instant};

use moratus_tests::batches::{counts, echo, numbered, route};
use moratus_tests::client::{Client, rows};
use moratus_tests::demo;
use moratus_tests::world::setup;
use serde_json::json;

use crate::benchmarks::percentile;

const CHATS: usize = 9;

#[tokio::main]
pub async fn run() {
    for model_millis in [2000, 500, 0] {
        chat_beside_batch(model_millis).await;
    }
    let (small, large) = (cost_per_item(1000).await, cost_per_item(10_000).await);
    for (index, what) in ["ms", "AWS calls", "bytes sent to the table"]
        .into_iter()
        .enumerate()
    {
        let (small, large) = (small[index], large[index]);
        println!(
            "{what} an item: {small:.2} at 1,000, {large:.2} at 10,000: {:.2} times",
            large / small
        );
    }
}

async fn median_chat(client: &Client) -> Duration {
    let mut times = Vec::new();
    for _ in 0..CHATS {
        let started = Instant::now();
        assert_eq!(rows(&client.run(demo::request()).await), demo::ROWS);
        times.push(started.elapsed());
    }
    percentile(&mut times, 50)
}

/// Chats and items are all the demo: four model steps, a search, six pages and a document.
async fn chat_beside_batch(model_millis: u64) {
    let mut setup = setup();
    setup.untapped = true;
    let world = setup
        .start(move |asked| demo::script(asked).pause(model_millis))
        .await;
    let idle = median_chat(&world).await;
    let batch = world.start_batch(json!({"items": numbered(10_000)})).await;
    let busy = median_chat(&world).await;
    let done = counts(&world.batch_now(&batch).await)[1];
    world
        .post(&route(&batch, "/cancel"), json!({}))
        .await
        .expect(200);
    println!(
        "with model steps of {model_millis} ms, a chat takes {idle:.2?} alone and {busy:.2?} beside its owner's batch, of which {done} items ended meanwhile: {:.2} times",
        busy.as_secs_f64() / idle.as_secs_f64()
    );
}

/// From the request to the written results, with items of one instant model step.
async fn cost_per_item(count: usize) -> [f64; 3] {
    let world = setup().start(echo).await;
    let (started, mut calls, mut bytes) = (Instant::now(), 0, 0);
    let batch = world.start_batch(json!({"items": numbered(count)})).await;
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        let now = world.batch_now(&batch).await;
        for call in world.aws.take() {
            calls += 1;
            if call.operation.contains("Item") {
                bytes += call.body.to_string().len();
            }
        }
        if now["status"] != "running" {
            assert_eq!(counts(&now)[1], count as u64);
            break;
        }
    }
    [
        started.elapsed().as_secs_f64() * 1000.0,
        calls as f64,
        bytes as f64,
    ]
    .map(|sum| sum / count as f64)
}
