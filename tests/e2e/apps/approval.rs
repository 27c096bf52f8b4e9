//! Waiting for the owner's word.

use std::time::Duration;

use moratus_store::clock;
use moratus_tests::client::{list, outcomes, texts};
use moratus_tests::model::{call, say};

use super::*;

#[tokio::test]
async fn what_runs_is_exactly_what_was_shown() {
    let (world, app) = connected().await;
    let body = "Uzun bir ileti. ".repeat(1000);
    let run = waiting(
        &world,
        using(
            "mail__send",
            json!({"to": "a", "body": body, "copies": "2"}),
        ),
    )
    .await;
    let shown = tool_items(&run)[0];
    assert_eq!(
        shown["arguments"],
        json!({"to": "a", "body": body, "copies": 2})
    );
    assert!(shown["expires_at"].is_string() && app.acted().is_empty());
    assert_eq!(
        answer(&world.other_owner(), &run, json!({"approve": true}))
            .await
            .status,
        404
    );
    assert_eq!(
        answer(&world, &run, json!({"approve": "yes"})).await.status,
        400
    );
    let yes = || answer(&world, &run, json!({"approve": true}));
    for reply in futures::future::join_all([yes(), yes(), yes()]).await {
        assert_ne!(reply.expect(200)["status"], "waiting");
    }
    assert_eq!(outcomes(&world.finished(&run).await), ["done"]);
    assert_eq!(app.acted(), [shown["arguments"].clone()]);
    yes().await.expect(200);
    let contrary = answer(&world, &run, json!({"approve": false})).await;
    assert_eq!(contrary.refusal(), (409, "approval_closed"));
}

#[tokio::test]
async fn a_denial_reaches_the_model_with_its_reason() {
    let (world, app) = connected().await;
    let run = waiting(&world, mail()).await;
    answer(
        &world,
        &run,
        json!({"approve": false, "reason": "Wrong team."}),
    )
    .await
    .expect(200);
    let run = world.finished(&run).await;
    assert_eq!(
        (text(&run["status"]), outcomes(&run)),
        ("completed", vec!["denied"])
    );
    assert!(texts(&run)[0].contains("Wrong team."));
    assert_eq!(
        answer(&world, &run, json!({"approve": true})).await.status,
        409
    );
    let read = world.call("mail__read", json!({})).await;
    assert_eq!(
        answer(&world, &read, json!({"approve": true})).await.status,
        409
    );
    assert_eq!(app.acted(), [json!({})]);
}

#[tokio::test]
async fn a_wait_costs_nothing_and_survives_a_restart() {
    let (world, app) = connected().await;
    let mut body = mail();
    body["limits"] = json!({"max_seconds": 8});
    let run = waiting(&world, body).await;
    tokio::time::sleep(Duration::from_secs(9)).await;
    world.aws.take();
    world
        .sweep()
        .sweep(clock::now() + Duration::from_secs(6 * 86_400))
        .await
        .unwrap();
    let calls = world.aws.take();
    assert!(
        calls.iter().all(|call| call.body["IndexName"] == "due"),
        "{calls:?}"
    );

    let again = Setup {
        data: Some(world.stop()),
        ..allowing(&app)
    };
    tokio::time::sleep(Duration::from_millis(200)).await;
    let world = again.start(scenes::script).await;
    assert_eq!(world.get(&path(&run, "")).await.json, run);
    answer(&world, &run, json!({"approve": true}))
        .await
        .expect(200);
    let run = world.finished(&run).await;
    assert_eq!((outcomes(&run), app.acted().len()), (vec!["done"], 1));
}

#[tokio::test]
async fn an_unanswered_call_expires_as_a_denial() {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    let world = connect(
        allowing(&app)
            .short_lease()
            .set("MORATUS_APPROVAL_SECONDS", "1"),
        &app,
    )
    .await;
    let run = world.run(mail()).await;
    assert_eq!(
        (text(&run["status"]), outcomes(&run)),
        ("completed", vec!["denied"])
    );
    assert_eq!(
        answer(&world, &run, json!({"approve": true}))
            .await
            .refusal(),
        (409, "approval_closed")
    );
    assert!(app.acted().is_empty());
}

#[tokio::test]
async fn a_cancel_or_a_changed_app_stops_a_waiting_call() {
    let (world, app) = connected().await;
    let run = waiting(&world, mail()).await;
    let cancelled = world
        .post(&path(&run, "/cancel"), json!({}))
        .await
        .expect(200);
    assert_eq!(tool_items(&cancelled)[0]["state"], "cancelled");
    assert_eq!(
        answer(&world, &run, json!({"approve": true})).await.status,
        409
    );

    let run = waiting(&world, mail()).await;
    put(
        &world,
        "mail",
        json!({"url": app.url() + "?elsewhere", "token": TOKEN}),
    )
    .await
    .expect(200);
    answer(&world, &run, json!({"approve": true}))
        .await
        .expect(200);
    assert_eq!(outcomes(&world.finished(&run).await), ["app_disconnected"]);
    assert!(app.acted().is_empty());
}

#[tokio::test]
async fn each_call_of_a_step_has_its_own_answer_and_reads_do_not_wait() {
    let app = MockApp::start(Revision::Handshake, Access::Open).await;
    let world = allowing(&app).start(|asked| match asked.step() {
        0 => call("mail__send", json!({"to": "a"}))
            .call("mail__read", json!({}))
            .call("mail__send", json!({"to": "b"})),
        _ => say("Done."),
    });
    let world = world.await;
    put(&world, "mail", json!({"url": app.url()}))
        .await
        .expect(200);
    let run = world.start(json!({"input": "Go"})).await;
    let run = world
        .until(&run, |run| outcomes(run) == ["waiting", "done", "waiting"])
        .await;
    let decide = async |index: usize, approve: bool| {
        let route = format!(
            "/calls/{}/approval",
            text(&list(&run["items"])[index]["call_id"])
        );
        world
            .post(&path(&run, &route), json!({"approve": approve}))
            .await
            .expect(200);
    };
    decide(2, true).await;
    let half = world
        .until(&run, |run| outcomes(run) == ["waiting", "done", "done"])
        .await;
    assert_eq!(half["status"], "waiting");
    decide(0, false).await;
    assert_eq!(
        outcomes(&world.finished(&run).await),
        ["denied", "done", "done"]
    );
    assert_eq!(app.acted(), [json!({}), json!({"to": "b"})]);
}
