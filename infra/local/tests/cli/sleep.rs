//! A machine that sleeps in the middle of a run.

use std::time::Duration;

use moratus_tests::client::{Client, text};
use moratus_tests::model::{Asked, refuse, say};
use moratus_tests::world::KEY;
use serde_json::json;
use tokio::process::Command;

use crate::process::{Machine, serve};

#[tokio::test]
async fn the_time_that_the_process_stood_still_is_not_the_run_s() {
    let script = |asked: &Asked| match asked.number {
        0 => refuse(429, json!("Come back in three seconds")),
        _ => say("Awake."),
    };
    let machine = Machine::new(script).await;
    let server = serve(machine.moratus("serve").arg(format!("--key=me={KEY}"))).await;
    let client = Client::new(server.base.clone(), KEY);
    let run = client
        .start(json!({"input": "Hi", "limits": {"max_seconds": 12}}))
        .await;
    client
        .until(&run, |run| run["waiting_until"].is_string())
        .await;
    for (signal, seconds) in [("STOP", 14), ("CONT", 0)] {
        let kill = format!("kill -{signal} {}", server.child.id().unwrap());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .await
                .unwrap()
                .success()
        );
        tokio::time::sleep(Duration::from_secs(seconds)).await;
    }
    assert_eq!(
        text(&client.finished(&run).await["stop_reason"]),
        "answered"
    );
}
