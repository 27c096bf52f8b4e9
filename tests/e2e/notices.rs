//! Webhooks and events.

use moratus_store::clock;
use moratus_tests::apps::{Access, MockApp, Revision};
use moratus_tests::aws::Fault;
use moratus_tests::batches::numbered;
use moratus_tests::client::{eventually, path, text};
use moratus_tests::listener::Listener;
use moratus_tests::scenes;
use moratus_tests::world::{Setup, World, setup};
use serde_json::{Value, json};

fn allowing(listener: &Listener) -> Setup {
    let setup = setup().set("MORATUS_LEASE_SECONDS", "900");
    setup.set(
        "MORATUS_SERVICE_ALLOW",
        &listener.server.address.to_string(),
    )
}

async fn all_told(world: &World) {
    eventually("no notice is left", async || {
        !world.table().await.concat().contains("notice#")
    })
    .await;
}

#[tokio::test]
async fn a_wait_and_every_kind_of_end_are_told_once() {
    let (listener, app) = (
        Listener::start(&[]).await,
        MockApp::start(Revision::Stateless, Access::Open).await,
    );
    let offer = json!({"mail": {"url": app.url()}}).to_string();
    let world = allowing(&listener)
        .set("MORATUS_APPS", &offer)
        .start(scenes::script)
        .await;
    let told = |mut body: Value| {
        (body["webhook_url"], body["metadata"]) = (listener.url().into(), json!({"ref": 7}));
        body
    };
    let run = world.start(told(json!({"input": "Mail"}))).await;
    let (_, waiting) = listener.heard(1).await.remove(0);
    assert_eq!(
        waiting["data"],
        json!({"id": run["id"], "status": "waiting", "metadata": {"ref": 7}})
    );
    world
        .post(&path(&run, "/cancel"), json!({}))
        .await
        .expect(200);
    listener.heard(2).await;
    world.run(told(json!({"input": "Refuse"}))).await;
    listener.heard(3).await;
    world
        .run(told(json!({"tool_call": {"name": "mail__read"}})))
        .await;
    listener.heard(4).await;
    world.batch(told(json!({"items": numbered(3)}))).await;
    all_told(&world).await;
    let heard = listener.heard(5).await.into_iter();
    let heard =
        heard.map(|(_, body)| format!("{} {}", text(&body["type"]), text(&body["data"]["status"])));
    let expected = "run.waiting waiting, run.finished cancelled, run.finished failed, run.finished completed, batch.finished completed";
    assert_eq!(Vec::from_iter(heard).join(", "), expected);
}

#[tokio::test]
async fn a_webhook_is_tried_again_under_one_id_until_it_is_taken_or_gone() {
    for statuses in [&[500, 307, 204], &[429, 404, 410]] {
        let listener = Listener::start(statuses).await;
        let world = allowing(&listener)
            .set("MORATUS_EVENT_BUS", "bus")
            .start(scenes::script)
            .await;
        let run = world
            .run(json!({"input": "Item", "webhook_url": listener.url()}))
            .await;
        all_told(&world).await;
        let heard = listener.heard(3).await;
        let ((first, body), (last, again)) = (&heard[0], &heard[2]);
        assert_eq!(
            (heard.len(), &first["webhook-id"], body),
            (3, &last["webhook-id"], again)
        );
        assert_ne!(first["webhook-signature"], last["webhook-signature"]);

        let events = world
            .aws
            .take()
            .into_iter()
            .filter(|call| call.operation == "PutEvents");
        let [event] = &Vec::from_iter(events.map(|call| call.body["Entries"][0].clone()))[..]
        else {
            panic!("the event was repeated with the webhook");
        };
        let detail: Value = text(&event["Detail"]).parse().unwrap();
        assert_eq!(
            [&event["DetailType"], &detail["owner"]],
            ["run.finished", "key:first"]
        );
        assert_eq!(detail["data"]["id"], run["id"]);
    }
}

#[tokio::test]
async fn a_notice_whose_message_is_lost_is_found_by_sweep() {
    let listener = Listener::start(&[]).await;
    let world = allowing(&listener).start(scenes::script).await;
    let is_lost = |call: &moratus_tests::aws::AwsCall| {
        call.function == "turn" && text(&call.body["QueueUrl"]).ends_with("notify")
    };
    world
        .aws
        .plan(move |call| is_lost(call).then_some(Fault::CrashBefore));
    world
        .run(json!({"input": "Item", "webhook_url": listener.url()}))
        .await;
    world.sweep().sweep(clock::now()).await.unwrap();
    assert_eq!(listener.heard(1).await[0].1["type"], "run.finished");
}

#[tokio::test]
async fn a_webhook_passes_the_guard_and_each_owner_has_a_secret() {
    let (listener, world) = (
        Listener::start(&[]).await,
        setup().start_without_script().await,
    );
    for url in [
        listener.url(),
        world.web.url("/hook"),
        "ftp://example.org".into(),
    ] {
        let refused = world
            .post("/v1/runs", json!({"input": "x", "webhook_url": url}))
            .await;
        assert_eq!(refused.refusal(), (400, "blocked_address"));
    }
    let own = world.get("/v1/me").await.json["webhook_secret"].take();
    assert!(text(&own).starts_with("whsec_"));
    assert_eq!(own, world.get("/v1/me").await.json["webhook_secret"]);
    assert_ne!(
        own,
        world.other_owner().get("/v1/me").await.json["webhook_secret"]
    );
}
