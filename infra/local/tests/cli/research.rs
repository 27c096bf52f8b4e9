//! `--deep`, and researchers through `kill -9`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use moratus_tests::client::{Client, eventually, outcomes, texts};
use moratus_tests::model::say;
use moratus_tests::research::{FINDING, request, script, topic};
use moratus_tests::world::KEY;

use crate::process::{Machine, serve};

#[tokio::test]
async fn ask_and_batch_send_out_researchers() {
    let machine = Machine::new(script).await;
    let mut ask = machine.moratus("ask");
    let output = ask
        .args(["--deep", "--locale=en", "Investigate 1 fail"])
        .output()
        .await
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    for line in [
        "✓ Research complete · research · Topic 1",
        "! This question could not be fully researched: “Topic fail”",
        "Elektrikli araç haberi 1",
    ] {
        assert!(printed.contains(line), "{printed}");
    }

    let list = machine.home.path().join("list.txt");
    std::fs::write(&list, "Investigate 30\n").unwrap();
    let output = machine
        .moratus("batch")
        .arg("--deep")
        .arg(&list)
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(machine.web.requests("/haber/30").len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_repeats_no_finished_researcher() {
    let was_killed = Arc::new(AtomicBool::new(false));
    let flag = was_killed.clone();
    let machine = Machine::new(move |asked| match (topic(asked), asked.step()) {
        (Some("5" | "9"), 2) if !flag.load(Ordering::SeqCst) => say("").hang(),
        _ => script(asked),
    })
    .await;
    let key = format!("me={KEY}");
    let mut server = serve(machine.moratus("serve").args(["--key", &key])).await;
    let client = Client::new(server.base.clone(), KEY);
    let run = client.start(request("1 5 9")).await;
    client
        .until(&run, |run| outcomes(run).first() == Some(&"done"))
        .await;
    eventually("two are writing", async || {
        machine.model.requests().len() == 10
    })
    .await;
    server.child.kill().await.unwrap();
    was_killed.store(true, Ordering::SeqCst);

    let server = serve(machine.moratus("serve").args(["--key", &key])).await;
    let run = Client::new(server.base.clone(), KEY).finished(&run).await;
    assert_eq!(texts(&run)[1].matches(FINDING).count(), 3);
    assert_eq!(
        (
            machine.model.requests().len(),
            machine.web.requests("/haber").len()
        ),
        (13, 9)
    );
}
