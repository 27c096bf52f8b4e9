//! One run's or one row's trouble does not stop `sweep`.

use aws_sdk_dynamodb::types::AttributeValue;
use moratus_core::time::Time;
use moratus_store::{DAY, clock};
use moratus_tests::aws::Fault;
use moratus_tests::client::{eventually, outcomes, send, text, texts};
use moratus_tests::engines::MockEngines;
use moratus_tests::model::{call, say};
use moratus_tests::world::{World, setup};
use reqwest::Method;
use serde_json::{Value, json};

fn tomorrow() -> Time {
    clock::now() + DAY
}

/// With its first message lost, and no sweep but the test's own.
async fn stranded() -> (World, Value) {
    let setup = setup().set("MORATUS_LEASE_SECONDS", "900");
    let world = setup.start(|_| say("Found.")).await;
    world.aws.plan(|call| {
        (call.function == "api" && call.operation == "SendMessage").then_some(Fault::Throttled)
    });
    let run = world.start(json!({"input": "Hi"})).await;
    (world, run)
}

#[tokio::test]
async fn a_row_of_a_later_release_is_skipped() {
    let (world, run) = stranded().await;
    let client = aws_sdk_dynamodb::Client::new(&world.deployment.aws);
    for kind in [
        "active",
        "asleep",
        "purge",
        "notice",
        "batch-active",
        "recall",
    ] {
        let row = client.put_item().table_name("moratus");
        row.item("pk", AttributeValue::S(format!("chat_{kind}#key:other")))
            .item("sk", AttributeValue::S("chat".into()))
            .item("due_for", AttributeValue::S(format!("{kind}#0")))
            .item("due_at", AttributeValue::N("1".into()))
            .item("format_version", AttributeValue::N("999".into()))
            .send()
            .await
            .unwrap();
    }
    world.sweep().sweep(tomorrow()).await.unwrap();
    assert_eq!(texts(&world.finished(&run).await), ["Found."]);
}

#[tokio::test]
async fn a_stage_that_fails_is_reported_and_the_later_ones_still_run() {
    let (world, run) = stranded().await;
    let chat = text(&run["conversation_id"]);
    let delete = world.request(Method::DELETE, &format!("/v1/conversations/{chat}"));
    send(delete).await.expect(204);
    world
        .aws
        .plan(|call| call.mentions("\"active#").then_some(Fault::Throttled));
    assert!(world.sweep().sweep(tomorrow()).await.is_err());
    assert!(!world.table().await.concat().contains(chat));
}

#[tokio::test]
async fn a_lost_call_is_resent_while_another_of_its_step_is_busy() {
    let engines = MockEngines::start().await;
    // The job is looked at, and the log written, several times a lease.
    let setup = setup().set("MORATUS_LEASE_SECONDS", "8");
    let world = setup
        .engines(&engines, ["fal"; 3])
        .start(|_| {
            call("generate_video", json!({"prompt": "Endless"}))
                .call("create_document", json!({"title": "A", "markdown": "B"}))
        })
        .await;
    let mut is_lost = false;
    world.aws.plan(move |call| {
        let is_first = !is_lost && call.operation == "SendMessage" && call.mentions("/document");
        is_lost |= is_first;
        is_first.then_some(Fault::Dropped)
    });
    let run = world.start(json!({"input": "Both"})).await;
    world
        .until(&run, |run| outcomes(run) == ["running", "done"])
        .await;
    eventually("the job is looked at", async || engines.jobs()[0].looks > 0).await;
    // Later looks are further apart than a lease, and then any sweep would find the call.
    assert!(engines.jobs()[0].looks < 12);
}
