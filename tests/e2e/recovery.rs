//! Leases, deadlines, lost messages and large logs.

use moratus_core::decide::{Command, Report};
use moratus_core::ids::{Owner, RunId};
use moratus_core::work::Work;
use moratus_tests::aws::Fault;
use moratus_tests::client::{each, eventually, list, outcomes, path, text, texts};
use moratus_tests::model::{call, say};
use moratus_tests::world::setup;
use serde_json::{Value, json};

fn id_of(run: &Value) -> RunId {
    RunId::parse(&Owner::of_key("first"), text(&run["id"])).unwrap()
}

#[tokio::test]
async fn a_slow_step_that_is_delivered_again_runs_once() {
    let world = setup()
        .set("MORATUS_LEASE_SECONDS", "4")
        .start(|_| say("Slow ").pause(10_000).text("answer."))
        .await;
    // Each message is sent twice, and the heartbeat cannot keep a message hidden.
    world.aws.plan(|call| match call.operation.as_str() {
        "SendMessage" if call.function == "api" => Some(Fault::Doubled),
        "ChangeMessageVisibility" => Some(Fault::Throttled),
        _ => None,
    });
    let run = world.run(json!({"input": "Hi"})).await;
    assert_eq!(texts(&run), ["Slow answer."]);
    assert_eq!(world.model.requests().len(), 1);
}

#[tokio::test]
async fn a_worker_that_loses_its_lease_is_stopped_and_its_text_discarded() {
    let world = setup()
        .short_lease()
        .start(|asked| {
            if asked.number == 0 {
                say("Stale").hang()
            } else {
                say("Fresh")
            }
        })
        .await;
    world.aws.plan(|call| {
        let is_heartbeat = call.operation == "ChangeMessageVisibility"
            || (call.operation == "PutItem" && !call.is_append());
        is_heartbeat.then_some(Fault::Throttled)
    });
    let run = world.run(json!({"input": "Hi"})).await;
    assert_eq!(texts(&run), ["Fresh"]);
    let types = each(&json!(world.events(&run).await), "type");
    assert_eq!(
        types,
        json!([
            "run_started",
            "text",
            "text_discarded",
            "text",
            "run_finished"
        ])
    );
    eventually("the stale worker hangs up", async || {
        world.model.open_streams() == 0
    })
    .await;
}

#[tokio::test]
async fn a_step_stops_cleanly_before_the_function_s_deadline() {
    let mut setup = setup().set("MORATUS_LEASE_SECONDS", "900");
    setup.functions.time_out_after(8);
    // With so long a lease, only the worker's own release can let the second attempt start.
    let world = setup
        .start(|asked| {
            if asked.number == 0 {
                say("Endless").hang()
            } else {
                say("Short")
            }
        })
        .await;
    assert_eq!(texts(&world.run(json!({"input": "Hi"})).await), ["Short"]);
}

#[tokio::test]
async fn a_call_that_kills_every_worker_gets_an_error_and_the_run_goes_on() {
    let document = json!({"title": "a", "markdown": "b"});
    let world = setup()
        .short_lease()
        .start(move |asked| {
            if asked.step() == 0 {
                call("create_document", document.clone())
            } else {
                say("Sorry.")
            }
        })
        .await;
    world.aws.plan(|call| {
        (call.function == "document" && call.operation == "S3 PUT").then_some(Fault::CrashBefore)
    });
    let run = world.run(json!({"input": "Write."})).await;
    assert_eq!(
        (outcomes(&run), texts(&run)),
        (vec!["internal"], vec!["Sorry."])
    );
}

#[tokio::test]
async fn sweep_starts_a_run_whose_first_message_was_never_sent() {
    let world = setup().short_lease().start(|_| say("Found.")).await;
    world.aws.plan(|call| {
        (call.function == "api" && call.operation == "SendMessage").then_some(Fault::Throttled)
    });
    assert_eq!(texts(&world.run(json!({"input": "Hi"})).await), ["Found."]);
}

#[tokio::test]
async fn a_dead_letter_prompts_a_recheck_and_fails_nothing() {
    let world = setup()
        .set("MORATUS_LEASE_SECONDS", "900")
        .start(|_| say("Found."))
        .await;
    world.aws.plan(|call| {
        (call.function == "api" && call.operation == "SendMessage").then_some(Fault::Throttled)
    });
    let started = world.start(json!({"input": "Hi"})).await;
    let (_, _, message) = world.sends().pop().unwrap();
    let turn = world.deployment.settings.text("MORATUS_QUEUE_TURN");
    let dead = turn.unwrap().replace("/turn", "/dead-letters");
    let sqs = aws_sdk_sqs::Client::new(&world.deployment.aws);
    for body in ["not a message".to_owned(), message.to_string()] {
        sqs.send_message()
            .queue_url(&dead)
            .message_body(body)
            .send()
            .await
            .unwrap();
    }
    eventually("the model is asked", async || {
        !world.model.requests().is_empty()
    })
    .await;
    assert_eq!(texts(&world.finished(&started).await), ["Found."]);
    assert!(world.sends().iter().any(|(from, ..)| *from == "sweep"));
}

#[tokio::test]
async fn a_log_past_an_item_s_and_a_query_s_size_is_read_whole() {
    let world = setup()
        .set("MORATUS_LEASE_SECONDS", "900")
        .start(|_| say("Start ").hang())
        .await;
    let started = world.start(json!({"input": "Hi"})).await;
    world.until(&started, |run| texts(run) == ["Start "]).await;
    let store = world.services().store;
    let mut run = store.load(&id_of(&started)).await.unwrap().unwrap();
    let attempt = run.attempts(&Work::Step(1)).holder.unwrap();
    let pieces = (0..200)
        .map(|n| format!("{n:ğ>3000}"))
        .chain(["ş".repeat(300_000)]);
    for piece in pieces.clone() {
        let (work, attempt, report) = (
            Work::Step(1),
            attempt.clone(),
            Box::new(Report::Text(piece)),
        );
        run = store
            .update(
                run,
                &Command::Report {
                    work,
                    attempt,
                    report,
                },
            )
            .await
            .unwrap();
    }

    let ended = world
        .post(&path(&started, "/cancel"), json!({}))
        .await
        .expect(200);
    assert!(texts(&ended) == [format!("Start {}", pieces.collect::<String>())]);
    let first_page = world.get(&path(&ended, "/events")).await.expect(200);
    assert!(list(&first_page["events"]).len() < 200 && first_page["done"] == false);
    assert_eq!(world.events(&ended).await.len(), 204);
}
