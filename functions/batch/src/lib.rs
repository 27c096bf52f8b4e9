//! Moves a batch on: counts the items that have ended, starts the next, and at last exports.
//!
//! Every part of that may be done twice, or by two invocations at once.

mod archive;
mod cells;
mod export;
mod workbook;

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use futures::future::join_all;
use moratus_core::batch::{Batch, ItemResult, Plan};
use moratus_core::decide::{self, Prompt};
use moratus_core::fact::{Member, Options};
use moratus_core::ids::BatchId;
use moratus_core::run::Run;
use moratus_core::text::one_line;
use moratus_core::work::Errand;
use moratus_runtime::worker::{Consumer, Delivery};
use moratus_runtime::{Services, Settings, clock};
use tracing::Instrument;

const TITLE_CHARS: usize = 100;

pub fn consumer(services: Services, _: &Settings) -> Result<Arc<dyn Consumer>> {
    Ok(Arc::new(Foreman(services)))
}

struct Foreman(Services);

#[async_trait]
impl Consumer for Foreman {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        let Some(Errand::Batch { id, slot }) = delivery.read() else {
            return Ok(());
        };
        self.tend(&id, slot)
            .instrument(tracing::error_span!("batch", batch = %id))
            .await
    }
}

impl Foreman {
    async fn tend(&self, id: &BatchId, slot: Option<u32>) -> Result<()> {
        let Services { store, bucket, .. } = &self.0;
        let held = store.hold_batch(id).await?;
        let Some(mut held) = held.filter(|held| held.batch.finished_at.is_none()) else {
            return Ok(());
        };
        let (plan, spent) = tokio::try_join!(
            bucket.plan(&held.batch),
            store.usage_on(id.owner(), clock::now())
        )?;
        // News of an item that is already counted may be a redelivery, after a crash before the
        // next ones were started.
        let slots = match slot.filter(|slot| held.batch.active.contains(slot)) {
            Some(slot) => vec![slot],
            None => held.batch.active.clone(),
        };
        let looks = join_all(
            slots
                .iter()
                .map(|slot| self.look_at(&held.batch, &plan, *slot)),
        )
        .await;
        // One item's trouble does not hold up the others.
        let advance = |batch: &mut Batch| {
            for (slot, run) in slots.iter().zip(&looks) {
                run.iter()
                    .for_each(|run| batch.hear(*slot, run, clock::now()));
            }
            match spent.total() < plan.yields_at_tokens {
                true => batch.admit(clock::now()),
                false => Vec::new(),
            }
        };
        let admitted = store.change_batch(&mut held, advance).await?;
        let starts = join_all(
            admitted
                .iter()
                .map(|slot| self.start(&held.batch, &plan, *slot)),
        )
        .await;
        looks
            .into_iter()
            .chain(starts)
            .try_for_each(|run| run.map(drop))?;
        export::when_settled(&self.0, held, &plan).await
    }

    /// An active item's run, with its result kept if it has ended.
    async fn look_at(&self, batch: &Batch, plan: &Plan, slot: u32) -> Result<Arc<Run>> {
        let mut run = match self.0.store.load(&batch.run_of(slot)).await? {
            Some(run) => run,
            // Even to be cancelled: another invocation may be starting it just now.
            None => self.start(batch, plan, slot).await?,
        };
        if batch.is_cancelled && !run.is_finished() {
            run = self.0.cancel(run).await?;
        }
        if let Some(result) = ItemResult::of(&run) {
            self.0.store.keep_result(&batch.id, slot, &result).await?;
        }
        Ok(run)
    }

    async fn start(&self, batch: &Batch, plan: &Plan, slot: u32) -> Result<Arc<Run>> {
        let Services {
            store,
            bucket,
            queues,
            ..
        } = &self.0;
        let input = bucket.item_in(plan, slot).await?.input;
        let (id, title) = (batch.id.clone(), one_line(&input, TITLE_CHARS));
        let options = Options {
            batch: Some(Member { id, slot }),
            ..plan.options.clone()
        };
        let opening = decide::open(
            batch.run_of(slot),
            options,
            &Prompt::Input(input),
            clock::now(),
        );
        let run = store.start_item(opening, title).await?;
        if !batch.is_cancelled {
            queues.send(run.first_reminders()).await?;
        }
        Ok(run)
    }
}
