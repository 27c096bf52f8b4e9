//! Logs and the timeline. The commands for a stack on AWS are in `tests/checks/deployed`.

use std::fs::{self, File};

use moratus_tests::client::{Client, text};
use moratus_tests::demo;
use moratus_tests::world::KEY;
use serde_json::json;

use crate::process::{Machine, serve};

#[tokio::test]
async fn logs_and_the_timeline_tell_a_run_without_its_words() {
    let machine = Machine::new(demo::script).await;
    let log_file = machine.home.path().join("log");
    let mut command = machine.moratus("serve");
    command
        .arg(format!("--key=me={KEY}"))
        .env("MORATUS_LOG", "trace");
    let mut server = serve(command.stderr(File::create(&log_file).unwrap())).await;
    let client = Client::new(server.base.clone(), KEY);
    let run = client.run(json!({"input": demo::QUESTION})).await;
    server.child.kill().await.unwrap();

    let id = text(&run["id"]);
    let timeline = machine.moratus("timeline").arg(id).output().await.unwrap();
    let timeline = String::from_utf8(timeline.stdout).unwrap();
    assert!(timeline.starts_with(&format!("{id} of key:me, started 20")));
    let mut rest = timeline.as_str();
    for moment in [
        "run started",
        "step 1 claimed",
        "call_1_1    web_search called",
        "call_1_1    passed the gate",
        "call_1_1    web_search done",
        "create_document done",
        "run completed",
    ] {
        rest = rest.split_once(moment).expect(&timeline).1;
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut unread = machine.moratus("timeline");
    assert!(
        unread
            .arg(id)
            .stdout(writer)
            .status()
            .await
            .unwrap()
            .success()
    );

    let log = fs::read_to_string(log_file).unwrap();
    let searched = log.lines().find(|line| line.contains("web_search done"));
    assert!(searched.is_some_and(|line| line.contains(id) && line.contains("call_1_1")));
    let model_key = &machine.model.settings("chat")[2].1;
    for private in [KEY, model_key, "elektrikli", "105.315", "EV pazar"] {
        assert!(
            !log.contains(private) && !timeline.contains(private),
            "{private}"
        );
    }

    let unknown = format!("{id}0");
    let missing = machine
        .moratus("timeline")
        .arg(unknown)
        .output()
        .await
        .unwrap();
    assert!(String::from_utf8_lossy(&missing.stderr).starts_with("moratus: there is no run"));
}
