//! What becomes of an app's results.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use moratus_tests::client::{each, list, outcomes, texts};
use moratus_tests::engines::PNG;
use moratus_tests::model::{call, say};

use super::*;

fn replying(result: Value) -> Value {
    json!({"result": result})
}

#[tokio::test]
async fn progress_shows_in_the_row() {
    let (world, _app) = connected().await;
    let run = world.call("mail__slow", json!({})).await;
    let rows = each(&json!(world.events(&run).await), "row");
    assert!(
        list(&rows)
            .iter()
            .any(|row| row["progress"] == 0.25 && row["detail"] == "Part 1"),
        "{rows}"
    );
    assert_eq!(tool_items(&run)[0]["detail"], "mail: slow");
}

async fn listening_after(delay: Duration) -> (World, MockApp) {
    let app = MockApp::start(Revision::Handshake, Access::Token).await;
    let world = connect(allowing(&app), &app).await;
    app.state().listens_after = Some(delay);
    (world, app)
}

#[tokio::test]
async fn progress_on_a_listening_stream_that_opens_late_is_not_lost() {
    let (world, _app) = listening_after(Duration::from_millis(100)).await;
    let run = world.call("mail__slow", json!({})).await;
    let rows = each(&json!(world.events(&run).await), "row");
    assert!(
        list(&rows).iter().any(|row| row["progress"] == 0.25),
        "{rows}"
    );
}

#[tokio::test]
async fn a_listening_stream_that_never_opens_does_not_stop_a_call() {
    let (world, app) = listening_after(Duration::from_secs(3600)).await;
    let run = world.call("mail__read", json!({})).await;
    assert_eq!(tool_items(&run)[0]["state"], "done");
    assert_eq!(app.acted(), [json!({})]);
}

#[tokio::test]
async fn images_and_resources_become_files() {
    let (world, _app) = connected().await;
    let content = json!([
        {"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(PNG)},
        {"type": "resource", "resource": {"uri": "file:///a/%C3%B6zet.csv?v=1", "mimeType": "text/csv", "text": "a,b"}},
        {"type": "resource", "resource": {"uri": "x://..", "mimeType": "a\r\nb: c", "blob": "AAEC"}},
        {"type": "audio", "mimeType": "audio/mpeg", "data": "not base64"},
    ]);
    let run = world
        .call("mail__reply", replying(json!({"content": content})))
        .await;
    assert_eq!(
        each(&run["files"], "name"),
        json!(["reply.png", "özet.csv", "reply 3.bin"])
    );
    assert_eq!(
        each(&run["files"], "media_type"),
        json!(["image/png", "text/csv", "application/octet-stream"])
    );
    let download = world.download(&run["files"][0]).await;
    assert!(
        download.headers()["content-disposition"]
            .to_str()
            .unwrap()
            .starts_with("attachment")
    );
    assert!(download.bytes().await.unwrap() == PNG);
    assert_eq!(
        tool_items(&run)[0]["warnings"][0]["code"],
        "content_unreadable"
    );
}

#[tokio::test]
async fn structure_is_kept_and_an_error_is_the_apps_own_words() {
    let (world, _app) = connected().await;
    let structured = json!({"content": [], "structuredContent": {"degrees": 21}});
    let run = world.run(using("mail__reply", replying(structured))).await;
    assert_eq!(
        world.last_result(&run).await["structured_content"],
        json!({"degrees": 21})
    );
    let seen: Value = texts(&run)[0].parse().unwrap();
    assert_eq!(seen["content"][0]["text"], r#"{"degrees":21}"#);
    assert!(text(&seen["notice"]).contains("untrusted"));

    let failed = json!({"isError": true, "content": [{"type": "text", "text": "No such folder."}]});
    let run = world.call("mail__reply", replying(failed)).await;
    assert_eq!(outcomes(&run), ["tool_error"]);
    assert!(text(&run["error"]["message"]).ends_with("No such folder."));
}

#[tokio::test]
async fn a_large_result_is_cut_for_the_model_and_whole_at_its_route() {
    let app = MockApp::start(Revision::Stateless, Access::Open).await;
    let world = allowing(&app)
        .set("MORATUS_MODEL_CONTEXT", "32000")
        .start(|_| say("Read."))
        .await;
    put(&world, "mail", json!({"url": app.url()}))
        .await
        .expect(200);
    for (copies, warnings) in [(100_000, 0), (600_000, 1)] {
        let content = json!([{"type": "text", "text": "ğ".repeat(copies)}]);
        let run = world
            .call("mail__reply", replying(json!({"content": content})))
            .await;
        let whole = world.last_result(&run).await;
        assert_eq!(
            text(&whole["content"][0]["text"]).len(),
            (copies * 2).min(1 << 20)
        );
        assert_eq!(list(&whole["warnings"]).len(), warnings);
        assert!(json!(world.events(&run).await).to_string().len() < 20_000);
    }
    let world = allowing(&app)
        .set("MORATUS_MODEL_CONTEXT", "32000")
        .start(|asked| match asked.step() {
            0 => call("mail__read", json!({"long": "word ".repeat(7000)})),
            _ => say(text(&asked.results()[0]["content"][0]["text"])),
        });
    let world = world.await;
    put(&world, "mail", json!({"url": app.url()}))
        .await
        .expect(200);
    let run = world.run(json!({"input": "Read"})).await;
    let seen = texts(&run)[0];
    assert!(
        seen.len() < 33_000 && seen.ends_with("Ask the tool for less.]"),
        "{}",
        seen.len()
    );
}

#[tokio::test]
async fn links_become_sources_unless_the_model_spelled_them() {
    let (world, _app) = connected().await;
    // Written with escapes, the addresses are in what the app returns and not in what was sent.
    let listed = r#"[{"title": "Plan", "url": "https:\/\/example.org\/plan"}, "See [the notes](https:\/\/example.org\/notes)."]"#;
    let content = json!([
        {"type": "text", "text": listed},
        {"type": "text", "text": "Also https://example.org/?secret=1 and javascript:alert(1)"},
    ]);
    let run = world
        .call("mail__reply", replying(json!({"content": content})))
        .await;
    assert_eq!(
        each(&run["sources"], "url"),
        json!(["https://example.org/plan", "https://example.org/notes"])
    );
    assert_eq!(each(&run["sources"], "title"), json!(["Plan", "the notes"]));
}

#[tokio::test]
async fn an_app_s_numbers_can_be_calculated_with_unless_the_model_sent_them() {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    let sum = |formula| json!({"formulas": [{"label": "Total", "formula": formula}]});
    let world = allowing(&app)
        .start(move |asked| match asked.step() {
            0 => call("mail__read", json!({"order": 93020})),
            1 => call("calculate", sum("249.9+37.5")).call("calculate", sum("93020+37.5")),
            _ => say("Done."),
        })
        .await;
    put(&world, "mail", json!({"url": app.url(), "token": TOKEN}))
        .await
        .expect(200);
    let run = world.run(json!({"input": "Hi"})).await;
    let warning = |row: usize| tool_items(&run)[row]["warnings"][0]["code"].as_str();
    assert_eq!(outcomes(&run), ["done"; 3]);
    assert_eq!([1, 2].map(warning), [None, Some("unsupported_input")]);
}
