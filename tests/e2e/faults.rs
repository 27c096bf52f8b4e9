//! The demo, with each of its service calls broken in turn, in every way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::{StreamExt, stream};
use moratus_core::ids::{Owner, RunId};
use moratus_tests::aws::{AwsCall, Fault};
use moratus_tests::client::{PATIENCE, check_events, list, path, rows, text, texts, try_send};
use moratus_tests::demo::{self, ANSWER, PLAN, ROWS};
use moratus_tests::matrix::{CASES_AT_ONCE, sample};
use moratus_tests::world::{World, setup};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

const CLAIM: &str = r#"PutItem"claimed""#;
const PROGRESS: &str = r#"PutItem"tool_progress""#;
const FAULTS: [Fault; 6] = [
    Fault::CrashBefore,
    Fault::CrashAfter,
    Fault::ReplyLost,
    Fault::Throttled,
    Fault::Conflict,
    Fault::Doubled,
];

/// The nth call of one kind by a function.
#[derive(Clone, Debug)]
struct Target(&'static str, String, usize);

/// Appends are told apart, since how many of them show progress depends on timing.
fn kind(call: &AwsCall) -> String {
    let entry = text(&call.body["Item"]["entry"]["S"]);
    let purpose = [r#""claimed""#, r#""tool_progress""#]
        .into_iter()
        .find(|fact| entry.contains(fact))
        .filter(|_| !entry.contains(r#""tool_result""#));
    format!("{}{}", call.operation, purpose.unwrap_or_default())
}

/// The pause makes the step's text an append of its own.
async fn world(lease: &'static str) -> World {
    let setup = setup().set("MORATUS_LEASE_SECONDS", lease);
    setup
        .start(|asked| demo::script(asked).pause(if asked.step() == 0 { 300 } else { 0 }))
        .await
}

/// As a client does: the same request again, until it gets an answer.
async fn insist(request: RequestBuilder) -> Value {
    for _ in 0..5 {
        if let Ok(reply) = try_send(request.try_clone().unwrap()).await
            && reply.status != 503
        {
            assert!(reply.status < 300, "{reply:?}");
            return reply.json;
        }
    }
    panic!("the API keeps failing");
}

async fn run_and_check(world: &World) {
    let get = |path: String| insist(world.request(Method::GET, &path));
    let start = world
        .request(Method::POST, "/v1/runs")
        .header("idempotency-key", "k");
    let started = insist(start.json(&demo::request())).await;
    // Waits beside the API, so that the calls that the API makes are the same in every case.
    let (store, id) = (
        world.services().store,
        RunId::parse(&Owner::of_key("first"), text(&started["id"])).unwrap(),
    );
    let ending = async {
        while !store.head(&id).await.unwrap().unwrap().finished {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    };
    tokio::time::timeout(PATIENCE, ending)
        .await
        .expect("the run ends");

    let run = get(path(&started, "")).await;
    assert_eq!(rows(&run), ROWS, "{run}");
    assert_eq!(
        (text(&run["stop_reason"]), texts(&run)),
        ("answered", vec![PLAN, ANSWER])
    );
    assert_eq!(
        (list(&run["files"]).len(), list(&run["sources"]).len()),
        (1, 12)
    );
    check_events(list(&get(path(&run, "/events")).await["events"]));
    let file = get(format!("/v1/files/{}", text(&run["files"][0]["id"]))).await;
    let download = world.http.get(text(&file["url"])).send().await.unwrap();
    assert_eq!(file["size"], download.bytes().await.unwrap().len());
    let usage = &get("/v1/me".into()).await["usage"];
    // A request whose worker died counts too.
    let own = &run["usage"]["input_tokens"];
    assert!(usage["input_tokens"] == *own && own.as_u64() >= Some(400));
    assert_eq!([&usage["active_runs"], &usage["calls"]], [0, 3]);
}

/// Every call that a demo makes on any machine. A slow one adds looks for a cancel and further
/// reports of progress, whose number varies.
async fn targets() -> Vec<Target> {
    let world = world("900").await;
    run_and_check(&world).await;
    let mut counts = BTreeMap::<_, usize>::new();
    for call in world
        .aws
        .take()
        .iter()
        .filter(|call| call.function != "sweep")
    {
        *counts.entry((call.function, kind(call))).or_default() += 1;
    }
    let mut targets = Vec::new();
    for ((function, kind), count) in &counts {
        // Each executor has one call.
        let invocations = match *function {
            "api" => *count,
            "turn" | "validate" => counts[&(*function, CLAIM.to_owned())],
            _ => 1,
        };
        let is_short = ["web-search", "read-webpage"].contains(function);
        let certain = match kind.as_str() {
            // A short call that ends at once logs only its result.
            CLAIM | PROGRESS if is_short => 0,
            "Query" | PROGRESS => invocations,
            _ => *count,
        };
        targets.extend((0..certain).map(|nth| Target(function, kind.clone(), nth)));
        // Under a lease this long, no message needs hiding.
        if kind == "Query" && *function != "api" {
            let hide = |nth| Target(function, "ChangeMessageVisibility".to_owned(), nth);
            targets.extend((0..invocations).map(hide));
        }
    }
    targets
}

/// Whether the call was made, and so the fault injected.
async fn survives(Target(function, wanted, nth): Target, fault: Fault) -> bool {
    let (world, injected) = (world("2").await, Arc::new(AtomicBool::new(false)));
    let (flag, mut seen) = (injected.clone(), 0..);
    world.aws.plan(move |call| {
        let is_target =
            call.function == function && kind(call) == wanted && seen.next() == Some(nth);
        flag.fetch_or(is_target, Ordering::SeqCst);
        is_target.then_some(fault)
    });
    run_and_check(&world).await;
    injected.load(Ordering::SeqCst)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_demo_ends_the_same_whichever_call_breaks() {
    let targets = targets().await;
    assert!(targets.len() > 60, "{targets:?}");
    let functions = BTreeSet::from_iter(targets.iter().map(|it| it.0));
    assert_eq!(
        Vec::from_iter(functions),
        [
            "api",
            "document",
            "read-webpage",
            "turn",
            "validate",
            "web-search"
        ]
    );
    let cases = targets
        .iter()
        .flat_map(|target| FAULTS.map(|fault| (target.clone(), fault)));
    let outcomes = stream::iter(sample(cases, 24)).map(async |(target, fault)| {
        for _ in 0..5 {
            match tokio::spawn(survives(target.clone(), fault)).await {
                Ok(true) => return,
                Ok(false) => {}
                Err(_) => panic!("{fault:?} at {target:?} changed the run"),
            }
        }
        panic!("{target:?} was never reached");
    });
    let count = outcomes.buffer_unordered(CASES_AT_ONCE).count().await;
    println!("{} calls, {count} cases", targets.len());
}
