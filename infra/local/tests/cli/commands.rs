use moratus_tests::client::Client;
use moratus_tests::demo::{self, ANSWER, PLAN, QUESTION, ROWS};
use moratus_tests::model::{refuse, say};
use moratus_tests::world::KEY;
use tokio::process::Command;

use crate::process::{Machine, serve};

async fn printed(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

async fn complaint(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && complaint.lines().count() == 1,
        "{complaint}"
    );
    complaint
}

#[tokio::test]
async fn ask_attaches_files_and_names_one_that_is_missing() {
    let machine =
        Machine::new(|request| say(request.results()[0]["pages"][0]["text"].as_str().unwrap()))
            .await;
    let file = machine.home.path().join("limanlar.txt");
    std::fs::write(&file, "Mersin açık").unwrap();
    let output = printed(
        machine
            .moratus("ask")
            .arg("--attach")
            .arg(&file)
            .arg("Hangisi?"),
    )
    .await;
    assert!(
        output.contains("limanlar.txt") && output.contains("Mersin açık"),
        "{output}"
    );
    let missing = complaint(
        machine
            .moratus("ask")
            .args(["--attach", "yok.pdf", "Hangisi?"]),
    )
    .await;
    assert!(missing.contains("yok.pdf"), "{missing}");
}

#[tokio::test]
async fn ask_prints_the_doubtful_figures_of_a_document_and_an_answer() {
    let machine = Machine::new(moratus_tests::scenes::script).await;
    let output = printed(
        machine
            .moratus("ask")
            .args(["--locale", "tr", "Markalar ne sattı?"]),
    )
    .await;
    assert_eq!(
        output
            .matches("“62.000”: Bu sayı atıf yapılan kaynaklarda yok.")
            .count(),
        2,
        "{output}"
    );
}

#[tokio::test]
async fn ask_shows_the_rows_and_saves_the_file_without_overwriting() {
    let machine = Machine::new(demo::script).await;
    for name in ["EV pazarı özeti.docx", "EV pazarı özeti (2).docx"] {
        let output = printed(machine.moratus("ask").args(["--out", "new/out", QUESTION])).await;
        let lines: Vec<_> = output
            .lines()
            .map(|line| line.trim_start_matches("✓ "))
            .collect();
        assert_eq!(lines[..5], [PLAN, ROWS[0], ROWS[1], ROWS[2], ANSWER]);
        assert!(output.ends_with(&format!("{name}\n")), "{output}");
        assert!(
            std::fs::read(machine.home.path().join("new/out").join(name))
                .unwrap()
                .starts_with(b"PK")
        );
    }
}

#[tokio::test]
async fn ask_works_against_a_server_and_keeps_escapes_out_of_the_terminal() {
    let machine = Machine::new(|_| say("Hi\u{1b}[2J there")).await;
    let server = serve(
        machine
            .moratus("serve")
            .args(["--key", &format!("me={KEY}")]),
    )
    .await;
    let mut ask = machine.moratus("ask");
    ask.args(["--server", &server.base, "Hello"]);
    assert!(complaint(&mut ask).await.contains("MORATUS_API_KEY"));
    assert_eq!(
        printed(ask.env("MORATUS_API_KEY", KEY)).await,
        "Hi[2J there\n"
    );
    assert!(
        complaint(machine.moratus("ask").arg("Hello"))
            .await
            .contains("in use")
    );
}

#[tokio::test]
async fn serve_keeps_its_own_key_and_forgets_keys_that_are_no_longer_given() {
    let machine = Machine::new(|_| say("Hi")).await;
    let mut keys = Vec::new();
    for _ in 0..2 {
        let mut server = serve(&mut machine.moratus("serve")).await;
        keys.push(
            server
                .lines
                .next_line()
                .await
                .unwrap()
                .unwrap()
                .replace("API key: ", ""),
        );
        assert_eq!(
            server.lines.next_line().await.unwrap().unwrap(),
            format!("Chat page: {}/#key={}", server.base, keys[0])
        );
        Client::new(server.base.clone(), &keys[0])
            .get("/v1/me")
            .await
            .expect(200);
        server.child.kill().await.unwrap();
    }
    assert_eq!(keys[0], keys[1]);
    let server = serve(
        machine
            .moratus("serve")
            .args(["--key", &format!("me={KEY}")]),
    )
    .await;
    Client::new(server.base.clone(), &keys[0])
        .get("/v1/me")
        .await
        .expect(401);
}

#[tokio::test]
async fn a_failure_is_one_sentence_that_names_its_cause() {
    let machine = Machine::new(|_| refuse(401, "no".into())).await;
    for (name, value) in [
        ("MORATUS_MODEL", "gpt"),
        ("MORATUS_MODEL_URL", "localhost:1"),
        ("MORATUS_MODEL_OPTIONS", "[]"),
        ("MORATUS_SEARCH", "bing"),
        ("MORATUS_VIDEO", "openai/sora"),
        ("MORATUS_IMAGE", "fal/fal-ai/has-no-key"),
        ("MORATUS_SERVICE_ALLOW", "cdn"),
        ("MORATUS_MAX_MUSIC_PER_DAY", "0"),
        ("MORATUS_WEB_ALLOW", "intranet"),
        ("MORATUS_LEASE_SECONDS", "1"),
        ("MORATUS_MAX_STEPS", "many"),
    ] {
        let complaint = complaint(
            machine
                .moratus("serve")
                .args(["--port", "0"])
                .env(name, value),
        )
        .await;
        assert!(complaint.contains(name), "{complaint}");
    }
    let short = complaint(machine.moratus("serve").args(["--key", "me=hunter2"])).await;
    assert!(short.contains("--key") && !short.contains("hunter2"));
    assert!(
        complaint(machine.moratus("ask").arg("Hi"))
            .await
            .contains("MORATUS_MODEL_KEY")
    );
}
