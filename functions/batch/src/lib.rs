//! Moves a batch on: counts the items that have ended, starts the next, and at last exports.
//!
//! Every part of that may be done twice, or by two invocations at once.

mod archive;

mod evidence;
mod export;
mod outage;
mod outcome;
mod workbook;

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use futures::future::join_all;
use moratus_batches::{Batch, Batches, HeldBatch, ItemResult, Plan};
use moratus_core::decide::{self, Prompt};
use moratus_core::ids::BatchId;
use moratus_core::message::Message;
use moratus_core::next::Trigger;
use moratus_core::options::{Options, Origin};
use moratus_core::run::Run;
use moratus_core::text::one_line;
use moratus_store::{Services, Settings, clock};
use moratus_worker::{Consumer, Delivery};
use tracing::Instrument;

const TITLE_CHARS: usize = 100;

pub fn consumer(services: Services, _: &Settings) -> Result<Arc<dyn Consumer>> {
    let batches = Batches::new(&services);
    Ok(Arc::new(BatchWorker { services, batches }))
}

struct BatchWorker {
    services: Services,
    batches: Batches,
}

struct Look {
    run: Arc<Run>,
    /// Those that are under way, whose waits for a busy provider slow the batch too.
    children: Vec<Arc<Run>>,
    result: Option<ItemResult>,
}

#[async_trait]
impl Consumer for BatchWorker {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        let Some(Message::Batch { id, slot }) = delivery.read() else {
            return Ok(());
        };
        self.advance(&id, slot)
            .instrument(tracing::error_span!("batch", batch = %id))
            .await
    }
}

impl BatchWorker {
    async fn advance(&self, id: &BatchId, slot: Option<u32>) -> Result<()> {
        let batches = &self.batches;
        let held = batches.hold(id).await?;
        let Some(mut held) = held.filter(|held| held.batch.finished_at.is_none()) else {
            return Ok(());
        };
        self.inherit(&mut held).await?;
        let (plan, quota) =
            tokio::try_join!(batches.plan(&held.batch), self.services.quota(id.owner()))?;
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
        let change = |batch: &mut Batch| {
            for (slot, look) in slots.iter().zip(&looks) {
                if let Ok(Look {
                    run,
                    children,
                    result,
                }) = look
                {
                    batch.note_item(*slot, run, children, result.as_ref(), clock::now());
                }
            }
            match quota.for_batches().refusal().is_none() {
                true => batch.admit(clock::now()),
                false => Vec::new(),
            }
        };
        let admitted = batches.change(&mut held, change).await?;
        let starts = join_all(
            admitted
                .iter()
                .map(|slot| self.start(&held.batch, &plan, *slot)),
        )
        .await;
        looks.into_iter().try_for_each(|it| it.map(drop))?;
        starts.into_iter().try_for_each(|it| it.map(drop))?;
        export::when_settled(&self.services, held, &plan).await
    }

    /// A retry's or a rerun's first step.
    async fn inherit(&self, held: &mut HeldBatch) -> Result<()> {
        let (batches, batch) = (&self.batches, held.batch.clone());
        let Some(source) = &batch.lineage.source else {
            return Ok(());
        };
        // Its start may have been broken off before this.
        batches.note_retry(&batch).await?;
        batches.note_rerun(&batch).await?;
        let key = match batches.hold(source).await? {
            Some(earlier) => Some(batches.inherit(&batch, &earlier.batch).await?),
            None => None,
        };
        batches
            .change(held, |it| it.note_inherited(key.as_ref()))
            .await
    }

    /// An active item's run, with its result kept if it has ended.
    async fn look_at(&self, batch: &Batch, plan: &Plan, slot: u32) -> Result<Look> {
        let mut run = match self.services.store.load(&batch.run_of(slot)).await? {
            Some(run) => run,
            // Even to be cancelled: another invocation may be starting it just now.
            None => self.start(batch, plan, slot).await?,
        };
        if batch.is_cancelled && !run.is_finished() {
            run = self.services.cancel(run).await?;
        }
        let result = outcome::of(&self.services, batch, plan, slot, &run).await?;
        if let Some(result) = &result {
            self.batches.keep_result(&batch.id, slot, result).await?;
        }
        let children = self
            .services
            .store
            .children(run.open_children().collect())
            .await?;
        Ok(Look {
            run,
            children,
            result,
        })
    }

    async fn start(&self, batch: &Batch, plan: &Plan, slot: u32) -> Result<Arc<Run>> {
        let input = self.batches.item_in(plan, slot).await?.input;
        let (id, title) = (batch.id.clone(), one_line(&input, TITLE_CHARS));
        let options = Options {
            origin: Origin::Batch { id, slot },
            ..plan.options.clone()
        };
        let opening = decide::open(
            batch.run_of(slot),
            options,
            &Prompt::Input(input),
            clock::now(),
        );
        let run = self.services.store.start_item(opening, title).await?;
        if !batch.is_cancelled {
            self.services.send_next(&run, Trigger::Changed).await?;
        }
        Ok(run)
    }
}
