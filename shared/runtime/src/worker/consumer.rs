//! From an SQS event to its messages.

use anyhow::Result;
use async_trait::async_trait;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use moratus_core::time::Time;
use moratus_core::work::{Nudge, Work};
use serde::de::DeserializeOwned;
use tracing::Instrument;

pub struct Delivery {
    /// The same each time that one message is delivered.
    pub id: String,
    pub body: String,
    pub receipt: String,
    /// When Lambda will stop this invocation.
    pub deadline: Time,
}

impl Delivery {
    /// `None` for a message that is not of this kind, which no redelivery would mend.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let read = serde_json::from_str(&self.body).ok();
        if read.is_none() {
            tracing::error!(
                message_id = self.id,
                "dropped a message that is not a nudge"
            );
        }
        read
    }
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
        let id = message.message_id.unwrap_or_default();
        let delivery = Delivery {
            id: id.clone(),
            body: message.body.unwrap_or_default(),
            receipt: message.receipt_handle.unwrap_or_default(),
            deadline,
        };
        let nudge = serde_json::from_str::<Nudge>(&delivery.body).ok();
        let call = nudge.as_ref().and_then(|nudge| match &nudge.work {
            Work::Call(id) => Some(id),
            _ => None,
        });
        let run = nudge.as_ref().map(|nudge| nudge.run.to_string());
        let span = tracing::error_span!("work", run, call);
        if let Err(error) = consumer.consume(delivery).instrument(span.clone()).await {
            tracing::warn!(parent: &span, error = format!("{error:#}"), "the message will come again");
            response.add_failure(id);
        }
    }
    response
}
