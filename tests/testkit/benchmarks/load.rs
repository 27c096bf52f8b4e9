use std::sync::Arc;
use std::time::Instant;

use futures::future::join_all;
use moratus_tests::client::{Client, rows};
use moratus_tests::demo::{self, ROWS};
use moratus_tests::world::setup;
use serde_json::Value;

const RUNS: usize = 500;
const ALONE: u32 = 10;

/// Any reply but 202, 200 or 304, and any other rows, end the benchmark.
pub async fn concurrent_runs() {
    let mut setup = setup();
    setup.untapped = true;
    let world = setup.start(|asked| demo::script(asked).pause(500)).await;
    let client = Arc::new(Client::clone(&world));
    let demo = || {
        let client = client.clone();
        tokio::spawn(async move {
            let run = client.run(demo::request()).await;
            assert_eq!(rows(&run), ROWS, "{run}");
            run
        })
    };
    let started = Instant::now();
    for _ in 0..ALONE {
        demo().await.unwrap();
    }
    let (alone, started) = (started.elapsed() / ALONE, Instant::now());
    let runs: Vec<Value> = join_all((0..RUNS).map(|_| demo()))
        .await
        .into_iter()
        .map(Result::unwrap)
        .collect();
    let together = started.elapsed();
    let is_active_at = |run: &&Value, at: &Value| {
        (run["created_at"].as_str()..run["finished_at"].as_str()).contains(&at.as_str())
    };
    let active = runs.iter().map(|start| {
        runs.iter()
            .filter(|run| is_active_at(run, &start["created_at"]))
            .count()
    });
    println!(
        "{RUNS} demos, each long-polled, up to {} active at once: no error, {together:.1?} in all, {:.1} times one alone ({alone:.1?}); {} model steps redone",
        active.max().unwrap(),
        together.as_secs_f64() / alone.as_secs_f64(),
        world.model.requests().len() - 4 * (RUNS + ALONE as usize),
    );
}
