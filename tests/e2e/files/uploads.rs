use moratus_store::{DAY, clock};
use moratus_tests::client::{each, outcomes, send, text};
use moratus_tests::files::{asking, route};
use moratus_tests::model::say;
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::json;

use super::is_stored;

#[tokio::test]
async fn a_link_takes_exactly_its_bytes_and_the_first_use_fixes_them() {
    let world = setup().start(|_| say("Read.")).await;
    let file = world
        .announce("C:\\Raporlar\\şube\u{202e}.txt", 5)
        .await
        .expect(201);
    assert_eq!(
        (text(&file["name"]), text(&file["media_type"])),
        ("şube.txt", "text/plain")
    );
    for wrong in ["four", "six ch"] {
        assert_eq!(world.put(&file, wrong).await, 403);
    }
    assert_eq!(world.all_pages("/v1/files", 5).await, json!([]));
    let early = world.post("/v1/runs", asking("Read", &[&file])).await;
    assert_eq!(early.refusal(), (409, "upload_incomplete"));

    assert_eq!(
        [
            world.put(&file, "first").await,
            world.put(&file, "again").await
        ],
        [200; 2]
    );
    assert_eq!(
        each(&world.all_pages("/v1/files", 5).await, "id"),
        json!([file["id"]])
    );
    world.run(asking("Read", &[&file])).await;
    world.put(&file, "later").await;
    world.sweep().sweep(clock::now() + DAY).await.unwrap();
    assert_eq!(world.download(&file).await.text().await.unwrap(), "again");
    assert!(is_stored(&world, "again").await && !is_stored(&world, "later").await);

    let link = world.get(&route(&file)).await.expect(200);
    assert_eq!(
        world
            .put(&json!({"upload_url": link["url"]}), "other")
            .await,
        403
    );
}

#[tokio::test]
async fn a_repeat_gets_the_same_file_and_is_counted_once() {
    let world = setup().start_without_script().await;
    let form =
        async |bytes| send(world.form("a.txt", bytes).header("idempotency-key", "one")).await;
    assert_eq!(form("abc").await.expect(201), form("abc").await.expect(201));
    assert_eq!(form("abd").await.refusal(), (409, "idempotency_conflict"));
    let link = async || {
        let request = world
            .request(Method::POST, "/v1/files")
            .header("idempotency-key", "two");
        send(request.json(&json!({"name": "b.txt", "size": 4})))
            .await
            .expect(201)
    };
    let (first, second) = (link().await, link().await);
    assert_eq!(
        (&first["id"], world.put(&second, "four").await),
        (&second["id"], 200)
    );
    assert_eq!(world.get("/v1/me").await.json["usage"]["upload_bytes"], 7);
}

#[tokio::test]
async fn sizes_and_the_quota_are_refused_at_once() {
    let world = setup()
        .set("MORATUS_MAX_UPLOAD_MB", "60")
        .start_without_script()
        .await;
    world.file("largest.bin", vec![7; 4 << 20]).await;
    assert_eq!(
        send(world.form("a", vec![7; (4 << 20) + 1]))
            .await
            .refusal(),
        (413, "too_large")
    );
    assert_eq!(
        world.announce("a", (50 << 20) + 1).await.refusal(),
        (413, "too_large")
    );
    assert_eq!(
        world.announce(" ", 1).await.refusal(),
        (400, "invalid_request")
    );

    let waiting = world.announce("a", 50 << 20).await.expect(201);
    let full = world.announce("b", 7 << 20).await;
    assert_eq!(full.refusal(), (429, "quota_exceeded"));
    assert!(text(&full.json["error"]["user_message"]).contains("no room"));
    world.other_owner().announce("b", 7 << 20).await.expect(201);
    world.delete(&route(&waiting)).await.expect(204);
    world.delete(&route(&waiting)).await.expect(404);

    // One that never gets its bytes gives its room back.
    world.announce("c", 50 << 20).await.expect(201);
    world.sweep().sweep(clock::now() + DAY).await.unwrap();
    assert_eq!(
        world.get("/v1/me").await.json["usage"]["upload_bytes"],
        4 << 20
    );
}

#[tokio::test]
async fn the_list_has_uploads_and_made_files_and_no_other_owner_reaches_them() {
    let world = setup().start(|_| say("Read.")).await;
    let write = async |title: &str| {
        world
            .call(
                "create_document",
                json!({"title": title, "markdown": "Text"}),
            )
            .await
    };
    let (upload, kept, gone) = (
        world.file("a.txt", "a").await,
        write("Kept").await,
        write("Gone").await,
    );
    world.announce("unsent.txt", 1).await.expect(201);
    world.file("b.txt", "b").await;
    world
        .delete(&format!(
            "/v1/conversations/{}",
            text(&gone["conversation_id"])
        ))
        .await
        .expect(204);
    for limit in [1, 2, 20] {
        let listed = world.all_pages("/v1/files", limit).await;
        assert_eq!(
            each(&listed, "name"),
            json!(["b.txt", "Kept.docx", "a.txt"])
        );
        assert_eq!(
            each(&listed, "conversation_id"),
            json!([null, kept["conversation_id"], null])
        );
    }
    world.delete(&route(&kept["files"][0])).await.expect(400);

    let other = world.other_owner();
    assert_eq!(other.all_pages("/v1/files", 20).await, json!([]));
    for file in [&upload, &kept["files"][0]] {
        other.get(&route(file)).await.expect(404);
        other.delete(&route(file)).await.expect(404);
        other
            .post("/v1/runs", asking("Read", &[file]))
            .await
            .expect(404);
        assert_eq!(
            outcomes(
                &other
                    .call("read_file", json!({"file_id": file["id"]}))
                    .await
            ),
            ["not_found"]
        );
    }
}

#[tokio::test]
async fn retention_takes_an_upload_that_is_no_longer_used() {
    let world = setup()
        .set("MORATUS_RETENTION_DAYS", "3")
        .start_without_script()
        .await;
    let files = [
        world.file("a.txt", "by form").await,
        world.large_file("b.txt", b"by link").await,
    ];
    for (days, status) in [(2, 200), (4, 404)] {
        world
            .sweep()
            .sweep(clock::now() + DAY * days)
            .await
            .unwrap();
        for file in &files {
            world.get(&route(file)).await.expect(status);
        }
    }
    assert!(!is_stored(&world, "by form").await && !is_stored(&world, "by link").await);
}
