//! A job, with each AWS call of its engine and of the gate broken in turn.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use moratus_tests::aws::Fault;
use moratus_tests::client::{list, outcomes};
use moratus_tests::engines::PNG;
use moratus_tests::matrix::{CASES_AT_ONCE, is_full, named, sample};

use super::{FAL, OPENAI, REPLICATE, make, row, with};

const FAULTS: [Fault; 3] = [Fault::CrashBefore, Fault::CrashAfter, Fault::ReplyLost];

/// Gives the call's outcome, the provider's count of jobs, and how many calls were made.
async fn play(providers: [&str; 3], nth: usize, fault: Option<Fault>) -> (String, usize, usize) {
    let (setup, engines) = with(providers).await;
    // On a busy machine a short lease can run out under a living worker, which is a crash too.
    let setup = match fault {
        None | Some(Fault::ReplyLost) => setup.set("MORATUS_LEASE_SECONDS", "25"),
        Some(_) => setup.short_lease(),
    };
    let world = setup.start_without_script().await;
    let is_counted = |function| ["validate", "image"].contains(&function);
    let mut seen = 0..;
    world
        .aws
        .plan(move |call| fault.filter(|_| is_counted(call.function) && seen.next() == Some(nth)));
    let run = make(&world, "image", "A").await;
    let (outcome, jobs) = (outcomes(&run)[0], engines.jobs().len());
    let case = format!("{fault:?} at call {nth} on {providers:?}: {run}");
    if outcome == "done" {
        assert_eq!((jobs, list(&run["files"]).len()), (1, 1), "{case}");
        assert!(
            world
                .download(&run["files"][0])
                .await
                .bytes()
                .await
                .unwrap()
                == PNG
        );
    } else {
        assert!(outcome == "outcome_unknown" && jobs <= 1, "{case}");
        assert_eq!(row(&run)["label"], "Outcome unknown");
        assert_ne!(fault, Some(Fault::ReplyLost), "{case}");
        let was_followed = engines.jobs().iter().any(|job| job.looks > 0);
        assert!(!was_followed, "a job with a ticket was lost: {case}");
    }
    let calls = world.aws.take().into_iter();
    (
        outcome.to_owned(),
        jobs,
        calls.filter(|call| is_counted(call.function)).count(),
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn the_provider_sees_at_most_one_submit_wherever_the_crash() {
    for providers in [FAL, REPLICATE, OPENAI] {
        let (.., calls) = play(providers, 0, None).await;
        let cases = (0..calls).flat_map(|nth| FAULTS.map(|fault| (nth, Some(fault))));
        let played = stream::iter(sample(cases, 5)).map(|(nth, fault)| {
            let name = format!("{fault:?} at call {nth} on {providers:?}");
            named(name, play(providers, nth, fault))
        });
        let endings = played
            .buffer_unordered(CASES_AT_ONCE)
            .map(|(outcome, jobs, _)| format!("{outcome} after {jobs}"));
        let expected = [
            "done after 1",
            "outcome_unknown after 0",
            "outcome_unknown after 1",
        ];
        let endings = endings.collect::<BTreeSet<_>>().await;
        if is_full() {
            assert_eq!(endings, expected.map(String::from).into());
        }
        println!("{providers:?}: {calls} calls");
    }
}
