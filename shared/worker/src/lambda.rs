//! Starts a function on Lambda.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use aws_config::SdkConfig;
use aws_lambda_events::sqs::SqsEvent;
use lambda_runtime::{LambdaEvent, service_fn};
use moratus_core::time::Time;
use moratus_store::{Services, Settings, logs, metrics, with_short_timeouts};

use crate::consumer::{Consumer, consume_event};

/// `MORATUS_MODEL_KEY_SECRET` names the secret that holds `MORATUS_MODEL_KEY`.
const SECRET_SUFFIX: &str = "_SECRET";

/// Sets up logging, reads the settings and their secrets, and builds the AWS clients.
pub async fn start() -> Result<(Services, Settings)> {
    let mut settings = Settings::from_environment();
    let format = tracing_subscriber::fmt::layer().json().flatten_event(true);
    logs::start(&settings, "info", format.with_current_span(false))?;
    // A panic's message can quote the text that was being worked on.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            place = panic.location().map(ToString::to_string),
            "panicked"
        );
    }));
    metrics::enable(settings.required("MORATUS_STACK")?);
    let aws = with_short_timeouts(&aws_config::load_from_env().await);
    read_secrets(&aws, &mut settings).await?;
    Ok((Services::new(&aws, &settings)?, settings))
}

/// The whole `main` of a function that reads one queue.
pub async fn run_consumer(
    build: fn(Services, &Settings) -> Result<Arc<dyn Consumer>>,
) -> Result<()> {
    let (services, settings) = start().await?;
    let consumer = build(services, &settings)?;
    let handler = service_fn(async |event: LambdaEvent<SqsEvent>| {
        let deadline = Time(event.context.deadline);
        anyhow::Ok(consume_event(&*consumer, event.payload, deadline).await)
            .map_err(lambda_runtime::Error::from)
    });
    lambda_runtime::run(handler)
        .await
        .map_err(|error| anyhow!(error))
}

async fn read_secrets(aws: &SdkConfig, settings: &mut Settings) -> Result<()> {
    let references = settings.clone();
    for name in references.names() {
        let (Some(key), Some(id)) = (name.strip_suffix(SECRET_SUFFIX), references.text(name))
        else {
            continue;
        };
        let request = aws_sdk_secretsmanager::Client::new(aws).get_secret_value();
        let secret = request.secret_id(id).send().await;
        let secret =
            secret.with_context(|| format!("the secret that {name} names cannot be read"))?;
        let text = secret
            .secret_string
            .with_context(|| format!("{name} names no text secret"))?;
        settings.set(key, text);
    }
    Ok(())
}
