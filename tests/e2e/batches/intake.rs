//! The inbox, the intake queue and events.

use moratus_store::clock;
use moratus_store::queues::setting_for;
use moratus_tests::apps::{Access, MockApp, Revision};
use moratus_tests::aws::Fault;
use moratus_worker::{Consumer, Delivery};

use super::*;

async fn deliver(world: &World, message: impl ToString) {
    let queue = world
        .deployment
        .settings
        .text(&setting_for("intake"))
        .unwrap();
    let sending = aws_sdk_sqs::Client::new(&world.deployment.aws).send_message();
    sending
        .queue_url(queue)
        .message_body(message.to_string())
        .send()
        .await
        .unwrap();
}

async fn put(world: &World, key: &str, content: impl ToString) {
    world
        .services()
        .bucket
        .put_at(key, content.to_string().into())
        .await
        .unwrap();
}

fn uploaded(key: &str, sequencer: &str) -> Value {
    let detail = json!({"object": {"key": key, "sequencer": sequencer}});
    json!({"id": fastrand::u64(..).to_string(), "source": "aws.s3", "detail-type": "Object Created", "detail": detail})
}

async fn reply(world: &World, name: &str) -> Value {
    serde_json::from_slice(&object(world, &format!("outbox/{name}.json")).await).unwrap()
}

/// Once the queue has been worked through, which a last refused message shows.
async fn all_batches(world: &World) -> Vec<Value> {
    let mark = fastrand::u64(..).to_string();
    deliver(world, json!({"name": mark})).await;
    reply(world, &format!("_unknown/{mark}.error")).await;
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    list(&world.get("/v1/batches").await.json["items"]).to_vec()
}

#[tokio::test]
async fn a_file_in_the_inbox_starts_one_batch_for_each_upload() {
    let world = unswept().start(echo).await;
    let key = "inbox/first/yeni şirketler.csv";
    put(&world, key, "Company,Country\nTogg,TR\n").await;
    deliver(&world, uploaded(key, "1")).await;
    let refused = reply(&world, "first/yeni şirketler.csv.error").await;
    assert!(text(&refused["error"]["message"]).contains("`template`"));

    put(
        &world,
        "inbox/first/options.json",
        json!({"template": "Research {Company}"}),
    )
    .await;
    deliver(&world, uploaded("inbox/first/options.json", "2")).await;
    for spelled in [key, "inbox/first/yeni+%C5%9Firketler.csv", key] {
        deliver(&world, uploaded(spelled, "3")).await;
    }
    let started = reply(&world, "first/yeni şirketler.csv.started").await;
    let lines = object(
        &world,
        &format!("{}results.jsonl", text(&started["results"])),
    )
    .await;
    assert_eq!(
        serde_json::from_slice::<Value>(&lines).unwrap()["text"],
        "On Research Togg"
    );
    assert_eq!(all_batches(&world).await.len(), 1);
    let stale = world
        .services()
        .bucket
        .size_of("outbox/first/yeni şirketler.csv.error.json")
        .await;
    assert_eq!(stale.unwrap(), None);

    put(
        &world,
        &format!("{key}.options.json"),
        json!({"template": "{Country}"}),
    )
    .await;
    deliver(&world, uploaded(key, "4")).await;
    eventually("the second upload starts a batch", async || {
        list(&world.get("/v1/batches").await.json["items"]).len() >= 2
    })
    .await;
    let batches = all_batches(&world).await;
    assert_eq!(
        (
            batches.len(),
            text(&world.items(&batches[0]).await[0]["input"])
        ),
        (2, "TR")
    );
}

#[tokio::test]
async fn a_message_or_event_starts_one_batch_and_each_firing_another() {
    let app = MockApp::start(Revision::Stateless, Access::Open).await;
    let offer = json!({"mail": {"url": app.url()}}).to_string();
    let world = unswept()
        .short_lease()
        .set("MORATUS_APPS", &offer)
        .set("MORATUS_EVENT_OWNERS", "first")
        .start(echo)
        .await;
    // The first delivery dies once its batch is stored, and SQS brings it again.
    let mut crashes = [Fault::CrashAfter].into_iter();
    world.aws.plan(move |call| {
        (call.function == "intake" && call.operation == "TransactWriteItems")
            .then(|| crashes.next())?
    });
    deliver(
        &world,
        json!({"owner": "first", "name": "plain", "items": numbered(1)}),
    )
    .await;
    reply(&world, "first/plain.started").await;
    assert_eq!(all_batches(&world).await.len(), 1);

    put(&world, "lists/first/daily.txt", "One\nTwo\n").await;
    let request = json!({"owner": "first", "file": "lists/first/daily.txt"});
    for id in ["e1", "e1", "e2"] {
        deliver(
            &world,
            json!({"id": id, "detail-type": "moratus.moratus.batch", "detail": request}),
        )
        .await;
    }
    reply(&world, "first/e1.started").await;
    reply(&world, "first/e2.started").await;
    assert_eq!(all_batches(&world).await.len(), 3);
    let detail = json!({"owner": "second", "items": numbered(1)});
    deliver(
        &world,
        json!({"id": "e3", "detail-type": "moratus.moratus.batch", "detail": detail}),
    )
    .await;
    let refused = reply(&world, "_unknown/e3.error").await;
    assert_eq!(refused["error"]["code"], "forbidden");
    for firing in [
        "2030-01-01T02:00:00Z",
        "2030-01-01T02:00:00Z",
        "2030-01-02T02:00:00Z",
    ] {
        let mut request = request.clone();
        request["idempotency_key"] = format!("daily {firing}").into();
        deliver(&world, request).await;
        reply(
            &world,
            &format!("first/daily {}.started", firing.replace(':', " ")),
        )
        .await;
    }
    let batches = all_batches(&world).await;
    assert_eq!(
        (batches.len(), counts(&world.ended(&batches[0]).await)),
        (5, [2, 2, 0, 0])
    );
}

#[tokio::test]
async fn a_bad_request_leaves_its_error_in_the_outbox() {
    let world = unswept().start_without_script().await;
    put(&world, "lists/second/theirs.txt", "Secret").await;
    put(&world, "inbox/loose.txt", "One").await;
    deliver(&world, uploaded("inbox/loose.txt", "1")).await;
    assert!(
        text(&reply(&world, "_unknown/loose.txt.error").await["error"]["message"])
            .contains("inbox/OWNER/")
    );
    for (name, fields, says) in [
        (
            "foreign",
            json!({"file": "lists/second/theirs.txt"}),
            "lists/first/",
        ),
        (
            "upward",
            json!({"file": "lists/first/../second/theirs.txt"}),
            "lists/first/",
        ),
        (
            "missing",
            json!({"file": "lists/first/none.txt"}),
            "lists/first/",
        ),
        (
            "option",
            json!({"items": numbered(1), "colour": 1}),
            "/colour",
        ),
    ] {
        let mut message = fields;
        (message["owner"], message["name"]) = ("first".into(), format!("../{name}").into());
        deliver(&world, message).await;
        assert!(
            reply(&world, &format!("first/{name}.error"))
                .await
                .to_string()
                .contains(says),
            "{name}"
        );
    }
    assert!(all_batches(&world).await.is_empty());

    let dead = Delivery {
        id: "m1".into(),
        body: json!({"owner": "first"}).to_string(),
        receipt: String::new(),
        is_redelivery: false,
        deadline: clock::now(),
    };
    world.sweep().consume(dead).await.unwrap();
    assert_eq!(
        reply(&world, "first/m1.error").await["request"],
        r#"{"owner":"first"}"#
    );
}
