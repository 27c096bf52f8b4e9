//! The rarer paths of each function, so that `tests/checks/test_rights.py` sees every right in use.

use std::collections::HashSet;
use std::time::Duration;

use axum::routing::get;
use axum::{Json, Router};
use futures::StreamExt;
use futures::future::join_all;
use moratus::wiring;
use moratus_core::decide::Command;
use moratus_core::ids::{Owner, RunId};
use moratus_core::message::{Message, Outgoing};
use moratus_core::next::Trigger;
use moratus_core::work::Work;
use moratus_tests::aws::Fault;
use moratus_tests::client::{outcomes, rows, text};
use moratus_tests::demo;
use moratus_tests::world::setup;
use moratus_tools::{APP_QUEUE, ENGINES};
use serde_json::{Value, json};

/// A long question puts the log's first entry in the bucket, where every function must read it.
#[tokio::test]
async fn every_worker_reads_a_large_entry_and_waits_out_a_dead_attempt() {
    let world = setup()
        .set("MORATUS_LEASE_SECONDS", "4")
        .start(demo::script)
        .await;
    let mut crashed = HashSet::new();
    world.aws.plan(move |call| {
        // The duplicate meets the dead attempt's lease, and sends itself again.
        if call.operation == "SendMessage" {
            return Some(Fault::Doubled);
        }
        // A worker's first append holds its claim.
        let is_claim = call.is_append() && call.function != "api";
        (is_claim && crashed.insert(call.function)).then_some(Fault::CrashAfter)
    });
    let input = format!("{} {}", demo::QUESTION, "Lütfen. ".repeat(2000));
    let started = world.start(json!({"input": input})).await;
    let run = world.finished(&started).await;
    assert_eq!(rows(&run).len(), demo::ROWS.len());
    let formulas = json!([{"label": "Şey ".repeat(70), "formula": "1+1"}]);
    let formulas = json!({"formulas": vec![&formulas[0]; 40]});
    assert_eq!(outcomes(&world.call("calculate", formulas).await), ["done"]);
    let streamed: Vec<_> = world.stream(&run, 0).await.collect().await;
    assert_eq!(streamed[0]["input"], input);
    let calls = world.aws.take();
    // The engines and apps have their own tests, in `media` and `apps`.
    let is_engine = |queue: &str| ENGINES.iter().any(|engine| engine.tool.queue == queue);
    for worker in wiring::run_queues()
        .filter(|queue| !is_engine(queue) && *queue != APP_QUEUE)
        .chain(["stream"])
    {
        let mut own = calls.iter().filter(|call| call.function == worker);
        assert!(own.any(|call| call.operation == "S3 GET"), "{worker}");
    }
}

#[tokio::test]
async fn large_results_and_large_mended_arguments_go_to_the_bucket() {
    let hit = |n| json!({"url": format!("https://example.org/{n}"), "content": "ş".repeat(400)});
    let found = Json(json!({"results": Value::from_iter((0..20).map(hit))}));
    let web = Router::new().route("/search", get(found));
    let world = setup().web(web).start_without_script().await;
    let search = json!({"query": "q", "max_results": 20});
    let document = json!({"title": "T", "markdown": "Word. ".repeat(1000), "max_pages": "9"});
    for (name, arguments, writer) in [
        ("web_search", search, "web-search"),
        ("create_document", document, "validate"),
    ] {
        assert_eq!(outcomes(&world.call(name, arguments).await), ["done"]);
        let mut calls = world.aws.take().into_iter();
        assert!(calls.any(|call| call.function == writer && call.operation == "S3 PUT"));
    }
}

/// Only a redelivered check takes a lease, so the test stands in for that worker.
#[tokio::test]
async fn the_gate_waits_out_a_dead_attempt() {
    let setup = setup().set("MORATUS_LEASE_SECONDS", "900");
    let world = setup.start_without_script().await;
    world.aws.plan(|call| {
        (call.function == "api" && call.operation == "SendMessage").then_some(Fault::Dropped)
    });
    let search = json!({"name": "web_search", "arguments": {"query": "a"}});
    let started = world.start(json!({"tool_call": search})).await;
    let id = RunId::parse(&Owner::of_key("first"), text(&started["id"])).unwrap();
    let (services, check) = (world.services(), [Work::Check(1)]);
    let claim = Command::Claim {
        work: Work::Check(1),
        attempt: "dead".into(),
        lease: Duration::from_secs(5),
        renewal: None,
    };
    let run = services.store.load(&id).await.unwrap().unwrap();
    let run = services.store.update(run, &claim).await.unwrap();
    services
        .send_next(&run, Trigger::Lost(&check))
        .await
        .unwrap();
    assert_eq!(outcomes(&world.finished(&started).await), ["done"]);
    assert!(world.table().await.concat().contains("released"));
}

/// A short call that ends at once takes no lease either.
#[tokio::test]
async fn a_short_call_waits_out_a_dead_attempt() {
    let survives = async |(name, queue): (&str, &'static str)| {
        let setup = setup().set("MORATUS_LEASE_SECONDS", "900");
        let world = setup.start_without_script().await;
        let arguments = match name {
            "web_search" => json!({"query": "a"}),
            "read_file" => json!({"file_id": world.file("a.txt", "Text.").await["id"]}),
            _ => json!({"formulas": [{"label": "Sum", "formula": "1+1"}]}),
        };
        world.aws.plan(move |call| {
            let is_start = call.function == "validate" && call.operation == "SendMessage";
            (is_start && call.mentions(queue)).then_some(Fault::Dropped)
        });
        let call = json!({"name": name, "arguments": arguments});
        let started = world.start(json!({"tool_call": call})).await;
        let passed = world
            .until(&started, |run| outcomes(run) == ["running"])
            .await;
        let id = RunId::parse(&Owner::of_key("first"), text(&started["id"])).unwrap();
        let work = Work::Call(text(&passed["items"][0]["call_id"]).to_owned());
        let claim = Command::Claim {
            work: work.clone(),
            attempt: "dead".into(),
            lease: Duration::from_secs(5),
            renewal: None,
        };
        let services = world.services();
        let run = services.store.load(&id).await.unwrap().unwrap();
        services.store.update(run, &claim).await.unwrap();
        let again = Outgoing::to(queue, Message::Work { run: id, work });
        services.queues.send(vec![again]).await.unwrap();
        assert_eq!(outcomes(&world.finished(&started).await), ["done"]);
    };
    let tools = [
        ("web_search", "web-search"),
        ("read_file", "read-webpage"),
        ("calculate", "calculate"),
    ];
    join_all(tools.map(survives)).await;
}
