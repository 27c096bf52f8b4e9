//! Starts a function on Lambda.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use aws_lambda_events::sqs::SqsEvent;
use lambda_runtime::{LambdaEvent, service_fn};
use moratus_core::time::Time;
use moratus_store::{Services, Settings, logs, metrics, with_short_timeouts};
use tokio::sync::Mutex;

use crate::consumer::{Consumer, consume_event};
use crate::secrets;

/// Sets up logging, reads the settings and their secrets, and builds the AWS clients.
pub async fn start() -> Result<(Services, Settings)> {
    let settings = Settings::from_environment();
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
    let settings = secrets::read(&aws, &settings).await?;
    secrets::watch(aws.clone(), settings.clone());
    Ok((Services::new(&aws, &settings)?, settings))
}

/// The whole `main` of a function that reads one queue.
pub async fn run_consumer(
    build: fn(Services, &Settings) -> Result<Arc<dyn Consumer>>,
) -> Result<()> {
    let consumer = Handler::start(build).await?;
    let handler = service_fn(async |event: LambdaEvent<SqsEvent>| {
        let deadline = Time(event.context.deadline);
        let consumer = consumer.current().await;
        anyhow::Ok(consume_event(&*consumer, event.payload, deadline).await)
            .map_err(lambda_runtime::Error::from)
    });
    lambda_runtime::run(handler)
        .await
        .map_err(|error| anyhow!(error))
}

/// A function's handler, made anew when one of its secrets has changed.
pub struct Handler<T> {
    build: fn(Services, &Settings) -> Result<T>,
    services: Services,
    built: Mutex<(Settings, T)>,
}

impl<T: Clone> Handler<T> {
    pub async fn start(build: fn(Services, &Settings) -> Result<T>) -> Result<Handler<T>> {
        let (services, settings) = start().await?;
        let handler = build(services.clone(), &settings)?;
        Ok(Handler {
            build,
            services,
            built: Mutex::new((settings, handler)),
        })
    }

    pub async fn current(&self) -> T {
        let (settings, handler) = &mut *self.built.lock().await;
        if let Some(latest) = secrets::latest().await.filter(|it| it != settings) {
            match (self.build)(self.services.clone(), &latest) {
                Ok(new) => *handler = new,
                Err(error) => tracing::error!(%error, "a secret's new text is not valid"),
            }
            *settings = latest;
        }
        handler.clone()
    }
}
