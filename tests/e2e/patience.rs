//! Waiting for a provider that is rate-limited or down.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use futures::future::join_all;
use moratus_tests::client::{outcomes, text, texts};
use moratus_tests::matrix::is_full;
use moratus_tests::model::{Asked, refuse, say};
use moratus_tests::world::setup;
use serde_json::json;

#[tokio::test]
async fn a_rate_limit_costs_a_chat_nothing_but_time_and_it_says_that_it_waits() {
    let (began, lasts) = (OnceLock::new(), if is_full() { 120 } else { 20 });
    let script = move |_: &Asked| match began.get_or_init(Instant::now).elapsed().as_secs() < lasts
    {
        true => refuse(429, json!({"message": "Slow down."})).with_no_wait(),
        false => say("At last."),
    };
    let world = setup().set("MORATUS_WAIT_SECONDS", "").start(script).await;
    let chats = (0..5).map(async |_| {
        let run = world.start(json!({"input": "Hi"})).await;
        let waiting = world
            .until(&run, |run| run["waiting_until"].is_string())
            .await;
        assert_eq!(waiting["status"], "running");
        let run = world.finished(&run).await;
        assert_eq!(
            (texts(&run), &run["waiting_until"]),
            (vec!["At last."], &json!(null))
        );
        assert_eq!(
            run["usage"],
            json!({"input_tokens": 100, "output_tokens": 20})
        );
    });
    join_all(chats).await;
    let delays = world
        .aws
        .take()
        .into_iter()
        .filter_map(|call| call.body["DelaySeconds"].as_u64());
    assert!(
        BTreeSet::from_iter(delays).len() > 4,
        "the retries have no jitter"
    );
}

#[tokio::test]
async fn an_outage_that_outlasts_the_wait_or_the_run_s_time_ends_in_a_visible_error() {
    let world = setup().start(|_| refuse(500, json!("down"))).await;
    let run = world.run(json!({"input": "Hi", "locale": "tr"})).await;
    assert_eq!(run["error"]["code"], "model_unavailable");
    assert!(text(&run["error"]["user_message"]).starts_with("Model şu anda"));
    assert!(world.model.requests().len() > 2);

    let patient = setup().set("MORATUS_WAIT_SECONDS", "3600");
    let world = patient.start(|_| refuse(429, json!("busy"))).await;
    let run = world
        .run(json!({"input": "Hi", "limits": {"max_seconds": 2}}))
        .await;
    assert_eq!(run["error"]["code"], "model_unavailable");
}

#[tokio::test]
async fn five_searches_at_once_all_pass_a_service_that_takes_one_a_second() {
    let latest = Arc::new(Mutex::new(None::<Instant>));
    let search = async move || {
        let mut latest = latest.lock().unwrap();
        if latest.is_some_and(|at| at.elapsed() < Duration::from_secs(1)) {
            return Err(StatusCode::TOO_MANY_REQUESTS);
        }
        *latest = Some(Instant::now());
        Ok(Json(json!({"results": []})))
    };
    let script = |asked: &Asked| match asked.step() {
        0 => (0..5).fold(say(""), |step, n| {
            step.call("web_search", json!({"query": n.to_string()}))
        }),
        _ => say("Done."),
    };
    let setup = setup().set("MORATUS_WAIT_SECONDS", "");
    let world = setup
        .web(Router::new().route("/search", get(search)))
        .start(script)
        .await;
    let run = world.run(json!({"input": "Go"})).await;
    assert_eq!(outcomes(&run), ["done"; 5]);
    assert!(
        json!(world.events(&run).await)
            .to_string()
            .contains("Waiting for the search")
    );
}
