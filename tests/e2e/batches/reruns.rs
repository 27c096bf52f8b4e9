//! Reruns, trials and `fields`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use moratus_store::{DAY, clock};
use moratus_tests::companies;
use moratus_tests::listener::Listener;
use moratus_tests::model::say;

use super::*;

#[tokio::test]
async fn a_rerun_on_a_new_file_compares_by_request_and_outlives_the_batches_before_it() {
    let (week, listener) = (Arc::new(AtomicU32::new(1)), Listener::start(&[]).await);
    let setup = unswept().set(
        "MORATUS_SERVICE_ALLOW",
        &listener.server.address.to_string(),
    );
    let world = setup
        .web(companies::site(week.clone()))
        .start(companies::script)
        .await;
    let options = json!({"template": "Company {No}", "fields": companies::fields(), "webhook_url": listener.url()});
    let first = world
        .ended(
            &world
                .upload("a.csv", b"No\n11\n5\n7", options)
                .await
                .expect(202),
        )
        .await;
    assert_eq!(
        [&first["previous_id"], &first["changes"]],
        [&Value::Null; 2]
    );

    week.store(2, Ordering::SeqCst);
    let file = world.file("b.csv", "Note;No\nx;5\ny;11").await;
    let second = world
        .again(&first, "/rerun", json!({"file_id": file["id"]}))
        .await;
    let moved = json!({"path": "/Head office", "before": "İzmir", "after": "Ankara"});
    assert_eq!(
        each(&world.items(&second).await, "changes"),
        json!([[], [moved]])
    );
    assert_eq!(
        (
            &second["previous_id"],
            &listener.heard(2).await[1].1["data"]["changes"]
        ),
        (&first["id"], &json!(1))
    );
    let (name, rows) = &sheets(&world, &second).await[0];
    assert_eq!(
        (name.as_str(), &*line(&rows[1][2..7])),
        (
            "Changes",
            "Head office|İzmir|Ankara|the quote is in the source|Our head office is in Ankara."
        )
    );

    world.delete(&route(&first, "")).await.expect(204);
    world.sweep().purge(clock::now() + DAY).await.unwrap();
    week.store(3, Ordering::SeqCst);
    let file = world.file("c.csv", "No\n7\n11").await;
    let third = world
        .again(&second, "/rerun", json!({"file_id": file["id"]}))
        .await;
    let grown = json!({"path": "/employees", "before": 3018, "after": 3040});
    assert_eq!(
        each(&world.items(&third).await, "changes"),
        json!([[grown], []])
    );
}

#[tokio::test]
async fn reruns_of_one_batch_are_each_compared_with_the_last() {
    let week = Arc::new(AtomicU32::new(1));
    let world = unswept()
        .web(companies::site(week.clone()))
        .start(companies::script)
        .await;
    let first = world.batch(companies([11])).await;
    let moved =
        |before, after| json!([[{"path": "/Head office", "before": before, "after": after}]]);
    for (now, changes) in [
        (2, moved("İzmir", "Ankara")),
        (2, json!([[]])),
        (1, moved("Ankara", "İzmir")),
    ] {
        week.store(now, Ordering::SeqCst);
        let rerun = world.again(&first, "/rerun", json!({})).await;
        assert_eq!(rerun["previous_id"], first["id"]);
        assert_eq!(each(&world.items(&rerun).await, "changes"), changes);
        // The next is then compared with the one before it.
        if changes == json!([[]]) {
            world.delete(&route(&rerun, "")).await.expect(204);
        }
    }
}

#[tokio::test]
async fn what_a_retry_found_is_not_reported_again() {
    let week = Arc::new(AtomicU32::new(1));
    let world = unswept()
        .web(companies::site(week.clone()))
        .start(companies::script)
        .await;
    let first = world.batch(companies([5, 81])).await;
    week.store(2, Ordering::SeqCst);
    let second = world.again(&first, "/rerun", json!({})).await;
    assert!(line(&sheets(&world, &second).await[0].1[2]).contains("were not compared: 1"));
    week.store(3, Ordering::SeqCst);
    let retry = || {
        send(
            world
                .request(Method::POST, &route(&second, "/retry"))
                .header("idempotency-key", "k"),
        )
    };
    let retried = world.ended(&retry().await.expect(202)).await;
    assert_eq!(
        (retry().await.expect(202), &retried["first_id"]),
        (retried.clone(), &first["id"])
    );
    assert_eq!(
        world
            .post(&route(&second, "/retry"), json!({}))
            .await
            .refusal(),
        (409, "nothing_to_retry")
    );
    assert_eq!(
        (&retried["changes"], &retried["previous_id"]),
        (&json!(1), &first["id"])
    );
    for earlier in [&second, &retried] {
        let third = world.again(earlier, "/rerun", json!({})).await;
        assert_eq!(
            (counts(&third), &third["changes"]),
            ([2, 2, 0, 0], &json!(0))
        );
    }
}

#[tokio::test]
async fn a_limit_tries_some_rows_and_estimates_the_rest() {
    let model = moratus_tests::model::MockModel::start(echo).await;
    let [(_, name), (_, url), _] = model.settings("chat");
    let priced =
        json!({"priced": {"model": name, "url": url, "price": {"input": 10, "output": 100}}});
    let setup = unswept().set(
        "MORATUS_MODELS_KEY",
        &format!("priced={}", moratus_tests::model::MODEL_KEY),
    );
    let world = setup
        .set("MORATUS_MODELS", &priced.to_string())
        .start(echo)
        .await;
    let trial = world
        .batch(json!({"items": numbered(40), "limit": 5, "model": "priced"}))
        .await;
    assert_eq!(
        trial["estimate"],
        json!({"items": 40, "usage": {"input_tokens": 4000, "output_tokens": 800, "cost": 0.12}})
    );
    assert_eq!(
        counts(&world.again(&trial, "/rerun", json!({})).await),
        [5, 5, 0, 0]
    );
    let whole = world
        .again(&trial, "/rerun", json!({"limit": 99, "compare": false}))
        .await;
    assert_eq!(
        (counts(&whole), &whole["estimate"], &whole["previous_id"]),
        ([40, 40, 0, 0], &Value::Null, &Value::Null)
    );
}

#[tokio::test]
async fn bad_fields_and_a_rerun_that_cannot_be_are_refused() {
    let world = unswept().start(|_| say("").hang()).await;
    for (more, path) in [
        (json!({"fields": []}), "/fields"),
        (
            json!({"fields": [{"name": "a"}, {"name": " A"}]}),
            "/fields/1/name",
        ),
        (
            json!({"fields": [{"name": "a", "type": "money"}]}),
            "/fields/0/type",
        ),
        (
            json!({"fields": [{"name": "a"}], "output_schema": {"type": "object"}}),
            "/fields",
        ),
        (json!({"limit": 0}), "/limit"),
        (json!({"sheet": "A"}), "/sheet"),
    ] {
        let mut body = more;
        body["items"] = numbered(1);
        assert_eq!(
            world.post("/v1/batches", body).await.expect(400)["error"]["details"][0]["path"],
            path
        );
    }
    let rerun = route(
        &world.start_batch(json!({"items": numbered(1)})).await,
        "/rerun",
    );
    assert_eq!(
        send(world.request(Method::POST, &rerun)).await.refusal(),
        (409, "batch_running")
    );
    world
        .other_owner()
        .post(&rerun, json!({}))
        .await
        .expect(404);
    let theirs = world.other_owner().file("a.txt", "Item").await;
    world
        .post(&rerun, json!({"file_id": theirs["id"]}))
        .await
        .expect(404);
}

#[tokio::test]
async fn a_request_that_is_on_the_list_twice_keeps_both_its_answers() {
    let world = unswept()
        .start(|asked| say("Done.").call("submit_result", json!({"a": asked.number % 2 == 0})))
        .await;
    let (item, fields) = (
        json!({"input": "Same"}),
        json!([{"name": "a", "type": "boolean"}]),
    );
    let first = world
        .batch(json!({"items": [item, item], "fields": fields, "concurrency": 1}))
        .await;
    assert_eq!(world.again(&first, "/rerun", json!({})).await["changes"], 0);
}
