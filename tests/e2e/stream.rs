use std::pin::pin;

use futures::StreamExt;
use futures::future::join_all;
use moratus_tests::client::{check_events, eventually, path, send};
use moratus_tests::demo;
use moratus_tests::model::say;
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::{Value, json};

#[tokio::test(flavor = "multi_thread")]
async fn for_every_n_the_events_up_to_n_and_the_resumed_stream_are_the_whole() {
    let world = setup()
        .start(|asked| match asked.step() {
            3 => say("Özet\r\n")
                .pause(200)
                .text("data: hazır\n\n")
                .pause(200)
                .text("😀")
                .pause(1500),
            _ => demo::script(asked).pause(200),
        })
        .await;
    let run = world.start(demo::request()).await;

    // As each event arrives, another client resumes from it.
    let (mut whole, mut resumed) = (Vec::new(), Vec::new());
    let mut live = pin!(world.stream(&run, 0).await);
    while let Some(event) = live.next().await {
        whole.push(event);
        resumed.push(tokio::spawn(
            world
                .stream(&run, whole.len())
                .await
                .collect::<Vec<Value>>(),
        ));
    }
    check_events(&whole);
    assert_eq!(whole, world.events(&run).await);
    for (index, rest) in join_all(resumed).await.into_iter().enumerate() {
        assert_eq!(
            rest.unwrap(),
            whole[index + 1..],
            "during the run, from {}",
            index + 1
        );
    }
    for n in 0..=whole.len() {
        assert_eq!(
            world.stream(&run, n).await.collect::<Vec<_>>().await,
            whole[n..],
            "after it, from {n}"
        );
    }
    let at_end = path(&run, &format!("/stream?after={}", whole.len()));
    assert_eq!(world.get(&at_end).await.status, 204);
    let with_header = |id: &str| {
        send(
            world
                .request(Method::GET, &at_end)
                .header("last-event-id", id),
        )
    };
    assert_eq!(
        (with_header("1").await.status, with_header("x").await.status),
        (200, 400)
    );
}

#[tokio::test]
async fn a_quiet_stream_is_kept_alive_and_closes_itself_at_its_time_limit() {
    let world = setup()
        .set("MORATUS_STREAM_SECONDS", "13")
        .start(|_| say("").hang())
        .await;
    let run = world.start(json!({"input": "Hi"})).await;
    let response = world
        .request(Method::GET, &path(&run, "/stream?after=1"))
        .send()
        .await
        .unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    assert_eq!(response.headers()["cache-control"], "no-cache");
    assert_eq!(response.text().await.unwrap(), ": open\n\n:\n\n");
    assert_eq!(world.get(&path(&run, "")).await.json["status"], "running");
}

#[tokio::test]
async fn an_owner_s_streams_are_capped_and_one_ends_when_its_key_is_revoked() {
    let setup = setup().set("MORATUS_MAX_STREAMS", "2");
    let world = setup.start(|_| say("").hang()).await;
    let run = world.start(json!({"input": "a"})).await;
    let open = async || {
        world
            .request(Method::GET, &path(&run, "/stream"))
            .send()
            .await
            .unwrap()
    };
    let (first, second) = (open().await, open().await);
    assert_eq!(
        [first.status(), second.status(), open().await.status()],
        [200, 200, 429]
    );
    drop(first);
    eventually("its place is free", async || open().await.status() == 200).await;

    world.services().store.replace_keys(&[]).await.unwrap();
    // A stream's own time limit is longer than the client waits.
    assert!(second.text().await.unwrap().contains("run_started"));
}
