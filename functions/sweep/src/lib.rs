//! The safety net: resends lost messages, expires approvals, applies retention, and purges.

mod batches;
mod each;
mod runs;
mod uploads;

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::message::{Message, Outgoing};
use moratus_core::time::Time;
use moratus_store::metrics::{self, Metric};
use moratus_store::{DAY, Due, Services, Settings, clock};
use moratus_worker::{Consumer, Delivery};

use each::each;

pub struct Sweep {
    services: Services,
    /// `None` keeps chats until their owner deletes them.
    retention: Option<Duration>,
}

impl Sweep {
    pub fn new(services: Services, settings: &Settings) -> Result<Sweep> {
        let days = settings.number("MORATUS_RETENTION_DAYS", 0, 0..=36_500)?;
        let retention = (days > 0).then(|| DAY * days as u32);
        Ok(Sweep {
            services,
            retention,
        })
    }

    /// One pass over whatever is due at `now`. Every stage runs, whichever fail.
    pub async fn sweep(&self, now: Time) -> Result<()> {
        let services = &self.services;
        let mut stages = vec![
            runs::resend_lost(services, now).await,
            runs::expire_approvals(services, now).await,
            runs::retry_cancels(services, now).await,
            batches::resend(services, now).await,
            batches::fire_schedules(services, now).await,
            self.resend_notices(now).await,
            uploads::close(services, now).await,
        ];
        if let Some(retention) = self.retention {
            stages.push(batches::delete_old(services, now - retention, now).await);
            stages.push(self.delete_old_chats(now - retention).await);
            stages.push(uploads::delete_old(services, now - retention).await);
        }
        stages.push(self.purge_due(now, now).await);
        stages.into_iter().collect()
    }

    /// Removes what was deleted, and what a broken start left, if it is due by then.
    pub async fn purge(&self, until: Time) -> Result<()> {
        self.purge_due(until, clock::now()).await
    }

    async fn purge_due(&self, until: Time, now: Time) -> Result<()> {
        let stages = [
            uploads::purge(&self.services, until, now).await,
            batches::purge(&self.services, until).await,
            self.purge_chats(until, now).await,
            self.clear_start_marks(until).await,
        ];
        stages.into_iter().collect()
    }

    /// For a deployment that was down as a whole and lost its queues. No worker may be running.
    pub async fn resume_all(&self) -> Result<()> {
        runs::resume_all(&self.services).await
    }

    /// Those whose message was lost, and those whose pause was longer than a message can wait.
    async fn resend_notices(&self, now: Time) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        each(store.due_notices(now), |notice| {
            let home = notice.id.home.clone();
            (home, queues.send_one(Outgoing::notice(notice.id)))
        })
        .await
    }

    async fn delete_old_chats(&self, idle_since: Time) -> Result<()> {
        let store = &self.services.store;
        each(store.due(Due::Idle, idle_since), |chat| {
            (chat.id.clone(), async move {
                store.tombstone(&chat.latest(), chat.due_at).await.map(drop)
            })
        })
        .await
    }

    async fn clear_start_marks(&self, now: Time) -> Result<()> {
        let store = &self.services.store;
        each(store.start_marks(now), |mark| {
            (mark.id.clone(), async move {
                store.clear_start_mark(&mark).await
            })
        })
        .await
    }

    async fn purge_chats(&self, until: Time, now: Time) -> Result<()> {
        let store = &self.services.store;
        each(store.due(Due::Purge, until), |chat| {
            (chat.id.clone(), async move {
                match chat.deleted {
                    true => store.purge(&chat.id).await,
                    // A temporary chat's links hold until its own time, through a restart too.
                    false if chat.due_at > now => Ok(()),
                    false => store
                        .tombstone(&chat.latest(), chat.updated_at)
                        .await
                        .map(drop),
                }
            })
        })
        .await
    }
}

/// Reads the dead-letter queue. A dead letter decides nothing: it only prompts a look at its run.
#[async_trait]
impl Consumer for Sweep {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        tracing::error!("a message went to the dead-letter queue");
        metrics::record(&[Metric::Count("DeadLetters", 1)]);
        match serde_json::from_str(&delivery.body) {
            Ok(Message::Work { run, .. }) => runs::recheck(&self.services, run, clock::now()).await,
            // Its batch or notice is in the index, where the next pass finds it.
            Ok(_) => Ok(()),
            Err(_) => batches::return_request(&self.services, &delivery).await,
        }
    }
}
