//! What was stored by any release opens, whole, in this one.

use std::collections::BTreeSet;
use std::path::Path;

use aws_sdk_dynamodb::types::AttributeValue;
use moratus_tests::client::{each, list, path, text, texts};
use moratus_tests::engines::PNG;
use moratus_tests::fixture::copy_folder;
use moratus_tests::model::say;
use moratus_tests::world::setup;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

/// A later release may add fields, but changes none.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(name, then)| now.get(name).is_some_and(|now| holds(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

async fn check_fixture(folder: &Path) {
    // No stored ticket is for this host, so none is followed anywhere.
    let mut setup = setup()
        .set("MORATUS_VIDEO", "fal/some/model")
        .set("MORATUS_VIDEO_URL", "http://localhost:9")
        .set("MORATUS_VIDEO_KEY", "unused");
    let data = setup.data.insert(TempDir::new().unwrap());
    copy_folder(&folder.join("data"), data.path());
    let world = setup.start(|_| say("Tamam.[^3]")).await;

    let replies: Map<String, Value> = std::fs::read_to_string(folder.join("replies.json"))
        .unwrap()
        .parse()
        .unwrap();
    for (route, then) in &replies {
        let now = world.get(route).await.expect(200);
        assert!(holds(&now, then), "{route}\nthen: {then}\nnow: {now}");
        for file in list(&then["files"]) {
            if file["media_type"] == "image/png" {
                assert!(world.download(file).await.bytes().await.unwrap() == PNG);
            } else {
                assert!(
                    world
                        .part(file, "word/document.xml")
                        .await
                        .contains("<w:body>")
                );
            }
        }
    }

    let made = replies.values().flat_map(|then| list(&then["files"]));
    let made = BTreeSet::from_iter(made.map(|file| text(&file["id"])));
    let listed = world.all_pages("/v1/files", 2).await;
    assert!(!made.is_empty());
    assert_eq!(
        BTreeSet::from_iter(list(&listed).iter().map(|file| text(&file["id"]))),
        made
    );

    let chats = world.get("/v1/conversations").await.expect(200)["items"].take();
    assert_eq!(list(&chats).len(), 7);
    // Renamed, so that only its question can match.
    let found = async || world.get("/v1/conversations?q=BEKLE").await.expect(200)["items"].take();
    let chat = format!("/v1/conversations/{}", text(&found().await[0]["id"]));
    let rename = world
        .request(reqwest::Method::PATCH, &chat)
        .json(&json!({"title": "Other"}));
    rename.send().await.unwrap().error_for_status().unwrap();
    assert_eq!(found().await[0]["title"], "Other");
    // The list's own order depends on which of the resumed runs has ended by now.
    let mut newest_first = list(&chats).to_vec();
    newest_first.sort_by(|a, b| text(&b["created_at"]).cmp(text(&a["created_at"])));
    let unfinished = newest_first
        .iter()
        .map(|chat| json!({"id": chat["latest_run_id"]}));
    let unfinished: Vec<Value> = unfinished
        .filter(|run| !replies.contains_key(&path(run, "")))
        .collect();
    let job = world.finished(&unfinished[0]).await;
    assert!(
        text(&job["error"]["message"]).contains("was changed"),
        "{job}"
    );
    let resumed = world.finished(&unfinished[1]).await;
    assert_eq!(
        (text(&resumed["stop_reason"]), texts(&resumed)),
        ("answered", vec!["Tamam.[^3]"])
    );

    let demo = list(&chats)
        .iter()
        .find(|chat| chat["title"] == "EV pazarı")
        .unwrap();
    let next = world
        .run(json!({"input": "Devam", "conversation_id": demo["id"]}))
        .await;
    assert_eq!(
        each(&next["sources"], "title"),
        json!(["Elektrikli araç haberi 3"])
    );
    assert!(
        world.model.requests()[1]
            .body
            .to_string()
            .contains("Sektör temsilcileri")
    );
}

#[tokio::test]
async fn every_stored_deployment_opens_and_goes_on() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let folders: Vec<_> = fixtures
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders {
        check_fixture(&folder).await;
    }
}

#[tokio::test]
async fn every_row_has_a_format_version_and_a_later_one_is_not_misread() {
    let world = setup().start(|_| say("Hi")).await;
    let run = world.run(json!({"input": "a"})).await;
    assert!(
        world
            .table()
            .await
            .iter()
            .all(|row| row.contains(r#""format_version": N("3")"#))
    );

    let chat = text(&run["conversation_id"]);
    aws_sdk_dynamodb::Client::new(&world.deployment.aws)
        .update_item()
        .table_name("moratus")
        .key("pk", AttributeValue::S(format!("{chat}#key:first")))
        .key("sk", AttributeValue::S("chat".into()))
        .update_expression("SET format_version = :later")
        .expression_attribute_values(":later", AttributeValue::N("999".into()))
        .send()
        .await
        .unwrap();
    assert_eq!(
        world.get(&format!("/v1/conversations/{chat}")).await.status,
        503
    );
}
