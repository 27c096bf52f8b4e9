//! What Lambda's event source mapping does: receive, invoke with one message, delete on success.

use std::sync::Arc;
use std::time::Duration;

use aws_lambda_events::sqs::{SqsEvent, SqsMessage};
use aws_sdk_sqs::Client;
use aws_sdk_sqs::types::{Message, MessageSystemAttributeName};
use moratus_store::clock;
use moratus_worker::{Consumer, consume_event};
use tokio::sync::Semaphore;

use crate::tasks::Tasks;

const MAX_BATCH: usize = 10;
pub const LONG_POLL: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Pump {
    pub sqs: Client,
    pub queue_url: String,
    pub consumer: Arc<dyn Consumer>,
    pub timeout: Duration,
}

impl Pump {
    pub async fn run(self, concurrency: usize, tasks: Tasks) {
        let slots = Arc::new(Semaphore::new(concurrency));
        // A message is received only when it can start at once, or its visibility would run out.
        while slots.acquire().await.map(drop).is_ok() {
            for message in self.receive(slots.available_permits().min(MAX_BATCH)).await {
                let (pump, slot) = (self.clone(), slots.clone().acquire_owned().await);
                tasks.spawn(async move {
                    pump.invoke(message).await;
                    drop(slot);
                });
            }
        }
    }

    async fn receive(&self, count: usize) -> Vec<Message> {
        let request = self.sqs.receive_message().queue_url(&self.queue_url);
        let request = request
            .message_system_attribute_names(MessageSystemAttributeName::ApproximateReceiveCount)
            .max_number_of_messages(count as i32)
            .wait_time_seconds(LONG_POLL.as_secs() as i32);
        match request.send().await {
            Ok(reply) => reply.messages.unwrap_or_default(),
            Err(error) => {
                tracing::warn!(?error, "a queue could not be read");
                tokio::time::sleep(Duration::from_secs(1)).await;
                Vec::new()
            }
        }
    }

    async fn invoke(&self, message: Message) {
        let mut record = SqsMessage::default();
        record.message_id = message.message_id;
        record.receipt_handle = message.receipt_handle.clone();
        record.body = message.body;
        let attributes = message.attributes.into_iter().flatten();
        record.attributes = attributes
            .map(|(name, value)| (name.to_string(), value))
            .collect();
        let mut event = SqsEvent::default();
        event.records.push(record);
        let invocation = consume_event(&*self.consumer, event, clock::now() + self.timeout);
        let response = tokio::time::timeout(self.timeout, invocation).await;
        if response.is_ok_and(|response| response.batch_item_failures.is_empty()) {
            let delete = self.sqs.delete_message().queue_url(&self.queue_url);
            // If this fails the message comes again, and finds its work done.
            delete
                .set_receipt_handle(message.receipt_handle)
                .send()
                .await
                .ok();
        }
    }
}
