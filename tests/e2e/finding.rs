//! Finding chats, and following a run with few bytes.

use moratus_tests::client::{each, list, path, send, text, texts};
use moratus_tests::model::say;
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::json;

#[tokio::test]
async fn chats_are_found_by_title_and_by_any_question_whatever_the_case_or_accents() {
    let world = setup().start(|_| say("Zürafa")).await;
    let first = world.run(json!({"input": "İSTANBUL'da şarj ağı"})).await;
    let long = format!("{} Iğdır", "Uzun bir soru. ".repeat(2000));
    let second = world.go_on(&first, json!({"input": long})).await;
    assert_eq!(
        (&first["parent_run_id"], &second["parent_run_id"]),
        (&json!(null), &first["id"])
    );
    let other = world.run(json!({"input": "Café prices in Istanbul"})).await;
    let chat = format!("/v1/conversations/{}", text(&other["conversation_id"]));
    send(
        world
            .request(Method::PATCH, &chat)
            .json(&json!({"title": "Straße"})),
    )
    .await
    .expect(200);
    world.other_owner().run(json!({"input": "Istanbul"})).await;

    let [first, other] = [&first, &other].map(|run| &run["conversation_id"]);
    for (words, expected) in [
        ("istanbul", json!([other, first])),
        ("ıSTANBUL’DA SARJ", json!([first])),
        ("igdir agi", json!([first])),
        ("strasse cafe\u{301}", json!([other])),
        ("istanbul zürafa", json!([])),
        (" ", json!([other, first])),
    ] {
        let (mut found, mut after) = (Vec::new(), String::new());
        loop {
            let query = [("q", words), ("limit", "1"), ("after", &after)];
            let page = send(
                world
                    .request(Method::GET, "/v1/conversations")
                    .query(&query),
            )
            .await
            .expect(200);
            found.extend(list(&each(&page["items"], "id")).to_vec());
            let Some(next) = page["next"].as_str() else {
                break;
            };
            after = next.to_owned();
        }
        assert_eq!(json!(found), expected, "{words}");
    }
    let too_long = world
        .get(&format!("/v1/conversations?q={}", "a".repeat(501)))
        .await;
    assert_eq!(too_long.refusal(), (400, "invalid_request"));
}

#[tokio::test]
async fn joined_events_hold_the_same_text_and_a_minimal_start_leaves_the_question_out() {
    let world = setup()
        .start(|_| (0..5).fold(say(""), |said, n| said.text(&format!("{n} ")).pause(200)))
        .await;
    let start = world
        .request(Method::POST, "/v1/runs")
        .header("prefer", "return=minimal");
    let started = send(start.json(&json!({"input": "Count"})))
        .await
        .expect(202);
    assert!(started["input"].is_null());
    let run = world.finished(&started).await;
    let joined = world
        .get(&path(&run, "/events?after=1&join=true"))
        .await
        .expect(200);
    assert_eq!(
        each(&joined["events"], "type"),
        json!(["text", "run_finished"])
    );
    assert_eq!(joined["events"][0]["delta"], texts(&run)[0]);
    assert_eq!(
        joined["events"][0]["seq"],
        run["cursor"].as_u64().unwrap() - 1
    );
    assert_eq!(
        (&joined["cursor"], &joined["done"]),
        (&run["cursor"], &json!(true))
    );

    let plain = reqwest::Client::builder()
        .no_proxy()
        .no_gzip()
        .build()
        .unwrap();
    let reply = plain
        .get(format!("{}/openapi.json", world.base))
        .header("accept-encoding", "gzip");
    assert_eq!(
        reply.send().await.unwrap().headers()["content-encoding"],
        "gzip"
    );
}
