//! Delivers notices at least once: as a signed webhook, and as an event on a bus.

mod bus;
mod webhook;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::message::{Message, Outgoing};
use moratus_core::notice::Notice;
use moratus_store::metrics::{self, Metric};
use moratus_store::{Services, Settings, clock};
use moratus_worker::{Consumer, Delivery};

use bus::Bus;
use webhook::Webhooks;

/// Longer than one try, so that no two run at once.
const LEASE: Duration = Duration::from_secs(30);
/// A longer pause is left to `sweep`.
const MAX_DELAY: Duration = Duration::from_secs(900);
/// A delayed message may come this much too soon.
const EARLINESS: Duration = Duration::from_secs(1);

pub fn consumer(services: Services, settings: &Settings) -> Result<Arc<dyn Consumer>> {
    Ok(Arc::new(Notifier {
        webhooks: Webhooks::new(settings)?,
        bus: Bus::new(&services, settings),
        services,
    }))
}

struct Notifier {
    services: Services,
    webhooks: Webhooks,
    bus: Option<Bus>,
}

#[async_trait]
impl Consumer for Notifier {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        let Some(Message::Notice(id)) = delivery.read() else {
            return Ok(());
        };
        let notice = store.notice(&id).await?;
        let Some(mut notice) = notice.filter(|it| it.due_at <= clock::now() + EARLINESS) else {
            return Ok(());
        };
        tokio::time::sleep(notice.due_at.since(clock::now())).await;
        (notice.tries, notice.due_at) = (notice.tries + 1, clock::now() + LEASE);
        if !store.replace_notice(&notice, notice.tries - 1).await? {
            return Ok(());
        }
        self.deliver(&mut notice).await;
        let is_done = notice.is_published && notice.url.is_none();
        let Some(pause) = notice.pause().filter(|_| !is_done) else {
            if !is_done {
                tracing::warn!(chat = %id.home, kind = notice.kind, "a notice was given up");
                metrics::record(&[Metric::Count("NoticesLost", 1)]);
            }
            return store.close_notice(&id).await;
        };
        notice.due_at = clock::now() + pause;
        if store.replace_notice(&notice, notice.tries).await? && pause <= MAX_DELAY {
            let retry = Outgoing {
                delay: pause,
                ..Outgoing::notice(id)
            };
            queues.send_one(retry).await?;
        }
        Ok(())
    }
}

impl Notifier {
    /// Tries the ways that are still open, so that one's failure does not repeat the other.
    async fn deliver(&self, notice: &mut Notice) {
        let publishing = async {
            match &self.bus {
                Some(bus) if !notice.is_published => bus.publish(notice).await,
                _ => true,
            }
        };
        let (is_published, is_settled) = tokio::join!(publishing, self.webhooks.send(notice));
        notice.is_published = is_published;
        notice.url.take_if(|_| is_settled);
    }
}
