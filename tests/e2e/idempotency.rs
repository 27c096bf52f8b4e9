use std::time::Duration;

use axum::routing::get;
use axum::{Json, Router};
use futures::future::join_all;
use moratus_tests::client::{Client, Reply, list, outcomes, send};
use moratus_tests::model::say;
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::json;

async fn post(client: &Client, key: &str, body: &str) -> Reply {
    send(
        client
            .request(Method::POST, "/v1/runs")
            .header("idempotency-key", key)
            .body(body.to_owned()),
    )
    .await
}

#[tokio::test]
async fn racing_repeats_all_get_the_first_run_before_any_other_check() {
    let setup = setup()
        .set("MORATUS_MAX_ACTIVE_RUNS", "1")
        .set("MORATUS_MAX_WRITES_PER_MINUTE", "1");
    let world = setup.start(|_| say("").hang()).await;
    let bodies = [
        r#"{"input":"a","locale":"tr"}"#,
        r#"{ "locale": "tr", "input": "a" }"#,
    ];
    let replies = join_all((0..20).map(|n| post(&world, "k", bodies[n % 2]))).await;
    let ids: Vec<_> = replies
        .into_iter()
        .map(|reply| reply.expect(202)["id"].take())
        .collect();
    assert_eq!(ids, vec![ids[0].clone(); 20]);
    assert_eq!(
        list(&world.get("/v1/conversations").await.json["items"]).len(),
        1
    );

    for other in [r#"{"input":"b"}"#, r#"{"nonsense":1}"#, "{"] {
        assert_eq!(
            post(&world, "k", other).await.refusal(),
            (409, "idempotency_conflict")
        );
    }
    assert_ne!(
        post(&world.other_owner(), "k", bodies[0]).await.expect(202)["id"],
        ids[0]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn repeats_that_come_before_a_search_is_claimed_do_not_search_again() {
    let slow = async || {
        tokio::time::sleep(Duration::from_millis(600)).await;
        Json(json!({"results": []}))
    };
    let setup = setup().web(Router::new().route("/search", get(slow)));
    let world = setup.start_without_script().await;
    let body =
        json!({"tool_call": {"name": "web_search", "arguments": {"query": "a"}}}).to_string();
    let mut replies = join_all((0..6).map(|_| post(&world, "k", &body))).await;
    for _ in 0..5 {
        tokio::time::sleep(Duration::from_millis(100)).await;
        replies.push(post(&world, "k", &body).await);
    }
    assert_eq!(outcomes(&world.finished(&replies[0].json).await), ["done"]);
    assert_eq!(world.web.requests("/search").len(), 1);
}

#[tokio::test]
async fn a_repeat_in_a_busy_chat_is_not_a_second_run_and_a_refusal_keeps_no_key() {
    let world = setup()
        .start(|asked| {
            if asked.number == 0 {
                say("Hi")
            } else {
                say("").hang()
            }
        })
        .await;
    let first = world.run(json!({"input": "a"})).await;
    let body = json!({"input": "b", "conversation_id": first["conversation_id"]}).to_string();
    let second = post(&world, "k", &body).await.expect(202);
    assert_eq!(
        post(&world, "k", &body).await.expect(202)["id"],
        second["id"]
    );
    assert_eq!(
        post(&world, "new", &body).await.refusal(),
        (409, "conversation_busy")
    );
    post(&world, "new", r#"{"input":"c"}"#).await.expect(202);
}
