//! A writing tool runs at most once, whatever breaks.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use moratus_tests::apps::Mishap;
use moratus_tests::aws::{AwsCall, Fault};
use moratus_tests::client::{eventually, outcomes};
use moratus_tests::matrix::{CASES_AT_ONCE, is_full, named, sample};

use super::*;

const FAULTS: [Fault; 3] = [Fault::CrashBefore, Fault::CrashAfter, Fault::ReplyLost];

/// Breaks the last of `calls`, which are those of the gate, the executor and the approval in a
/// sound run. Gives the outcome, how often the app acted, and this run's calls.
async fn play(calls: &[AwsCall], fault: Option<Fault>) -> (String, usize, Vec<AwsCall>) {
    let app = MockApp::start(Revision::Handshake, Access::Token).await;
    let setup = match fault {
        None => allowing(&app).set("MORATUS_LEASE_SECONDS", "25"),
        Some(_) => allowing(&app).short_lease(),
    };
    let world = connect(setup, &app).await;
    let is_counted = |call: &AwsCall| match call.function {
        "api" => call.body.to_string().contains("answered") || call.operation == "SendMessage",
        function => ["validate", "connected-app"].contains(&function),
    };
    world.aws.take();
    world.aws.break_last(calls, fault, is_counted);
    let call = json!({"name": "mail__send", "arguments": {"to": "a"}});
    let run = world.insist("/v1/runs", json!({"tool_call": call})).await;
    let run = world.until(&run, |run| run["status"] == "waiting").await;
    assert!(app.acted().is_empty());
    let route = format!("/calls/{}/approval", text(&tool_items(&run)[0]["call_id"]));
    world
        .insist(&path(&run, &route), json!({"approve": true}))
        .await;
    let run = world.finished(&run).await;
    let (outcome, acted) = (outcomes(&run)[0].to_owned(), app.acted().len());
    let is_sound =
        (outcome == "done" && acted == 1) || (outcome == "outcome_unknown" && acted <= 1);
    assert!(is_sound, "acted {acted} times: {run}");
    let mut calls = world.aws.take();
    calls.retain(is_counted);
    (outcome, acted, calls)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_app_acts_at_most_once_wherever_the_crash() {
    let (.., calls) = play(&[], None).await;
    let cases = (0..calls.len()).flat_map(|nth| FAULTS.map(|fault| (nth, Some(fault))));
    let played = stream::iter(sample(cases, 10)).map(|(nth, fault)| {
        named(
            format!("{fault:?} at call {nth}"),
            play(&calls[..=nth], fault),
        )
    });
    let endings = played
        .buffer_unordered(CASES_AT_ONCE)
        .map(|(outcome, acted, _)| format!("{outcome} after {acted}"));
    let expected = [
        "done after 1",
        "outcome_unknown after 0",
        "outcome_unknown after 1",
    ];
    let endings = endings.collect::<BTreeSet<_>>().await;
    if is_full() {
        assert_eq!(endings, expected.map(String::from).into());
    }
}

#[tokio::test]
async fn a_write_is_sent_again_only_if_the_app_turned_it_away_and_a_read_always() {
    for revision in [Revision::Stateless, Revision::Handshake] {
        let app = MockApp::start(revision, Access::Token).await;
        let world = connect(allowing(&app), &app).await;
        for (mishap, write, reads) in [
            (Mishap::TurnedAway(429), "done", 1),
            (Mishap::TurnedAway(404), "done", 1),
            (Mishap::ActsThenStatus(500), "outcome_unknown", 2),
            (Mishap::ActsThenStatus(504), "outcome_unknown", 2),
            (Mishap::ActsThenBreaksOff, "outcome_unknown", 2),
        ] {
            let case = format!("{revision:?}, {mishap:?}");
            app.state().mishaps.push_back(mishap);
            assert_eq!(outcomes(&approved(&world, mail()).await), [write], "{case}");
            assert_eq!(app.state().acted.drain(..).count(), 1, "{case}");
            app.state().mishaps.push_back(mishap);
            assert_eq!(
                outcomes(&world.call("mail__read", json!({})).await),
                ["done"],
                "{case}"
            );
            assert_eq!(app.state().acted.drain(..).count(), reads, "{case}");
        }
    }
}

#[tokio::test]
async fn an_app_that_is_down_fails_a_write_for_certain_and_a_cancel_leaves_it_unknown() {
    let (world, app) = connected().await;
    app.state().is_down = true;
    assert_eq!(
        outcomes(&approved(&world, mail()).await),
        ["provider_error"]
    );
    app.state().is_down = false;
    app.state().mishaps.push_back(Mishap::ActsThenHangs);
    let run = waiting(&world, mail()).await;
    answer(&world, &run, json!({"approve": true}))
        .await
        .expect(200);
    eventually("the app acts", async || app.acted().len() == 1).await;
    let run = world
        .post(&path(&run, "/cancel"), json!({}))
        .await
        .expect(200);
    assert_eq!(outcomes(&run), ["outcome_unknown"]);
}
