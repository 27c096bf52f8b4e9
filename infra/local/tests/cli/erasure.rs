//! What an erasure leaves in the data folder.

use std::fs;
use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use moratus_tests::client::{Client, eventually, list, send, try_send};
use moratus_tests::model::{Asked, call, say};
use moratus_tests::world::KEY;
use reqwest::Method;
use serde_json::json;
use walkdir::WalkDir;

use crate::process::{Machine, serve};

const SECRET: &str = "Zebrafinch";
const OTHER_KEY: &str = "second-owner-secret-key";

/// The files that have the word in their bytes or in their name, where it may be in Base64.
fn traces(data: &Path, word: &str) -> Vec<String> {
    let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(word);
    let entries = WalkDir::new(data).into_iter().flatten();
    let paths = entries.map(|entry| entry.path().display().to_string());
    let is_trace = |path: &String| {
        let mut encoded = path
            .split(".object-")
            .flat_map(|rest| rest.split('.').next());
        path.contains(word)
            || holds(&fs::read(path).unwrap_or_default())
            || encoded.any(|key| holds(&BASE64_URL_SAFE_NO_PAD.decode(key).unwrap_or_default()))
    };
    paths.filter(is_trace).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_of_an_erased_owner_is_left_even_after_a_kill_in_mid_upload() {
    let script = |asked: &Asked| match (asked.question(), asked.step()) {
        ("Write", 0) => call(
            "create_document",
            json!({"title": SECRET, "markdown": SECRET}),
        ),
        (question, _) => say(question),
    };
    let machine = Machine::new(script).await;
    let data = machine.home.path().join("data");
    let start = async || {
        let keys = [
            format!("--key=first={KEY}"),
            format!("--key=second={OTHER_KEY}"),
        ];
        let server = serve(machine.moratus("serve").args(keys)).await;
        let client = Client::new(server.base.clone(), KEY);
        (server, client)
    };
    let (mut server, client) = start().await;
    let other = Client::new(server.base.clone(), OTHER_KEY);
    other.run(json!({"input": "Kingfisher"})).await;
    for number in 0..10 {
        client
            .run(json!({"input": format!("{SECRET} {number}")}))
            .await;
    }
    client.run(json!({"input": "Write"})).await;
    fs::create_dir_all(data.join("inbox/first")).unwrap();
    for start in ["inbox/Loose", "inbox/first/Own"] {
        let list = data.join(format!("{start} {SECRET}.csv"));
        fs::write(list, format!("input\n{SECRET}\n")).unwrap();
    }
    eventually("both lists have run", async || {
        let batches = client.get("/v1/batches").await.json["items"].take();
        list(&batches)
            .iter()
            .filter(|it| it["status"] == "completed")
            .count()
            == 2
    })
    .await;

    let rows = format!("input\n{}", format!("Lapwing {SECRET}\n").repeat(9000));
    let part = "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"list.csv\"";
    let request = client.request(Method::POST, "/v1/batches");
    let request = request.header("content-type", "multipart/form-data; boundary=cut");
    let upload = tokio::spawn(try_send(
        request.body(format!("{part}\r\n\r\n{rows}\r\n--cut--\r\n")),
    ));
    while traces(&data.join("objects"), "Lapwing").is_empty() {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    server.child.kill().await.unwrap();
    upload.abort();

    let (mut server, client) = start().await;
    send(client.request(Method::DELETE, "/v1/me"))
        .await
        .expect(204);
    // A start purges at once what would otherwise wait for workers to be gone. Should the upload
    // have won the race with the kill, its batch ends between the first two.
    let mut left = Vec::new();
    for _ in 0..10 {
        server.child.kill().await.unwrap();
        server = start().await.0;
        tokio::time::sleep(Duration::from_secs(3)).await;
        left = traces(&data, SECRET);
        if left.is_empty() {
            break;
        }
    }
    assert_eq!(left, [""; 0]);
    assert!(!traces(&data, "Kingfisher").is_empty());
}
