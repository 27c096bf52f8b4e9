//! A batch over HTTP, from its start to its deletion.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::join_all;
use moratus_store::DAY;
use moratus_store::clock;
use moratus_tests::apps::{Access, MockApp, Revision};
use moratus_tests::client::{outcomes, path};
use moratus_tests::model::{refuse, say};
use moratus_tests::scenes;

use super::*;

#[tokio::test]
async fn each_item_is_a_run_and_they_list_in_order() {
    let world = unswept().start(echo).await;
    let mut items = numbered(120);
    items[1]["id"] = "second".into();
    let batch = world
        .batch(json!({"items": items, "instructions": "Be brief.", "metadata": {"a": 1}}))
        .await;
    assert_eq!(
        (text(&batch["status"]), counts(&batch)),
        ("completed", [120, 120, 0, 0])
    );
    assert_eq!(
        batch["usage"],
        json!({"input_tokens": 12_000, "output_tokens": 2400})
    );
    assert!(batch["results"]["archive"].is_null());
    let items = world.items(&batch).await;
    assert_eq!(list(&each(&items, "id"))[..3], ["1", "second", "3"]);
    assert_eq!(
        each(&items, "text"),
        Value::from_iter((1..=120).map(|n| format!("On Item {n}")))
    );
    assert!(
        world
            .model
            .requests()
            .iter()
            .all(|asked| asked.sent.text.contains("Be brief."))
    );
    assert_eq!(world.get("/v1/batches").await.json["items"], json!([batch]));

    let run = world.finished(&json!({"id": items[7]["run_id"]})).await;
    assert_eq!(run["metadata"], json!({"a": 1}));
    assert_eq!(
        world.get("/v1/conversations").await.json["items"],
        json!([])
    );
    world.go_on(&run, json!({"input": "More"})).await;
    assert_eq!(
        list(&world.get("/v1/conversations").await.json["items"]).len(),
        1
    );
    let usage = &world.get("/v1/me").await.json["usage"];
    assert_eq!([&usage["active_runs"], &usage["input_tokens"]], [0, 12_100]);
}

#[tokio::test]
async fn a_bad_request_or_a_dry_run_starts_nothing() {
    let world = unswept().start_without_script().await;
    for (body, path) in [
        (json!({}), "/items"),
        (json!({"items": []}), "/items"),
        (json!({"items": numbered(10_001)}), "/items"),
        (json!({"items": [{"input": " "}]}), "/items/0/input"),
        (
            json!({"items": [{"input": "a"}, {"input": "b", "id": 1}]}),
            "/items/1/id",
        ),
        (json!({"items": numbered(1), "tools": ["none"]}), "/tools/0"),
        (
            json!({"items": numbered(1), "conversation_id": "c"}),
            "/conversation_id",
        ),
        (
            json!({"items": numbered(1), "output_schema": {"type": "array"}}),
            "/output_schema",
        ),
    ] {
        let refused = world.post("/v1/batches", body).await.expect(400);
        assert_eq!(refused["error"]["details"][0]["path"], path);
    }
    let file = "Leads\n\nCOMPANY;Country\nTogg;TR\n;DE\n".as_bytes();
    let unnamed = world.upload("leads.csv", file, json!({})).await.expect(400);
    assert!(text(&unnamed["error"]["message"]).contains("COMPANY, Country"));
    let options = json!({"template": "Research {company}", "dry_run": true});
    let preview = world.upload("leads.csv", file, options).await.expect(200);
    assert_eq!(
        each(&preview["items"], "status"),
        json!(["queued", "failed"])
    );
    assert_eq!(
        [
            &preview["items"][0]["input"],
            &preview["errors"][0]["message"]
        ],
        ["Research Togg", "Row 5: `COMPANY` is empty."]
    );
    assert_eq!(
        world
            .upload("big.txt", &vec![b'a'; 5 << 20], json!({}))
            .await
            .refusal(),
        (413, "too_large")
    );
    assert!(!world.table().await.concat().contains("batch"));
}

#[tokio::test]
async fn a_repeated_key_starts_one_batch_and_an_owner_has_only_so_many() {
    let world = unswept()
        .set("MORATUS_MAX_ACTIVE_BATCHES", "1")
        .start(|_| say("").hang())
        .await;
    let post = |key: &'static str, count| {
        let request = world
            .request(Method::POST, "/v1/batches")
            .header("idempotency-key", key);
        send(request.json(&json!({"items": numbered(count)})))
    };
    let ids = join_all((0..5).map(|_| post("a", 2)))
        .await
        .into_iter()
        .map(|it| it.expect(202)["id"].take());
    let ids = Vec::from_iter(ids);
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!(post("a", 3).await.refusal(), (409, "idempotency_conflict"));
    assert_eq!(post("b", 2).await.refusal(), (429, "rate_limited"));
    world
        .post(&route(&json!({"id": ids[0]}), "/cancel"), json!({}))
        .await
        .expect(200);
    post("b", 2).await.expect(202);
}

#[tokio::test]
async fn a_cancel_keeps_what_is_done() {
    let world = unswept().start(|asked| match asked.question() {
        "Item 1" | "Item 2" => echo(asked),
        _ => say("").hang(),
    });
    let world = world.await;
    let batch = world
        .start_batch(json!({"items": numbered(30), "concurrency": 3}))
        .await;
    eventually("three hang", async || world.model.requests().len() == 5).await;
    let statuses = each(&world.items(&batch).await, "status");
    assert_eq!(
        list(&statuses)[1..6],
        ["completed", "running", "running", "running", "queued"]
    );
    assert_eq!(
        world
            .post(&route(&batch, "/retry"), json!({}))
            .await
            .refusal(),
        (409, "nothing_to_retry")
    );
    world
        .post(&route(&batch, "/cancel"), json!({}))
        .await
        .expect(200);
    let batch = world.ended(&batch).await;
    assert_eq!(
        (text(&batch["status"]), counts(&batch)),
        ("cancelled", [30, 2, 0, 28])
    );
    assert!(batch["results"]["workbook"].is_object());
    assert_eq!(
        world
            .post(&route(&batch, "/cancel"), json!({}))
            .await
            .expect(200),
        batch
    );
    let items = world.items(&batch).await;
    assert_eq!(
        json!([
            items[4]["run_id"].is_string(),
            items[5]["run_id"],
            items[5]["status"]
        ]),
        json!([true, null, "cancelled"])
    );
    eventually("the model is let go", async || {
        world.model.open_streams() == 0
    })
    .await;
}

#[tokio::test]
async fn a_retry_runs_only_the_failed_items() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let seen = is_mended.clone();
    let world = unswept().start(move |asked| match asked.question() {
        "Research B" if !seen.load(Ordering::SeqCst) => refuse(400, json!({"message": "No."})),
        _ => echo(asked),
    });
    let world = world.await;
    let file = b"id,Company\na,A\nb,B\nc,\nd,D\n";
    let batch = world
        .upload("list.csv", file, json!({"template": "Research {Company}"}))
        .await
        .expect(202);
    let batch = world.ended(&batch).await;
    assert_eq!(
        (text(&batch["status"]), counts(&batch)),
        ("completed", [4, 2, 2, 0])
    );
    is_mended.store(true, Ordering::SeqCst);
    let again = world
        .ended(
            &world
                .post(&route(&batch, "/retry"), json!({}))
                .await
                .expect(202),
        )
        .await;
    let items = world.items(&again).await;
    assert_eq!(
        [each(&items, "id"), each(&items, "status")],
        [json!(["b"]), json!(["completed"])]
    );
    let rows = world.rows(&again).await;
    assert_eq!(
        each(&rows, "text"),
        json!(["On Research A", "On Research B", null, "On Research D"])
    );
    let refused = world.post(&route(&again, "/retry"), json!({})).await;
    assert_eq!(refused.refusal(), (409, "nothing_to_retry"));
    assert_eq!(world.model.requests().len(), 4);
    assert_eq!(world.batch_now(&batch).await, batch);
}

#[tokio::test]
async fn a_call_that_would_need_approval_is_denied() {
    let app = MockApp::start(Revision::Stateless, Access::Open).await;
    let offer = json!({"mail": {"url": app.url()}}).to_string();
    let world = unswept()
        .set("MORATUS_APPS", &offer)
        .start(scenes::script)
        .await;
    let batch = world
        .batch(json!({"items": [{"input": "Mail"}, {"input": "Use mail__read {}"}]}))
        .await;
    let items = world.items(&batch).await;
    assert_eq!(
        outcomes(&world.finished(&json!({"id": items[0]["run_id"]})).await),
        ["denied"]
    );
    assert_eq!(
        (text(&items[0]["text"]), app.acted()),
        ("It was not sent.", vec![json!({})])
    );
}

#[tokio::test]
async fn deleting_erasing_and_retention_remove_all_of_a_batch() {
    for way in ["/v1/batches", "/v1/me", "retention"] {
        let world = unswept()
            .set("MORATUS_RETENTION_DAYS", "30")
            .start(echo)
            .await;
        let batch = world.batch(json!({"items": numbered(3)})).await;
        let run = json!({"id": world.items(&batch).await[0]["run_id"]});
        let mut now = clock::now();
        match way {
            "retention" => now = now + DAY * 31,
            "/v1/me" => drop(send(world.request(Method::DELETE, way)).await.expect(204)),
            _ => drop(
                send(world.request(Method::DELETE, &route(&batch, "")))
                    .await
                    .expect(204),
            ),
        }
        world.sweep().sweep(now).await.unwrap();
        let file = format!("/v1/files/{}", text(&batch["results"]["jsonl"]["id"]));
        for gone in [route(&batch, ""), path(&run, ""), file] {
            assert_eq!(world.get(&gone).await.status, 404, "{way}: {gone}");
        }
        for _ in 0..2 {
            world.sweep().sweep(now + DAY).await.unwrap();
        }
        assert!(!world.table().await.concat().contains("chat_"), "{way}");
        let summary = format!("outbox/first/batch.{}/batch.json", text(&batch["id"]));
        assert_eq!(
            world.services().bucket.size_of(&summary).await.unwrap(),
            None
        );
    }
}

#[tokio::test]
async fn two_owners_batches_with_one_key_share_nothing() {
    let world = unswept().start(echo).await;
    let mut batches = Vec::new();
    for owner in [&*world, &world.other_owner()] {
        let request = owner
            .request(reqwest::Method::POST, "/v1/batches")
            .header("idempotency-key", "daily");
        let started = send(request.json(&json!({"items": numbered(1)}))).await;
        batches.push(owner.ended(&started.expect(202)).await);
    }
    world.other_owner().delete("/v1/me").await.expect(204);
    world.sweep().purge(clock::now() + DAY).await.unwrap();
    assert_eq!(
        world
            .download(&batches[0]["results"]["jsonl"])
            .await
            .status(),
        200
    );
}
