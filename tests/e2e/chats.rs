use std::time::Duration;

use futures::future::join_all;
use moratus_store::DAY;
use moratus_store::clock;
use moratus_tests::client::{Client, each, eventually, path, send, text};
use moratus_tests::demo;
use moratus_tests::model::{call, say};
use moratus_tests::world::{World, setup};
use reqwest::Method;
use serde_json::{Value, json};

fn chat_path(run: &Value, rest: &str) -> String {
    format!("/v1/conversations/{}{rest}", text(&run["conversation_id"]))
}

async fn go_on(client: &Client, run: &Value, input: &str) -> Value {
    client.go_on(run, json!({"input": input})).await
}

/// How many rows and objects are stored for the run's chat.
async fn stored(world: &World, run: &Value) -> (usize, usize) {
    let chat = text(&run["conversation_id"]);
    let objects = std::fs::read_dir(world.data.path().join("objects/moratus").join(chat));
    let rows = world
        .table()
        .await
        .iter()
        .filter(|row| row.contains(chat))
        .count();
    (rows, objects.map_or(0, Iterator::count))
}

#[tokio::test]
async fn a_chat_goes_on_with_its_history_and_its_source_numbers() {
    let world = setup()
        .start(|asked| match (asked.question(), asked.step()) {
            ("cite", _) => say("See[^2] and[^99]."),
            (first, 0) => call("web_search", json!({"query": first, "max_results": 3})),
            _ => say("Found."),
        })
        .await;
    let first = world.run(json!({"input": "1"})).await;
    let second = go_on(&world, &first, "7").await;
    let third = go_on(&world, &first, "3").await;
    let fourth = go_on(&world, &first, "cite").await;

    assert_eq!(each(&second["sources"], "source"), json!([4, 5, 6]));
    assert_eq!(
        each(&world.last_result(&third).await["results"], "source"),
        json!([3, 7, 8])
    );
    assert_eq!(
        fourth["sources"],
        json!([{"source": 2, "title": "Elektrikli araç haberi 2", "url": world.web.url("/haber/2"), "kind": "web", "read": false, "cited": true}])
    );
    assert_ne!(first["items"][0]["call_id"], second["items"][0]["call_id"]);
    let requests = world.model.requests();
    assert!(
        requests
            .windows(2)
            .all(|pair| pair[1].messages()[1..].starts_with(&pair[0].messages()[1..]))
    );
    assert_eq!(
        world.all_pages(&chat_path(&first, "/runs"), 2).await,
        json!([fourth, third, second, first])
    );
}

#[tokio::test]
async fn of_racing_messages_to_one_chat_exactly_one_starts() {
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
    let body = json!({"input": "b", "conversation_id": first["conversation_id"]});
    let replies = join_all((0..10).map(|_| world.post("/v1/runs", body.clone()))).await;
    let mut outcomes: Vec<_> = replies.iter().map(|reply| reply.refusal()).collect();
    outcomes.sort();
    assert_eq!(
        outcomes,
        [vec![(202, "")], vec![(409, "conversation_busy"); 9]].concat()
    );
    assert_eq!(
        world.other_owner().post("/v1/runs", body).await.refusal(),
        (404, "not_found")
    );
}

#[tokio::test]
async fn chats_are_listed_by_their_last_change_and_can_be_renamed() {
    let world = setup().start(|_| say("Hi")).await;
    let mut runs = Vec::new();
    for input in ["a", " b\n\nb ", "c", "d", "e"] {
        runs.push(world.run(json!({"input": input})).await);
    }
    let latest = go_on(&world, &runs[1], "more").await;
    let rename = async |body: Value| {
        send(
            world
                .request(Method::PATCH, &chat_path(&runs[2], ""))
                .json(&body),
        )
        .await
    };
    assert_eq!(
        rename(json!({"title": "Yeni ad"})).await.expect(200)["title"],
        "Yeni ad"
    );
    assert_eq!(
        rename(json!({"title": ""})).await.refusal(),
        (400, "invalid_request")
    );

    let chats = world.all_pages("/v1/conversations", 2).await;
    assert_eq!(
        each(&chats, "title"),
        json!(["Yeni ad", "b b", "e", "d", "a"])
    );
    assert_eq!(chats[1]["latest_run_id"], latest["id"]);
    assert_eq!(chats[1], world.get(&chat_path(&latest, "")).await.json);
    assert_eq!(
        world.other_owner().all_pages("/v1/conversations", 2).await,
        json!([])
    );
}

#[tokio::test]
async fn deleting_hides_a_chat_at_once_and_purges_it_when_no_worker_can_be_alive() {
    let world = setup()
        .start(|asked| {
            if asked.question() == "wait" {
                say("Hm").hang()
            } else {
                demo::script(asked)
            }
        })
        .await;
    let (run, kept) = (
        world.run(demo::request()).await,
        world.run(demo::request()).await,
    );
    let live = world
        .start(json!({"input": "wait", "conversation_id": run["conversation_id"]}))
        .await;
    eventually("the model is asked", async || {
        world.model.open_streams() == 1
    })
    .await;

    send(world.request(Method::DELETE, &chat_path(&run, "")))
        .await
        .expect(204);
    let file = format!("/v1/files/{}", text(&run["files"][0]["id"]));
    let routes = [
        chat_path(&run, ""),
        chat_path(&run, "/runs"),
        path(&run, ""),
        path(&live, "/events"),
        path(&live, "/stream"),
        file,
    ];
    for route in &routes {
        assert_eq!(world.get(route).await.status, 404, "{route}");
    }
    assert_eq!(
        each(&world.all_pages("/v1/conversations", 2).await, "id"),
        json!([kept["conversation_id"]])
    );
    assert_eq!(world.get("/v1/me").await.json["usage"]["active_runs"], 0);
    eventually("the worker stops", async || world.model.open_streams() == 0).await;

    let before = stored(&world, &run).await;
    world
        .sweep()
        .sweep(clock::now() + Duration::from_secs(15 * 60))
        .await
        .unwrap();
    assert!(stored(&world, &run).await == before && before.1 > 0);
    world.sweep().sweep(clock::now() + DAY).await.unwrap();
    assert_eq!(stored(&world, &run).await, (0, 0));
    for route in &routes {
        assert_eq!(world.get(route).await.status, 404, "{route}");
    }
    assert!(
        world
            .download(&kept["files"][0])
            .await
            .status()
            .is_success()
    );
}

#[tokio::test]
async fn retention_deletes_idle_chats_and_spares_active_ones() {
    let setup = setup().set("MORATUS_RETENTION_DAYS", "30");
    let world = setup
        .start(|asked| {
            if asked.question() == "wait" {
                say("").hang()
            } else {
                say("Hi")
            }
        })
        .await;
    let (idle, active) = (
        world.run(json!({"input": "a"})).await,
        world.start(json!({"input": "wait"})).await,
    );
    world.sweep().sweep(clock::now() + DAY * 29).await.unwrap();
    world.get(&path(&idle, "")).await.expect(200);
    world.sweep().sweep(clock::now() + DAY * 31).await.unwrap();
    world.get(&path(&idle, "")).await.expect(404);
    assert_eq!(stored(&world, &idle).await, (0, 0));
    assert_eq!(
        world.get(&path(&active, "")).await.json["status"],
        "running"
    );
}

#[tokio::test]
async fn a_refused_start_leaves_nothing_in_the_bucket() {
    let world = setup()
        .set("MORATUS_MAX_ACTIVE_RUNS", "1")
        .start(|_| say("").hang())
        .await;
    world.start(json!({"input": "a"})).await;
    let large = "x".repeat(50_000);
    for body in [
        json!({"input": large}),
        json!({"tool_call": {"name": "create_document", "arguments": {"markdown": large}}}),
    ] {
        assert_eq!(world.post("/v1/runs", body).await.status, 429);
    }
    let folders = std::fs::read_dir(world.data.path().join("objects/moratus")).unwrap();
    assert_eq!(folders.count(), 0);
}

#[tokio::test]
async fn a_refused_follow_up_leaves_no_index_of_sources_and_keeps_its_parent_s() {
    let world = setup()
        .set("MORATUS_MAX_ACTIVE_RUNS", "1")
        .start(|asked| match (asked.question() == "Search", asked.step()) {
            (true, 0) => (0..30).fold(say(""), |said, n| {
                said.call(
                    "web_search",
                    json!({"query": (n * 10).to_string(), "max_results": 10}),
                )
            }),
            (true, _) => say("Found."),
            _ => say("").hang(),
        })
        .await;
    let chat = world.run(json!({"input": "Search"})).await;
    let objects = || {
        walkdir::WalkDir::new(world.data.path().join("objects/moratus"))
            .into_iter()
            .count()
    };
    let follow_up = json!({"input": "a", "conversation_id": chat["conversation_id"]});
    // The second has no sources of its own, so its follow-up shares its index.
    for _ in 0..2 {
        let (other, before) = (world.start(json!({"input": "a"})).await, objects());
        assert_eq!(world.post("/v1/runs", follow_up.clone()).await.status, 429);
        assert_eq!(objects(), before);
        world.post(&path(&other, "/cancel"), json!({})).await;
        let note = json!({"title": "a", "markdown": "b"});
        world.result_in(&chat, "create_document", note).await;
    }
}
