use futures::{StreamExt, stream};
use moratus_tests::aws::{AwsCall, Fault};
use moratus_tests::matrix::{CASES_AT_ONCE, CRASHES, is_effect, named, sample};

use super::*;

/// Two researchers share a page, and a third fails. The last of `calls`, which are those of a sound
/// play, is broken. Gives this play's calls.
async fn play(calls: &[AwsCall], fault: Option<Fault>) -> Vec<AwsCall> {
    let setup = setup().set("MORATUS_LEASE_SECONDS", fault.map_or("25", |_| "2"));
    let world = setup.start(script).await;
    world.aws.break_last(calls, fault, is_effect);
    let run = world
        .finished(&world.insist("/v1/runs", request("1 3 fail")).await)
        .await;
    assert_eq!(outcomes(&run), ["done", "done", "research_failed"], "{run}");
    assert!(texts(&run)[1].ends_with(GAP));
    assert_eq!(
        each(&run["warnings"], "code"),
        json!(["research_incomplete"])
    );
    assert_eq!(each(&run["sources"], "source"), json!([1, 2, 3, 4, 5]));
    let figures = world.get(&path(&run, "/figures")).await.json;
    assert_eq!(
        each(&figures["items"], "status"),
        json!(vec!["supported"; 2])
    );
    // Only a step that was taken over is asked for again. Its lost request is counted in the same transaction.
    let calls = world.aws.take();
    let takeovers = calls
        .iter()
        .filter(|it| it.is_write() && it.mentions("released"));
    assert!(world.model.requests().len() <= 10 + takeovers.count());
    let me = world.get("/v1/me").await.json;
    assert_eq!(tokens(&me["usage"]), tokens(&run["usage"]));
    assert_eq!([&me["usage"]["calls"], &me["usage"]["active_runs"]], [8, 0]);
    calls.into_iter().filter(is_effect).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_family_ends_the_same_whichever_write_or_send_breaks() {
    let calls = play(&[], None).await;
    let cases = (0..calls.len()).flat_map(|nth| CRASHES.map(|fault| (nth, Some(fault))));
    let played = stream::iter(sample(cases, 12)).map(|(nth, fault)| {
        named(
            format!("{fault:?} at call {nth}"),
            play(&calls[..=nth], fault),
        )
    });
    // A family holds three leases at once. On a busy machine, more would take each other over for ever.
    let count = played.buffer_unordered(CASES_AT_ONCE / 3).count().await;
    println!("{} calls, {count} cases", calls.len());
}
