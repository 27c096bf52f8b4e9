//! `kill -9` under load.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::future::join_all;
use moratus_tests::client::{Client, check_events, eventually, list, path, rows, try_send};
use moratus_tests::demo::{self, ROWS};
use moratus_tests::matrix::is_full;
use moratus_tests::world::KEY;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::process::{Machine, serve};

/// `run_started`, and a call and a result for each of three tools.
const MILESTONES: usize = 7;

/// Repeats a request, to whichever server is up, until it is answered.
async fn insist(
    server: &watch::Receiver<Client>,
    request: impl Fn(&Client) -> RequestBuilder,
) -> Value {
    loop {
        let request = request(&server.borrow());
        match try_send(request).await {
            Ok(reply) if reply.status < 300 => return reply.json,
            Ok(reply) => assert_eq!(reply.status, 503, "{reply:?}"),
            Err(_) => {}
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

/// Reads all events again at every poll, so that a changed or lost one would show.
async fn follow(number: usize, server: watch::Receiver<Client>, progress: Arc<AtomicUsize>) {
    let start = |client: &Client| {
        client
            .request(Method::POST, "/v1/runs")
            .header("idempotency-key", number)
            .json(&demo::request())
    };
    let (run, mut seen) = (insist(&server, start).await, Vec::new());
    loop {
        let page = insist(&server, |client| {
            client.request(Method::GET, &path(&run, "/events"))
        })
        .await;
        assert!(
            list(&page["events"]).starts_with(&seen),
            "an event changed in {}",
            run["id"]
        );
        let is_milestone = |event: &&Value| {
            ["run_started", "tool_call", "tool_result"]
                .iter()
                .any(|kind| event["type"] == *kind)
        };
        progress.fetch_add(
            list(&page["events"])[seen.len()..]
                .iter()
                .filter(is_milestone)
                .count(),
            Ordering::SeqCst,
        );
        seen = list(&page["events"]).to_vec();
        if page["done"] == true {
            break;
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(1000..4000))).await;
    }
    check_events(&seen);
    let run = insist(&server, |client| {
        client.request(Method::GET, &path(&run, ""))
    })
    .await;
    assert_eq!(rows(&run), ROWS, "{run}");
    assert_eq!(
        (&run["status"], list(&run["files"]).len()),
        (&"completed".into(), 1)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn every_run_finishes_through_kills_and_no_event_changes() {
    let (runs, kills): (usize, usize) = if is_full() { (200, 20) } else { (24, 3) };
    let machine = Machine::new(|asked| demo::script(asked).pause(300)).await;
    let start = async || {
        serve(
            machine
                .moratus("serve")
                .args(["--key", &format!("me={KEY}")]),
        )
        .await
    };
    let mut server = start().await;
    let (current, receiver) = watch::channel(Client::new(server.base.clone(), KEY));
    let progress = Arc::new(AtomicUsize::new(0));
    let clients: Vec<_> = (0..runs)
        .map(|number| tokio::spawn(follow(number, receiver.clone(), progress.clone())))
        .collect();

    // Kills are spread by progress and not by time, so on any machine they land among live runs.
    for kill in 1..=kills {
        let mark = runs * MILESTONES * kill / (kills + 6);
        tokio::time::sleep(Duration::from_millis(fastrand::u64(200..600))).await;
        eventually("the runs advance", async || {
            progress.load(Ordering::SeqCst) >= mark
        })
        .await;
        assert!(
            clients.iter().any(|client| !client.is_finished()),
            "nothing was running at kill {kill}"
        );
        server.child.kill().await.unwrap();
        server = start().await;
        current.send_modify(|client| client.base = server.base.clone());
    }
    eventually("every run ends", async || {
        clients.iter().all(|client| client.is_finished())
    })
    .await;
    assert!(join_all(clients).await.iter().all(Result::is_ok));
    let me = insist(&receiver, |client| client.request(Method::GET, "/v1/me")).await;
    assert_eq!(me["usage"]["active_runs"], 0);
    // A request that a kill cut off counts too, in its run and in the day.
    let client = receiver.borrow().clone();
    let chats = client.all_pages("/v1/conversations", 100).await;
    let mut spent = 0;
    for chat in list(&chats) {
        let run = path(&json!({"id": chat["latest_run_id"]}), "");
        let run = insist(&receiver, |client| client.request(Method::GET, &run)).await;
        spent += run["usage"]["input_tokens"].as_u64().unwrap();
    }
    assert!(me["usage"]["input_tokens"] == spent && spent >= runs as u64 * 400);
}
