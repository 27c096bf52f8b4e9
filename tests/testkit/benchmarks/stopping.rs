use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::Router;
use axum::routing::get;
use futures::future::join_all;
use moratus_tests::aws::Fault;
use moratus_tests::client::{eventually, path, texts};
use moratus_tests::model::say;
use moratus_tests::world::setup;
use serde_json::json;
use tokio::sync::Mutex;

const TRIALS: u64 = 8;

pub async fn takeover() {
    for lease in ["2", "30"] {
        let worst = join_all((0..TRIALS).map(|trial| one_takeover(lease, trial)))
            .await
            .into_iter()
            .max()
            .unwrap();
        println!(
            "takeover of a dead worker's step, lease {lease} s: worst of {TRIALS} {worst:.1?}"
        );
    }
}

/// The worst moment to die is just after a heartbeat, with a whole lease left.
async fn one_takeover(lease: &'static str, trial: u64) -> Duration {
    let setup = setup().set("MORATUS_LEASE_SECONDS", lease);
    let world = setup
        .start(|asked| {
            if asked.number == 0 {
                say("Dying").hang()
            } else {
                say("Alive")
            }
        })
        .await;
    let died = Arc::new(OnceLock::new());
    let death = died.clone();
    world.aws.plan(move |call| {
        let is_heartbeat = call.operation == "PutItem" && !call.is_append();
        (is_heartbeat && death.set(Instant::now()).is_ok()).then_some(Fault::CrashAfter)
    });
    // The queue's timers tick once a second, so the trials start at different points of a tick.
    tokio::time::sleep(Duration::from_millis(1000 * trial / TRIALS)).await;
    let run = world.start(json!({"input": "Hi"})).await;
    eventually("a second attempt", async || {
        world.model.requests().len() == 2
    })
    .await;
    let took = died.get().unwrap().elapsed();
    assert_eq!(texts(&world.finished(&run).await), ["Alive"]);
    took
}

pub async fn cancel() {
    // The page's handler holds the lock until its client hangs up.
    let reading = Arc::new(Mutex::new(()));
    let held = reading.clone();
    let page = async move || {
        let _held = held.lock().await;
        std::future::pending::<()>().await
    };
    let world = setup()
        .web(Router::new().route("/page", get(page)))
        .start(|_| say("Hm").hang())
        .await;
    let read = json!({"tool_call": {"name": "read_webpage", "arguments": {"urls": [world.web.url("/page")]}}});
    let is_busy = || world.model.open_streams() > 0 || reading.try_lock().is_err();
    for (what, request) in [
        ("a model call", json!({"input": "Hi"})),
        ("a running tool", read),
    ] {
        let mut worst = Duration::ZERO;
        for trial in 0..TRIALS {
            let run = world.start(request.clone()).await;
            eventually("it starts", async || is_busy()).await;
            tokio::time::sleep(Duration::from_millis(1000 * trial / TRIALS)).await;
            let asked = Instant::now();
            world
                .post(&path(&run, "/cancel"), json!({}))
                .await
                .expect(200);
            eventually("it stops", async || !is_busy()).await;
            worst = worst.max(asked.elapsed());
        }
        println!("cancel stops {what}: worst of {TRIALS} {worst:.0?}");
    }
}
