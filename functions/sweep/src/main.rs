use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use lambda_runtime::{Error, LambdaEvent, service_fn};
use moratus_core::time::Time;
use moratus_store::clock;
use moratus_sweep::Sweep;
use moratus_worker::{consume_event, lambda};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[serde(untagged)]
enum Trigger {
    DeadLetters(SqsEvent),
    Schedule(IgnoredAny),
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let (services, settings) = lambda::start().await?;
    let sweep = Sweep::new(services, &settings)?;
    lambda_runtime::run(service_fn(async |event: LambdaEvent<Trigger>| {
        let deadline = Time(event.context.deadline);
        Ok::<_, Error>(match event.payload {
            Trigger::DeadLetters(letters) => consume_event(&sweep, letters, deadline).await,
            Trigger::Schedule(_) => {
                let log = |error: &anyhow::Error| {
                    tracing::error!(error = format!("{error:#}"), "a sweep failed")
                };
                sweep.sweep(clock::now()).await.inspect_err(log)?;
                SqsBatchResponse::default()
            }
        })
    }))
    .await
}
