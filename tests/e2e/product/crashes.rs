//! A function's call gets one result, and a branch starts once, whatever breaks or races.

use futures::future::join_all;
use futures::{StreamExt, stream};
use moratus_tests::aws::{AwsCall, Fault};
use moratus_tests::matrix::{CASES_AT_ONCE, CRASHES, is_effect, named, sample};

use super::*;

/// A run replaces another, calls a function beside a search, and gets the result. The last of
/// `calls`, which are those of a sound play, is broken. Gives this play's calls.
async fn play(calls: &[AwsCall], fault: Option<Fault>) -> Vec<AwsCall> {
    let setup = setup().set("MORATUS_LEASE_SECONDS", fault.map_or("25", |_| "2"));
    let world = setup
        .start(|asked| match (asked.question(), asked.step()) {
            ("Old", _) => say("Old answer."),
            (_, 0) => call("find_order", json!({"number": "A-17"}))
                .call("web_search", json!({"query": "1"})),
            _ => say(text(&asked.results()[0]["content"][0]["text"])),
        })
        .await;
    let first = world.run(json!({"input": "Old"})).await;
    let second = world.go_on(&first, json!({"input": "Old"})).await;
    world.aws.take();
    world.aws.break_last(calls, fault, is_effect);
    let run = world
        .insist(
            "/v1/runs",
            json!({"input": "New", "replaces": second["id"], "functions": [find_order()]}),
        )
        .await;
    let run = waiting(&world, &run).await;
    let route = format!("/calls/{}/result", text(&tool_items(&run)[0]["call_id"]));
    world
        .insist(&path(&run, &route), json!({"content": "Shipped."}))
        .await;
    let run = world.finished(&run).await;
    assert_eq!(
        (outcomes(&run), texts(&run)),
        (vec!["done"; 2], vec!["Shipped."])
    );
    let runs = format!("/v1/conversations/{}/runs", text(&run["conversation_id"]));
    assert_eq!(
        each(&world.all_pages(&runs, 9).await, "parent_run_id"),
        json!([first["id"], first["id"], null])
    );
    world.aws.take().into_iter().filter(is_effect).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_branch_with_a_function_ends_the_same_whichever_write_or_send_breaks() {
    let calls = play(&[], None).await;
    // Their number varies: text may be logged apart from its reply, and an append may lose a race.
    for function in ["api", "turn", "validate", "web-search"] {
        assert!(calls.iter().any(|it| it.function == function), "{function}");
    }
    let cases = (0..calls.len()).flat_map(|nth| CRASHES.map(|fault| (nth, Some(fault))));
    let played = stream::iter(sample(cases, 10)).map(|(nth, fault)| {
        named(
            format!("{fault:?} at call {nth}"),
            play(&calls[..=nth], fault),
        )
    });
    let count = played.buffer_unordered(CASES_AT_ONCE).count().await;
    println!("{} calls, {count} cases", calls.len());
}

#[tokio::test(flavor = "multi_thread")]
async fn of_racing_results_and_branches_one_wins() {
    let world = setup().start(scenes::script).await;
    let winners = |replies: &[Reply], status| {
        assert!(
            replies.iter().all(|it| [status, 409].contains(&it.status)),
            "{replies:?}"
        );
        Vec::from_iter((0..replies.len()).filter(|at| replies[*at].status == status))
    };
    let mut run = world.run(json!({"input": "Item"})).await;
    for _ in 0..3 {
        let body = json!({"input": "Where", "replaces": run["id"], "functions": [find_order()]});
        let starts = join_all((0..6).map(|_| world.post("/v1/runs", body.clone()))).await;
        let [started] = winners(&starts, 202)[..] else {
            panic!("{starts:?}")
        };
        run = waiting(&world, &starts[started].json).await;
        let results = join_all((0..6).map(|nth| {
            give(
                &world,
                &run,
                0,
                "result",
                json!({"content": nth.to_string()}),
            )
        }))
        .await;
        let [given] = winners(&results, 200)[..] else {
            panic!("{results:?}")
        };
        assert_eq!(texts(&world.finished(&run).await)[1], given.to_string());
    }
    run = waiting(
        &world,
        &world
            .start(json!({"input": "Where", "functions": [find_order()]}))
            .await,
    )
    .await;
    let cancel = path(&run, "/cancel");
    let (given, _) = tokio::join!(
        give(&world, &run, 0, "result", json!({"content": "a"})),
        world.post(&cancel, json!({}))
    );
    let ended = world.finished(&run).await;
    assert!(
        [(200, "done"), (409, "cancelled")].contains(&(given.status, outcomes(&ended)[0])),
        "{ended}"
    );
}
