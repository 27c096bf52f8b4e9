//! What a step, a follow-up and a long chat cost in AWS requests.

use std::collections::HashMap;

use axum::extract::Query;
use axum::routing::get;
use axum::{Json, Router};
use moratus_tests::aws::AwsCall;
use moratus_tests::charges::{Charges, Meter};
use moratus_tests::client::{each, outcomes, texts};
use moratus_tests::matrix::is_full;
use moratus_tests::model::{Asked, Say, call, say};
use moratus_tests::world::{Setup, World, setup};
use serde_json::{Value, json};

async fn charges_of_searches(steps: usize) -> Charges {
    let (meter, mut setup) = (Meter::start().await, setup());
    setup.meter = Some(meter.clone());
    let script = setup.start(move |asked| match asked.step() {
        step if step < steps => call(
            "web_search",
            json!({"query": (100 + step * 10).to_string()}),
        ),
        _ => say("Done."),
    });
    let world = script.await;
    meter.take();
    let run = world.run(json!({"input": "Search"})).await;
    assert_eq!(outcomes(&run), vec!["done"; steps]);
    meter.take()
}

#[tokio::test]
async fn a_late_step_writes_no_more_than_an_early_one() {
    let (short, long) = tokio::join!(charges_of_searches(4), charges_of_searches(24));
    // The prompt, the check, and the search's result, which is compressed to one unit.
    // The reply and its two counts are a transaction, which costs double.
    let each_later = (long.write_units - short.write_units) / 20.0;
    assert!((8.9..=9.1).contains(&each_later), "{short:?} {long:?}");
    assert_eq!((long.bucket_writes, long.bucket_reads), (0.0, 0.0));
}

/// One step with this many searches, each for `hits` new pages, and then an answer.
fn searches(count: usize, hits: usize) -> impl Fn(&Asked) -> Say {
    move |asked| match (asked.question(), asked.step()) {
        ("Search", 0) => (0..count).fold(say(""), |step, nth| {
            let query = (1 + nth * hits).to_string();
            step.call("web_search", json!({"query": query, "max_results": hits}))
        }),
        ("Again", 0) => call("web_search", json!({"query": "700", "max_results": 1})),
        _ => say("Done.[^3]"),
    }
}

/// The usual mock's results name its own port, which changes at a restart.
fn with_lasting_addresses() -> Setup {
    let search = async |Query(query): Query<HashMap<String, String>>| {
        let first: usize = query["q"].parse().unwrap();
        let hit = |nth| json!({"url": format!("https://example.org/{nth}")});
        Json(json!({"results": Value::from_iter((first..first + 20).map(hit))}))
    };
    setup().web(Router::new().route("/search", get(search)))
}

/// A new process has no run in its cache.
async fn restarted(world: World, script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> World {
    let data = Some(world.stop());
    Setup {
        data,
        ..with_lasting_addresses()
    }
    .start(script)
    .await
}

#[tokio::test]
async fn a_tool_step_makes_19_requests() {
    let script = |asked: &Asked| match asked.step() {
        step @ ..10 => call("web_search", json!({"query": (step * 10).to_string()})),
        _ => say("Done."),
    };
    let world = setup().start(script).await;
    world.run(json!({"input": "Search"})).await;
    let mut calls = world.aws.take();
    calls.retain(|call| !["api", "sweep"].contains(&call.function));
    let is_check_sent = |call: &AwsCall| call.operation == "SendMessage" && call.mentions("check");
    let steps = Vec::from_iter(calls.split_inclusive(is_check_sent).map(<[_]>::len));
    // A slow step adds looks for a cancel. Each of a step's three messages is also received and deleted.
    assert_eq!(steps[1..10].iter().min().unwrap() + 3 * 2, 19, "{steps:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_step_s_calls_cost_the_same_however_many_and_those_past_the_limit_are_refused_once() {
    let setup = setup()
        .set("MORATUS_MAX_TOOL_CALLS", "1000")
        .set("MORATUS_LEASE_SECONDS", "900");
    let world = setup.start(searches(300, 1)).await;
    let run = world.run(json!({"input": "Search"})).await;
    assert_eq!(
        outcomes(&run),
        [vec!["done"; 256], vec!["too_large"]].concat()
    );
    assert_eq!(world.model.requests().len(), 2);
    assert_eq!(world.web.requests("/search").len(), 256);
    let is_append = |call: &&AwsCall| call.function == "web-search" && call.is_append();
    let appends = world.aws.take().iter().filter(is_append).count();
    // A result each and at most a claim, and hardly a lost race.
    assert!(appends < 256 * 2 + 20, "{appends}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_follow_up_after_1000_sources_writes_a_few_rows_and_keeps_their_numbers() {
    let world = with_lasting_addresses().start(searches(50, 20)).await;
    let first = world.run(json!({"input": "Search"})).await;
    world.aws.take();
    world.go_on(&first, json!({"input": "Thanks"})).await;
    let calls = world.aws.take();
    let writes = calls
        .iter()
        .filter(|it| it.function == "api" && it.is_write());
    assert!(writes.count() <= 5);

    let world = restarted(world, searches(0, 0)).await;
    let third = world.go_on(&first, json!({"input": "Again"})).await;
    let found = |number: usize| &first["sources"][number - 1];
    let known = (1..=1000).find(|it| found(*it)["url"] == third["sources"][1]["url"]);
    assert_eq!(third["sources"][0]["url"], found(3)["url"]);
    assert_eq!(each(&third["sources"], "source"), json!([3, known]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cold_200th_turn_reads_one_row_for_each_run_that_it_shows() {
    let answer = |_: &Asked| {
        let half = "Uzun bir cevabın yarısı. ".repeat(40);
        let piece = || json!({"content": half});
        say("").delta(piece()).pause(10).delta(piece())
    };
    let world = setup().start(answer).await;
    let first = world.run(json!({"input": "Turn 1"})).await;
    let mut last = first.clone();
    let turns = if is_full() { 200 } else { 25 };
    for turn in 2..turns {
        last = world
            .go_on(&first, json!({"input": format!("Turn {turn}")}))
            .await;
    }
    let warm = world.model.requests().pop().unwrap();

    let world = restarted(world, |_| say("Done.")).await;
    world.go_on(&first, json!({"input": "Last"})).await;
    let cold = world.model.requests().pop().unwrap();
    let before = warm.messages().len();
    assert_eq!(cold.messages()[1..before], warm.messages()[1..]);
    assert_eq!(cold.messages()[before]["content"], texts(&last)[0]);
    let shown = cold.roles().iter().filter(|it| **it == "assistant").count();
    let calls = world.aws.take();
    let own_log = format!("log#{turns:010}");
    let is_read = |it: &&AwsCall| ["Query", "GetItem", "S3 GET"].contains(&&*it.operation);
    let reads = calls
        .iter()
        .filter(|it| it.function == "turn" && !it.mentions(&own_log) && !it.mentions("day#"));
    let reads = Vec::from_iter(reads.filter(is_read));
    let digests = reads.iter().filter(|it| it.mentions("digest#")).count();
    // The one other read is of the summary.
    assert!(
        shown > 20 && digests == shown && reads.len() <= shown + 1,
        "{shown}: {reads:?}"
    );
}
