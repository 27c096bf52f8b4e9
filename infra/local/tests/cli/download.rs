//! Fetching the built-in model, from a mock hub.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use futures::{StreamExt, stream};
use moratus_tests::model::say;
use moratus_tests::server::Server;
use serde_json::json;

use crate::process::{Machine, serve};

const CONFIG: &str = r#"{"model_type": "llama", "vocab_size": 8, "max_position_embeddings": 8,
    "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "num_key_value_heads": 1,
    "rms_norm_eps": 0.1, "rope_theta": 1.0}"#;
const WEIGHTS_BYTES: usize = 3000;

/// Has only the second default. Its first connection for the weights breaks after 1,000 bytes, the
/// next two fail, one is refused, and what it sends in the end is not what it lists.
async fn flaky_hub(ranges: Arc<Mutex<Vec<String>>>) -> Server {
    let listing = json!([
        {"path": "config.json", "size": CONFIG.len()},
        {"path": "model.safetensors", "size": WEIGHTS_BYTES, "lfs": {"oid": "0"}},
        {"path": "model/../../escape.safetensors", "size": 1},
        {"path": "onnx", "size": 1_000_000},
    ]);
    let file = async move |Path(name): Path<String>, headers: HeaderMap| {
        if name == "config.json" {
            return (StatusCode::OK, Body::from(CONFIG));
        }
        let mut ranges = ranges.lock().unwrap();
        ranges.push(headers["range"].to_str().unwrap().to_owned());
        match ranges.len() {
            1 => {
                let broken = stream::once(async {
                    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
                    Err("broken")
                });
                let body = stream::iter([Ok(vec![0; 1000])]).chain(broken);
                (StatusCode::PARTIAL_CONTENT, Body::from_stream(body))
            }
            2..=3 => (StatusCode::BAD_GATEWAY, Body::empty()),
            4 => (StatusCode::FORBIDDEN, Body::empty()),
            _ => (
                StatusCode::PARTIAL_CONTENT,
                Body::from(vec![0; WEIGHTS_BYTES - 1000]),
            ),
        }
    };
    let routes = Router::new()
        .route(
            "/api/models/HuggingFaceTB/SmolLM3-3B/tree/main",
            get(Json(listing)),
        )
        .route("/HuggingFaceTB/SmolLM3-3B/resolve/main/{name}", get(file));
    Server::start(routes).await
}

#[tokio::test]
async fn a_keyless_run_says_what_it_uses_and_its_download_resumes_and_is_checked() {
    let (machine, ranges) = (Machine::new(|_| say("")).await, Arc::<Mutex<_>>::default());
    let hub = flaky_hub(ranges.clone()).await;
    let keyless = |subcommand| {
        let mut command = machine.moratus(subcommand);
        command
            .env_remove("MORATUS_MODEL")
            .env("MORATUS_SEARCH", "wikipedia");
        command
            .env("HF_ENDPOINT", hub.url(""))
            .env("HOME", machine.home.path());
        command
    };
    serve(keyless("serve").stderr(Stdio::null()))
        .await
        .child
        .kill()
        .await
        .unwrap();
    assert!(
        ranges.lock().unwrap().is_empty(),
        "serve downloads nothing until a model is needed"
    );

    for ending in ["will go on from there", "arrived damaged"] {
        let output = keyless("ask").arg("Hi").output().await.unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let lines = Vec::from_iter(said.lines());
        assert!(
            lines[0].contains("a small model") && lines[0].contains("Wikipedia only"),
            "{said}"
        );
        assert!(lines[1].contains("MORATUS_MODEL") && lines[1].contains("MORATUS_SEARCH"));
        assert!(
            lines[2].contains("SmolLM3-3B takes its place") && lines[3].contains("(3.21 kB)"),
            "{said}"
        );
        assert!(
            !output.status.success() && lines[4].contains(ending),
            "{said}"
        );
    }
    assert_eq!(
        *ranges.lock().unwrap(),
        [vec!["bytes=0-"], vec!["bytes=1000-"; 4]].concat()
    );
}
