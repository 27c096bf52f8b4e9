//! What one owner's load does to another's run, and to its own starts.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::join_all;
use moratus_tests::aws::Fault;
use moratus_tests::client::{Client, eventually, list, path};
use moratus_tests::model::{Asked, call, say};
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::json;

use super::percentile;

const STREAMS: usize = 200;
const STARTS_A_SECOND: u32 = 100;
const SECONDS: u32 = 20;
/// How long DynamoDB holds each row of a transaction.
const LOCKED_FOR: Duration = Duration::from_millis(20);

#[tokio::main]
pub async fn run() {
    idle_streams().await;
    busy_key().await;
}

async fn idle_streams() {
    let script = |asked: &Asked| match (asked.question(), asked.step()) {
        ("Idle", _) => say("").hang(),
        (_, step @ ..5) => call("web_search", json!({"query": step.to_string()})),
        _ => say("Done."),
    };
    let mut setup = setup().set("MORATUS_MAX_STREAMS", "1000");
    setup.untapped = true;
    let world = setup.start(script).await;
    let idle = join_all((0..20).map(|_| world.start(json!({"input": "Idle"})))).await;
    let (other, mut times) = (world.other_owner(), [Vec::new(), Vec::new()]);
    for count in [0, STREAMS].repeat(3) {
        let open = |run| world.request(Method::GET, &path(run, "/stream")).send();
        let streams = join_all(idle.iter().cycle().take(count).map(open)).await;
        assert!(
            streams
                .iter()
                .flatten()
                .filter(|it| it.status() == 200)
                .count()
                == count
        );
        tokio::time::sleep(Duration::from_secs(2)).await;
        let round = Instant::now();
        while round.elapsed() < Duration::from_secs(8) {
            let started = Instant::now();
            let run = other.start(json!({"input": "Work"})).await;
            other.stream(&run, 0).await.count().await;
            times[count / STREAMS].push(started.elapsed());
        }
    }
    let [alone, beside] = times.map(|it| it.iter().sum::<Duration>() / it.len() as u32);
    println!(
        "a run of five searches takes {alone:.1?} alone and {beside:.1?} beside {STREAMS} idle streams: {:.2} times",
        beside.as_secs_f64() / alone.as_secs_f64()
    );
}

/// A write is refused, as DynamoDB refuses it, while another's transaction holds one of its rows.
async fn busy_key() {
    let setup = setup().set("MORATUS_MAX_ACTIVE_RUNS", "5000");
    let world = setup.start(|_| say("Done.")).await;
    let (conflicts, mut held) = (Arc::new(AtomicUsize::new(0)), HashMap::new());
    let counted = conflicts.clone();
    world.aws.plan(move |call| {
        let items = list(&call.body["TransactItems"])
            .iter()
            .map(|item| &item["Update"]);
        let keys = items.chain([&call.body]).map(|write| &write["Key"]);
        let shared = keys.filter(|key| call.is_write() && key["pk"].to_string().contains("owner#"));
        let rows = Vec::from_iter(shared.map(|key| key.to_string()));
        if rows
            .iter()
            .any(|row| held.get(row).is_some_and(|until| Instant::now() < *until))
        {
            counted.fetch_add(1, Ordering::Relaxed);
            return Some(Fault::Conflict);
        }
        held.extend(
            rows.into_iter()
                .map(|row| (row, Instant::now() + LOCKED_FOR)),
        );
        None
    });
    let (mut ticks, mut starts) = (
        tokio::time::interval(Duration::from_secs(1) / STARTS_A_SECOND),
        Vec::new(),
    );
    let began = Instant::now();
    for _ in 0..STARTS_A_SECOND * SECONDS {
        ticks.tick().await;
        world.aws.take();
        let client = Client::clone(&world);
        starts.push(tokio::spawn(async move {
            let started = Instant::now();
            let reply = client.post("/v1/runs", json!({"input": "Hi"})).await;
            (reply.status, started.elapsed())
        }));
    }
    let (statuses, mut times): (Vec<_>, Vec<_>) =
        join_all(starts).await.into_iter().flatten().unzip();
    let rate = statuses.len() as f64 / began.elapsed().as_secs_f64();
    let is_idle = async || world.get("/v1/me").await.json["usage"]["active_runs"] == 0;
    eventually("every run ends", is_idle).await;
    println!(
        "{} starts by one key, {rate:.0} a second, with {} conflicts: {} refused; median {:.0?}, 99th percentile {:.0?}; all ended after {:.1?}",
        statuses.len(),
        conflicts.load(Ordering::Relaxed),
        statuses.iter().filter(|status| **status != 202).count(),
        percentile(&mut times, 50),
        percentile(&mut times, 99),
        began.elapsed(),
    );
}
