use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use moratus_tests::client::{outcomes, path};
use moratus_tests::engines::MockEngines;
use moratus_tests::measure::peak_megabytes;
use moratus_tests::world::{World, setup};
use serde_json::{Value, json};

#[tokio::main]
pub async fn run() {
    let (engines, mut setup) = (MockEngines::start().await, setup());
    let invocations = Arc::<Mutex<Vec<Duration>>>::default();
    let noted = invocations.clone();
    setup.untapped = true;
    setup.functions.time_with(Arc::new(move |function, time| {
        noted
            .lock()
            .unwrap()
            .extend((function == "video").then_some(time));
    }));
    let world = setup
        .engines(&engines, ["fal"; 3])
        .start_without_script()
        .await;

    for prompt in ["Large 0", "Large 50", "Large 500"] {
        let (run, time) = film(&world, prompt).await;
        let (size, peak) = (&run["files"][0]["size"], peak_megabytes("self"));
        println!(
            "{size} bytes in {time:.1?}; peak so far {peak:.0} MB, with the mocks and services"
        );
    }
    for prompt in ["Lasts 30", "Lasts 300"] {
        invocations.lock().unwrap().clear();
        let (_, time) = film(&world, prompt).await;
        let invocations = invocations.lock().unwrap();
        let held: Duration = invocations.iter().sum();
        let (count, share) = (invocations.len(), 100.0 * held.div_duration_f64(time));
        println!("{prompt}: {count} invocations took {held:.0?} of {time:.1?}, or {share:.2}%");
    }
}

async fn film(world: &World, prompt: &str) -> (Value, Duration) {
    let call = json!({"name": "generate_video", "arguments": {"prompt": prompt}});
    let (started, mut run) = (
        Instant::now(),
        world.start(json!({"tool_call": call})).await,
    );
    while run["status"] == "running" {
        tokio::time::sleep(Duration::from_millis(500)).await;
        run = world.get(&path(&run, "")).await.expect(200);
    }
    assert_eq!(outcomes(&run), ["done"]);
    (run, started.elapsed())
}
