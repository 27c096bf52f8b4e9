//! What Lambda's event source mapping does: receive, invoke with one message, delete on success.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use aws_lambda_events::sqs::{SqsEvent, SqsMessage};
use aws_sdk_sqs::Client;
use aws_sdk_sqs::types::{Message, MessageSystemAttributeName};
use moratus_store::clock;
use moratus_worker::{Consumer, consume_event};
use tokio::sync::Semaphore;

use crate::embedded::GROUP;
use crate::tasks::Tasks;

const MAX_BATCH: i32 = 10;
pub const LONG_POLL: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Pump {
    pub sqs: Client,
    pub queue_url: String,
    pub consumer: Arc<dyn Consumer>,
    pub timeout: Duration,
    /// How long the queue hides a message that was received.
    pub visibility: Duration,
}

impl Pump {
    /// As in SQS's fair queues, one group's backlog does not delay the others: a group may run
    /// `concurrency` messages at once, and a quarter as many again are kept for the rest.
    pub async fn run(self, concurrency: usize, tasks: Tasks) {
        let all = Arc::new(Semaphore::new(concurrency + concurrency.div_ceil(4)));
        let mut groups: HashMap<Option<String>, Arc<Semaphore>> = HashMap::new();
        loop {
            groups.retain(|_, slots| Arc::strong_count(slots) > 1);
            for message in self.receive().await {
                let group = message.message_attributes().and_then(|all| all.get(GROUP));
                let group = groups.entry(group.and_then(|it| it.string_value.clone()));
                let own = group.or_insert_with(|| Arc::new(Semaphore::new(concurrency)));
                let (pump, own, all) = (self.clone(), own.clone(), all.clone());
                let work = tasks.clone();
                tasks.spawn(async move {
                    let turn = async { (own.acquire().await, all.acquire().await) };
                    let _slots = pump.hidden_until(turn, &message).await;
                    work.unless_draining(pump.invoke(message)).await;
                });
            }
        }
    }

    async fn hidden_until<T>(&self, turn: impl Future<Output = T>, message: &Message) -> T {
        let mut turn = pin!(turn);
        loop {
            if let Ok(slots) = tokio::time::timeout(self.visibility / 3, &mut turn).await {
                return slots;
            }
            let hide = self
                .sqs
                .change_message_visibility()
                .queue_url(&self.queue_url);
            let hide = hide.set_receipt_handle(message.receipt_handle.clone());
            // If this fails the message comes twice, which does no harm.
            hide.visibility_timeout(self.visibility.as_secs() as i32)
                .send()
                .await
                .ok();
        }
    }

    async fn receive(&self) -> Vec<Message> {
        let request = self.sqs.receive_message().queue_url(&self.queue_url);
        let request = request
            .message_system_attribute_names(MessageSystemAttributeName::ApproximateReceiveCount)
            .message_attribute_names(GROUP)
            .max_number_of_messages(MAX_BATCH)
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
