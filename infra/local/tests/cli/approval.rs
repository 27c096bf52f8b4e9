//! `moratus ask`, when a call needs approval.

use std::process::Stdio;

use moratus_tests::apps::{Access, MockApp, Revision};
use moratus_tests::scenes;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::process::Machine;

#[tokio::test]
async fn ask_shows_the_call_and_runs_it_only_on_a_yes() {
    let machine = Machine::new(scenes::script).await;
    let app = MockApp::start(Revision::Stateless, Access::Open).await;
    for (typed, end, acted) in [
        ("", "It was not sent.", 0),
        ("yes, but later\n", "They said: yes, but later", 0),
        ("Y\n", "Sent.", 1),
    ] {
        let mut ask = machine.moratus("ask");
        ask.env(
            "MORATUS_APPS",
            json!({"mail": {"url": app.url()}}).to_string(),
        );
        ask.args(["--locale=en", "Mail the team"]);
        let mut asking = ask
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        asking
            .stdin
            .take()
            .unwrap()
            .write_all(typed.as_bytes())
            .await
            .unwrap();
        let output = String::from_utf8(asking.wait_with_output().await.unwrap().stdout).unwrap();
        assert!(
            output.contains(r#""to": "team@example.com\u{202e}""#),
            "{output}"
        );
        assert!(
            output.contains("Allow it?") && output.contains(end),
            "{output}"
        );
        assert_eq!(app.acted().len(), acted);
    }
}
