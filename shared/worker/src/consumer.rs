//! From an SQS event to its messages.

use anyhow::Result;
use async_trait::async_trait;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use moratus_core::message::Message;
use moratus_core::time::Time;
use moratus_core::work::Work;
use tracing::Instrument;

pub struct Delivery {
    /// The same each time that one message is delivered.
    pub id: String,
    pub body: String,
    pub receipt: String,
    pub is_redelivery: bool,
    /// When Lambda will stop this invocation.
    pub deadline: Time,
}

impl Delivery {
    /// `None` for a body that is not one of our messages, which no redelivery would mend.
    pub fn read(&self) -> Option<Message> {
        let read = serde_json::from_str(&self.body).ok();
        if read.is_none() {
            tracing::error!(
                message_id = self.id,
                "dropped a message that cannot be read"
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
        let receives = message.attributes.get("ApproximateReceiveCount");
        let delivery = Delivery {
            is_redelivery: receives.is_none_or(|count| count != "1"),
            id: id.clone(),
            body: message.body.unwrap_or_default(),
            receipt: message.receipt_handle.unwrap_or_default(),
            deadline,
        };
        let (run, work) = match serde_json::from_str(&delivery.body) {
            Ok(Message::Work { run, work }) => (Some(run.to_string()), Some(work)),
            _ => (None, None),
        };
        let call = match &work {
            Some(Work::Call(id)) => Some(id),
            _ => None,
        };
        let span = tracing::error_span!("work", run, call);
        if let Err(error) = consumer.consume(delivery).instrument(span.clone()).await {
            tracing::warn!(parent: &span, error = format!("{error:#}"), "the message will come again");
            response.add_failure(id);
        }
    }
    response
}
