//! `moratus doctor`. A stack's is in `tests/checks/deployed`.

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use moratus_tests::apps::{Access, MockApp, Revision, TOKEN};
use moratus_tests::issuer::{AUDIENCE, MockIssuer};
use moratus_tests::model::{Asked, MODEL_KEY, PROVIDERS, Say, Trouble, call, fail, refuse, say};
use moratus_tests::server::Server;
use moratus_tests::world::mock_settings;
use serde_json::json;
use tokio::process::Command;

use crate::process::Machine;

const WRONG_KEY: &str = "a-wrong-secret-key";
const CLOSED: &str = "http://127.0.0.1:9";

fn strict(asked: &Asked) -> Say {
    let sent = format!("{} {}", asked.sent.path, asked.sent.json["model"]);
    if format!("{:?}", asked.sent.headers).contains(WRONG_KEY) {
        fail(Trouble::Key)
    } else if sent.contains("misspelt") {
        refuse(
            404,
            json!({"message": format!("No such model for the key {MODEL_KEY}")}),
        )
    } else if sent.contains("talkative") {
        say("Ankara is a city.")
    } else {
        call("web_search", json!({"query": "Ankara"}))
    }
}

/// Gives the lines of the checks that failed, and all that was printed.
async fn doctor(machine: &Machine, settings: &[(&str, String)]) -> (Vec<String>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_moratus"));
    command
        .arg("doctor")
        .env_clear()
        .env("AWS_EC2_METADATA_DISABLED", "true");
    command.envs(mock_settings(&machine.model, &machine.web));
    let done = command
        .envs(settings.iter().cloned())
        .output()
        .await
        .unwrap();
    let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
    for secret in [MODEL_KEY, WRONG_KEY, TOKEN] {
        assert!(!printed.contains(secret), "{printed}");
    }
    let failed = printed.lines().filter_map(|line| line.strip_prefix("✗ "));
    let failed = Vec::from_iter(failed.map(str::to_owned));
    assert_eq!(done.status.success(), failed.is_empty(), "{printed}");
    (failed, printed)
}

async fn expect(machine: &Machine, settings: &[(&str, String)], service: &str, words: &str) {
    let (failed, printed) = doctor(machine, settings).await;
    let is_it = |line: &String| line.starts_with(service) && line.contains(words);
    assert!(failed.iter().any(is_it), "{settings:?}\n{printed}");
    let is_fair = |line: &String| line.starts_with(service) || line.starts_with("settings");
    assert!(failed.iter().all(is_fair), "{printed}");
}

#[tokio::test]
async fn a_wrong_key_name_or_address_is_named_for_every_model_provider() {
    let machine = Machine::new(strict).await;
    for provider in PROVIDERS {
        let right = machine.model.settings(provider);
        let (failed, printed) = doctor(&machine, &right).await;
        assert!(
            failed.is_empty() && printed.contains("called a tool"),
            "{printed}"
        );
        for (name, value, words) in [
            (
                "MORATUS_MODEL_KEY",
                WRONG_KEY.into(),
                "refused MORATUS_MODEL_KEY",
            ),
            (
                "MORATUS_MODEL",
                format!("{provider}/misspelt"),
                "No such model",
            ),
            (
                "MORATUS_MODEL",
                format!("{provider}/talkative"),
                "did not call the tool",
            ),
            (
                "MORATUS_MODEL",
                format!("{provider}x/any"),
                "names the provider",
            ),
            (
                "MORATUS_MODEL_URL",
                CLOSED.into(),
                "did not answer. Check MORATUS_MODEL_URL",
            ),
            (
                "MORATUS_MODEL_URL",
                machine.web.url("/v2"),
                "MORATUS_MODEL_URL",
            ),
        ] {
            expect(
                &machine,
                &[&right[..], &[(name, value)]].concat(),
                "model",
                words,
            )
            .await;
        }
    }
}

#[tokio::test]
async fn a_wrong_search_setting_is_named_for_every_service() {
    let machine = Machine::new(strict).await;
    let answer = async |headers: HeaderMap| {
        let hit = json!({"url": "https://example.org/", "title": "Ankara", "description": "A city", "snippet": "A city", "key": "Ankara"});
        match format!("{headers:?}").contains(WRONG_KEY) {
            true => (
                StatusCode::UNAUTHORIZED,
                Json(json!({"error": format!("{WRONG_KEY} is unknown")})),
            ),
            false => (
                StatusCode::OK,
                Json(
                    json!({"results": [hit], "web": {"results": [hit]}, "query": {"search": [hit]}}),
                ),
            ),
        }
    };
    let routes = Router::new().route("/right/{*any}", get(answer).merge(post(answer)));
    let service = Server::start(routes).await;
    for name in ["brave", "tavily", "searxng", "wikipedia"] {
        let right = [
            ("MORATUS_SEARCH", name.to_owned()),
            ("MORATUS_SEARCH_URL", service.url("/right/")),
            ("MORATUS_SEARCH_KEY", "a-right-key".to_owned()),
        ];
        let (_, printed) = doctor(&machine, &right).await;
        assert!(
            printed.contains(&format!("✓ search: {name} found 1")),
            "{printed}"
        );
        let mut faults = vec![
            ("MORATUS_SEARCH", "bing".to_owned(), "must be brave, tavily"),
            (
                "MORATUS_SEARCH_URL",
                CLOSED.into(),
                "did not answer. Check MORATUS_SEARCH",
            ),
            (
                "MORATUS_SEARCH_URL",
                service.url("/wrong/"),
                "MORATUS_SEARCH_URL",
            ),
        ];
        if name != "wikipedia" {
            faults.push(("MORATUS_SEARCH_KEY", WRONG_KEY.into(), "MORATUS_SEARCH_KEY"));
        }
        if ["brave", "tavily"].contains(&name) {
            faults.push((
                "MORATUS_SEARCH_KEY",
                String::new(),
                "MORATUS_SEARCH_KEY is not set",
            ));
        }
        for (setting, value, words) in faults {
            expect(
                &machine,
                &[&right[..], &[(setting, value)]].concat(),
                "search",
                words,
            )
            .await;
        }
    }
}

#[tokio::test]
async fn the_issuer_and_the_apps_are_asked_and_no_media_job_is_started() {
    let (machine, issuer) = (Machine::new(strict).await, MockIssuer::start().await);
    let wiki = MockApp::start(Revision::default(), Access::Token).await;
    let mail = MockApp::start(Revision::default(), Access::OAuth).await;
    let right = [
        ("MORATUS_OIDC_ISSUER", issuer.name.clone()),
        ("MORATUS_OIDC_AUDIENCE", AUDIENCE.to_owned()),
        (
            "MORATUS_APPS",
            json!({"wiki": {"url": wiki.url()}, "mail": {"url": mail.url()}}).to_string(),
        ),
        ("MORATUS_APPS_KEY", format!("wiki={TOKEN}")),
        ("MORATUS_IMAGE", "fal/studio/painter".to_owned()),
        ("MORATUS_IMAGE_URL", machine.web.url("/engine")),
        ("MORATUS_IMAGE_KEY", "an-image-key".to_owned()),
    ];
    let (failed, printed) = doctor(&machine, &right).await;
    assert!(failed.is_empty(), "{printed}");
    for line in [
        "✓ issuer http",
        "✓ app wiki: it lists",
        "✓ app mail: it answers",
        "✓ image: fal/studio/painter",
    ] {
        assert!(printed.contains(line), "{printed}");
    }
    assert!(machine.web.requests("/engine").is_empty());
    for (name, value, service, words) in [
        (
            "MORATUS_OIDC_ISSUER",
            format!("{}/", issuer.name),
            "issuer",
            "calls itself",
        ),
        (
            "MORATUS_OIDC_ISSUER",
            CLOSED.into(),
            "issuer",
            "MORATUS_OIDC_ISSUER",
        ),
        (
            "MORATUS_APPS_KEY",
            format!("wiki={WRONG_KEY}"),
            "app wiki",
            "MORATUS_APPS_KEY",
        ),
        (
            "MORATUS_APPS",
            json!({"wiki": {"url": CLOSED}}).to_string(),
            "app wiki",
            "`url`",
        ),
        (
            "MORATUS_IMAGE_KEY",
            String::new(),
            "settings",
            "MORATUS_IMAGE_KEY",
        ),
        (
            "MORATUS_MAX_STEPS",
            "0".into(),
            "settings",
            "MORATUS_MAX_STEPS",
        ),
    ] {
        expect(
            &machine,
            &[&right[..], &[(name, value)]].concat(),
            service,
            words,
        )
        .await;
    }
}
