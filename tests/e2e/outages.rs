//! Storage that fails for seconds on end. A living worker loses nothing.

use moratus_tests::aws::{AwsCall, Fault};
use moratus_tests::client::{each, outcomes, texts};
use moratus_tests::engines::MockEngines;
use moratus_tests::model::say;
use moratus_tests::world::{Setup, setup};
use serde_json::json;

const FAULTS: [Fault; 2] = [Fault::Throttled, Fault::ReplyLost];

/// With so long a lease, neither a redelivery nor `sweep` comes to the rescue.
fn unaided() -> Setup {
    setup().set("MORATUS_LEASE_SECONDS", "900")
}

#[tokio::test]
async fn a_paid_job_is_followed_though_its_ticket_meets_an_outage() {
    for fault in FAULTS {
        let engines = MockEngines::start().await;
        let setup = unaided().engines(&engines, ["fal"; 3]);
        let world = setup.start_without_script().await;
        let starts = |call: &AwsCall| call.mentions("ticket");
        world.aws.outage(fault, starts, AwsCall::is_write);
        let run = world.call("generate_image", json!({"prompt": "A"})).await;
        assert_eq!((outcomes(&run), engines.jobs().len()), (vec!["done"], 1));
        let calls = world.aws.take();
        assert!(calls.iter().filter(|call| starts(call)).count() > 1);
    }
}

#[tokio::test]
async fn an_answer_is_kept_whole_through_an_outage_at_its_claim_its_middle_or_its_end() {
    let cases = FAULTS.map(|fault| ["claimed", "One", "run_finished"].map(|at| (fault, at)));
    futures::future::join_all(cases.concat().into_iter().map(async |(fault, at)| {
        let world = unaided()
            .start(|_| say("One ").pause(300).text("two."))
            .await;
        let is_turn = |call: &AwsCall| call.function == "turn";
        world
            .aws
            .outage(fault, move |call| call.mentions(at), is_turn);
        let run = world.run(json!({"input": "Count"})).await;
        assert_eq!(texts(&run), ["One two."], "{fault:?} at {at}");
        assert_eq!(world.model.requests().len(), 1, "{fault:?} at {at}");
    }))
    .await;
}

#[tokio::test]
async fn a_document_is_written_once_through_an_outage_of_the_bucket() {
    let world = unaided().start_without_script().await;
    let is_put = |call: &AwsCall| call.operation == "S3 PUT";
    world.aws.outage(Fault::Throttled, is_put, is_put);
    let document = json!({"title": "T", "markdown": "Words."});
    let run = world.call("create_document", document).await;
    assert_eq!(each(&run["files"], "name"), json!(["T.docx"]));
    assert!(!world.table().await.concat().contains("released"));
}

#[tokio::test]
async fn a_job_that_cannot_be_counted_is_put_off_and_progress_holds_up_nothing() {
    let engines = MockEngines::start().await;
    let setup = unaided().engines(&engines, ["fal"; 3]);
    let world = setup.start_without_script().await;
    let mut is_put_off = false;
    world.aws.plan(move |call| {
        is_put_off |= call.mentions("parked");
        let is_hit = call.mentions("job_count") && !is_put_off || call.mentions("Saving");
        is_hit.then_some(Fault::Throttled)
    });
    let run = world.call("generate_image", json!({"prompt": "A"})).await;
    assert_eq!((outcomes(&run), engines.jobs().len()), (vec!["done"], 1));
}
