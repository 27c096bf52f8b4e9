//! From an SQS event to its nudges.

use anyhow::Result;
use async_trait::async_trait;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use moratus_core::time::Time;
use moratus_core::work::{Nudge, Work};
use tracing::Instrument;

pub struct Delivery {
    pub nudge: Nudge,
    pub receipt: String,
    /// When Lambda will stop this invocation.
    pub deadline: Time,
}

#[async_trait]
pub trait Consumer: Send + Sync {
    /// `Ok` acknowledges the message.
    async fn consume(&self, delivery: Delivery) -> Result<()>;
}

pub async fn consume_event(
    consumer: &dyn Consumer,
    event: SqsEvent,
    deadline: Time,
) -> SqsBatchResponse {
    let mut response = SqsBatchResponse::default();
    for message in event.records {
        let Ok(nudge) = serde_json::from_str::<Nudge>(message.body.as_deref().unwrap_or("")) else {
            tracing::error!(message.message_id, "dropped a message that is not a nudge");
            continue;
        };
        let call = match &nudge.work {
            Work::Call(id) => Some(id),
            Work::Step(_) | Work::Check(_) => None,
        };
        let span = tracing::error_span!("work", run = %nudge.run, call);
        let delivery = Delivery {
            nudge,
            receipt: message.receipt_handle.unwrap_or_default(),
            deadline,
        };
        if let Err(error) = consumer.consume(delivery).instrument(span.clone()).await {
            tracing::warn!(parent: &span, error = format!("{error:#}"), "the message will come again");
            response.add_failure(message.message_id.unwrap_or_default());
        }
    }
    response
}
