//! A notice as an EventBridge event, whose `detail` is the webhook's body with its id and owner.

use aws_sdk_eventbridge::Client;
use aws_sdk_eventbridge::types::PutEventsRequestEntry;
use moratus_core::notice::Notice;
use moratus_store::{Services, Settings};
use serde_json::{Value, json};

pub struct Bus {
    client: Client,
    name: String,
    source: String,
}

impl Bus {
    pub fn new(services: &Services, settings: &Settings) -> Option<Bus> {
        Some(Bus {
            name: settings.text("MORATUS_EVENT_BUS")?.to_owned(),
            client: Client::new(&services.aws),
            source: format!("moratus.{}", services.stack),
        })
    }

    /// Whether the bus took it.
    pub async fn publish(&self, notice: &Notice) -> bool {
        let mut detail: Value = notice.body.parse().unwrap_or_default();
        detail["id"] = notice.public_id().into();
        detail["owner"] = json!(notice.id.home.owner().account());
        let entry = PutEventsRequestEntry::builder()
            .event_bus_name(&self.name)
            .source(&self.source)
            .detail_type(&notice.kind)
            .detail(detail.to_string());
        // A reply of 200 can still say that the entry failed.
        let sent = self.client.put_events().entries(entry.build()).send().await;
        let is_taken = sent.is_ok_and(|reply| reply.failed_entry_count == 0);
        if !is_taken {
            tracing::warn!(chat = %notice.id.home, kind = notice.kind, "an event was not published");
        }
        is_taken
    }
}
