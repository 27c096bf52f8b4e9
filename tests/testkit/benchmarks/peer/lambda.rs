//! A function's own program behind Lambda's Runtime API, started by its first message.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_sqs::config::ProvideCredentials;
use axum::routing::{get, post};
use axum::{Json, Router};
use moratus_store::Settings;
use moratus_tests::server::Server;
use moratus_worker::{Consumer, Delivery};
use serde_json::{Value, json};
use tokio::process::{Child, Command};
use tokio::sync::{Mutex, mpsc};

/// What Lambda's environment says of AWS, and nothing of this process's own.
pub async fn reaching(aws: &SdkConfig, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let credentials = aws.credentials_provider().unwrap();
    let credentials = credentials.provide_credentials().await.unwrap();
    let mut command = Command::new(program);
    command.env_clear().kill_on_drop(true).envs([
        ("AWS_ACCESS_KEY_ID", credentials.access_key_id()),
        ("AWS_SECRET_ACCESS_KEY", credentials.secret_access_key()),
        ("AWS_ENDPOINT_URL", aws.endpoint_url().unwrap()),
        ("AWS_REGION", aws.region().unwrap().as_ref()),
        ("AWS_DEFAULT_REGION", aws.region().unwrap().as_ref()),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ]);
    command
}

pub struct Lambda {
    pub name: &'static str,
    pub aws: SdkConfig,
    pub settings: Settings,
    /// It takes one message at a time.
    pub sandbox: Mutex<Option<Sandbox>>,
}

pub struct Sandbox {
    pub started: Instant,
    pub process: Child,
    deliveries: mpsc::Sender<Delivery>,
    replies: mpsc::Receiver<Value>,
    _runtime_api: Server,
}

#[async_trait]
impl Consumer for Lambda {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        let mut slot = self.sandbox.lock().await;
        let sandbox = match &mut *slot {
            Some(sandbox) => sandbox,
            None => slot.insert(self.start().await?),
        };
        sandbox.deliveries.send(delivery).await?;
        let reply = sandbox.replies.recv().await.context("no reply")?;
        ensure!(reply["batchItemFailures"] == json!([]), "it failed");
        Ok(())
    }
}

impl Lambda {
    async fn start(&self) -> Result<Sandbox> {
        let ((deliveries, waiting), (replied, replies)) = (mpsc::channel(1), mpsc::channel(1));
        let runtime_api = Server::start(runtime_api(waiting, replied)).await;
        let program = std::env::current_exe()?.with_file_name(self.name);
        let mut command = reaching(&self.aws, program).await;
        let settings = self.settings.names();
        command
            .envs(settings.filter_map(|name| Some((name, self.settings.text(name)?))))
            .env("AWS_LAMBDA_RUNTIME_API", runtime_api.address.to_string())
            .envs([
                ("MORATUS_STACK", "benchmark"),
                ("AWS_LAMBDA_FUNCTION_NAME", self.name),
                ("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512"),
                ("AWS_LAMBDA_FUNCTION_VERSION", "$LATEST"),
            ])
            .stdout(Stdio::null());
        Ok(Sandbox {
            started: Instant::now(),
            process: command.spawn()?,
            deliveries,
            replies,
            _runtime_api: runtime_api,
        })
    }
}

fn runtime_api(waiting: mpsc::Receiver<Delivery>, replied: mpsc::Sender<Value>) -> Router {
    let waiting = Arc::new(Mutex::new(waiting));
    let next = async move || {
        let delivery = waiting.lock().await.recv().await.ok_or(())?;
        let headers = [
            ("lambda-runtime-aws-request-id", delivery.id.clone()),
            (
                "lambda-runtime-deadline-ms",
                delivery.deadline.0.to_string(),
            ),
        ];
        let receives = if delivery.is_redelivery { "2" } else { "1" };
        let record = json!({"messageId": delivery.id, "receiptHandle": delivery.receipt,
            "body": delivery.body, "attributes": {"ApproximateReceiveCount": receives},
            "messageAttributes": {}});
        Ok::<_, ()>((headers, Json(json!({"Records": [record]}))))
    };
    let response = async move |reply: String| {
        replied.send(reply.parse().unwrap()).await.ok();
    };
    Router::new()
        .route("/2018-06-01/runtime/invocation/next", get(next))
        .route(
            "/2018-06-01/runtime/invocation/{id}/response",
            post(response),
        )
}
