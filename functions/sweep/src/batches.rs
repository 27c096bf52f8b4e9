//! The safety net under batches and notices.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::batch::Batch;
use moratus_core::problem::{Code, Problem};
use moratus_core::time::Time;
use moratus_core::work::Errand;
use moratus_runtime::Services;
use moratus_runtime::store::Due;
use moratus_runtime::worker::Delivery;
use serde_json::json;

use crate::{CHATS_AT_ONCE, Sweep};

/// As many chats as the next pass can purge in its time.
const BURIALS_PER_PASS: u32 = 500;

impl Sweep {
    pub(crate) async fn sweep_batches(&self, now: Time) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        // Also a busy one: a lost message stops one of its items, and the others hide that.
        for batch in store.due_batches(Due::Active, now).await? {
            queues
                .send_errand(&Errand::whole(&batch.id), Duration::ZERO)
                .await?;
        }
        if let Some(retention) = self.retention {
            for batch in store.due_batches(Due::Idle, now - retention).await? {
                store.delete_batch(&batch.id, now).await?;
            }
        }
        let mut burials = BURIALS_PER_PASS;
        for batch in store.due_batches(Due::Purge, now).await? {
            if let Err(error) = self.dismantle(&batch, &mut burials).await {
                tracing::warn!(batch = %batch.id, error = format!("{error:#}"), "a batch was not purged");
            }
        }
        Ok(())
    }

    /// Deletes some of its items' chats, and after the last of them the batch itself.
    async fn dismantle(&self, batch: &Batch, burials: &mut u32) -> Result<()> {
        let store = &self.services.store;
        let until = batch.next.min(batch.buried + *burials);
        *burials -= until - batch.buried;
        let ended_at = batch.finished_at.unwrap_or_default();
        let buried = stream::iter(batch.buried..until)
            .map(|slot| async move { store.bury(&batch.run_of(slot), ended_at).await.map(drop) });
        buried
            .buffer_unordered(CHATS_AT_ONCE)
            .try_collect::<()>()
            .await?;
        if until == batch.next {
            return store.purge_batch(batch).await;
        }
        match store.hold_batch(&batch.id).await? {
            Some(mut held) => store.change_batch(&mut held, |it| it.buried = until).await,
            None => Ok(()),
        }
    }

    /// Those whose message was lost, and those whose pause was longer than a message can wait.
    pub(crate) async fn sweep_notices(&self, now: Time) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        let notices = stream::iter(store.due_notices(now).await?).map(|notice| async move {
            queues
                .send_errand(&Errand::Notice(notice.id), Duration::ZERO)
                .await
        });
        notices.buffer_unordered(CHATS_AT_ONCE).try_collect().await
    }

    /// A request on the intake queue is the one message that holds what is nowhere else.
    pub(crate) async fn return_request(&self, delivery: &Delivery) -> Result<()> {
        let message = "This request could not be taken in after ten tries. Send it again.";
        let error =
            json!({"error": Problem::new(Code::Internal, message), "request": delivery.body});
        let key = format!("outbox/_unknown/{}.error.json", delivery.id);
        self.services
            .bucket
            .put_at(&key, format!("{error:#}\n").into())
            .await
    }
}
