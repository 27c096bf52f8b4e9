//! The safety net: nudges work whose message was lost, expires approvals, applies retention, and purges.

mod batches;

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use futures::{StreamExt, stream};
use moratus_core::decide::Command;
use moratus_core::ids::RunId;
use moratus_core::time::Time;
use moratus_core::work::{Errand, Nudge};
use moratus_runtime::metrics::{self, Metric};
use moratus_runtime::store::{Chat, DAY, Due, Recall};
use moratus_runtime::worker::{Consumer, Delivery};
use moratus_runtime::{Services, Settings, clock};

const CHATS_AT_ONCE: usize = 16;
/// A job that could not be recalled for this long has ended by itself.
const RECALL_TIME: Duration = Duration::from_secs(60 * 60);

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

    /// One pass over whatever is due at `now`.
    pub async fn sweep(&self, now: Time) -> Result<()> {
        let Services { store, lease, .. } = &self.services;
        let overdue = now - *lease;
        self.each(Due::Active, overdue, |chat| {
            self.recheck(chat.latest(), overdue)
        })
        .await?;
        self.each(Due::Asleep, now, |chat| self.wake(chat.latest()))
            .await?;
        for recall in store.recalls(overdue).await? {
            if let Err(error) = self.press(&recall, now).await {
                tracing::warn!(run = %recall.run, error = format!("{error:#}"), "a recall was not swept");
            }
        }
        self.sweep_batches(now).await?;
        self.sweep_notices(now).await?;
        if let Some(retention) = self.retention {
            self.each(Due::Idle, now - retention, |chat| async move {
                store.bury(&chat.latest(), chat.due_at).await.map(drop)
            })
            .await?;
        }
        self.each(Due::Purge, now, |chat| async move {
            store.purge(&chat.id).await
        })
        .await
    }

    /// For a deployment that was down as a whole and lost its queues. No worker may be running.
    pub async fn resume_all(&self) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        self.each(Due::Active, Time(u64::MAX), |chat| async move {
            let Some(run) = store.load(&chat.latest()).await? else {
                return Ok(());
            };
            let run = store.update(run, &Command::Resume).await?;
            queues
                .send(
                    run.pending()
                        .into_iter()
                        .map(|work| run.reminder(work))
                        .collect(),
                )
                .await
        })
        .await
    }

    /// One chat's failure does not hold up the others; it is still due at the next pass.
    async fn each<F>(&self, due: Due, until: Time, visit: impl Fn(Chat) -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let visit = |chat: Chat| {
            let (id, visited) = (chat.id.clone(), visit(chat));
            async move {
                if let Err(error) = visited.await {
                    tracing::warn!(chat = %id, error = format!("{error:#}"), "a chat was not swept");
                }
            }
        };
        let chats = self.services.store.due(due, until).await?;
        stream::iter(chats)
            .for_each_concurrent(CHATS_AT_ONCE, visit)
            .await;
        Ok(())
    }

    /// Asks again for each of a cancelled run's jobs whose provider has not been told.
    async fn press(&self, recall: &Recall, now: Time) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        let mut reminders = Vec::new();
        if let Some(run) = store.load(&recall.run).await? {
            for call in run.abandoned_jobs() {
                if !store.was_recalled(&run.id.chat, &call.id).await? {
                    reminders.push(run.reminder(call.work()));
                }
            }
        }
        if reminders.is_empty() || now.since(recall.due_at) > RECALL_TIME {
            store.close_recall(&recall.run).await?;
        }
        queues.send(reminders).await
    }

    /// Closes the approvals that nobody answered, and lets the run go on without them.
    async fn wake(&self, id: RunId) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        let Some(run) = store.load(&id).await? else {
            return Ok(());
        };
        let run = store.update(run, &Command::Expire).await?;
        queues.send(run.first_reminders()).await
    }

    /// Nudges the work of a run that has shown no sign of life since `overdue`.
    async fn recheck(&self, id: RunId, overdue: Time) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        let Some(mut run) = store.load(&id).await? else {
            return Ok(());
        };
        if run.updated_at > overdue {
            return Ok(());
        }
        run = store.update(run, &Command::Expire).await?;
        let mut attended = Vec::new();
        for work in run.pending() {
            let renewal = store.renewal(&run, &work).await?;
            let renewed_until = renewal.map_or(Time::default(), |renewal| renewal.until);
            let attempts = run.attempts(&work);
            // A pause's own message comes a little late. A second would double every later look.
            let due = attempts.holder.map_or(overdue, |_| clock::now());
            if attempts.until.max(renewed_until) > due {
                attended.push(work);
            } else {
                let review = Command::Review {
                    work,
                    renewed_until,
                };
                run = store.update(run, &review).await?;
            }
        }
        let unattended = run
            .pending()
            .into_iter()
            .filter(|work| !attended.contains(work));
        queues
            .send(unattended.map(|work| run.reminder(work)).collect())
            .await
    }
}

/// A dead letter decides nothing. It only prompts a look at its run.
#[async_trait]
impl Consumer for Sweep {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        tracing::error!("a message went to its dead-letter queue");
        metrics::record(&[Metric::Count("DeadLetters", 1)]);
        if let Ok(Nudge { run, .. }) = serde_json::from_str(&delivery.body) {
            return self.recheck(run, clock::now()).await;
        }
        match serde_json::from_str::<Errand>(&delivery.body) {
            // Its batch or notice is in the index, where the next pass finds it.
            Ok(_) => Ok(()),
            Err(_) => self.return_request(&delivery).await,
        }
    }
}
