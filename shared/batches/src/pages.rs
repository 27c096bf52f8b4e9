//! A batch's plan and items, which are kept in the bucket a page at a time.

use std::ops::Range;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use moratus_sheet::Item;

use crate::handle::Batches;
use crate::item::ItemState;
use crate::plan::{ITEMS_PER_PAGE, Plan};
use crate::state::Batch;

const PAGES_AT_ONCE: usize = 16;

impl Batches {
    pub async fn plan(&self, batch: &Batch) -> Result<Plan> {
        Ok(serde_json::from_slice(
            &self.bucket.get(&batch.plan).await?,
        )?)
    }

    pub async fn item_in(&self, plan: &Plan, slot: u32) -> Result<Item> {
        let page = plan.page_of_slot(slot);
        let mut items = self.pages(plan, page..page + 1).await?.into_iter();
        items
            .find(|item| item.slot == Some(slot))
            .context("a batch's page lacks an item")
    }

    async fn pages(&self, plan: &Plan, pages: Range<usize>) -> Result<Vec<Item>> {
        let read = stream::iter(pages).map(|page| async move {
            anyhow::Ok(serde_json::from_slice::<Vec<Item>>(
                &self.bucket.get(&plan.pages[page]).await?,
            )?)
        });
        read.buffered(PAGES_AT_ONCE).try_concat().await
    }

    /// Up to `count` items, from the place `start` among them all.
    pub async fn item_states(
        &self,
        batch: &Batch,
        plan: &Plan,
        start: usize,
        count: usize,
    ) -> Result<Vec<ItemState>> {
        let end = start.saturating_add(count).min(batch.counts.total as usize);
        let pages = start / ITEMS_PER_PAGE..end.div_ceil(ITEMS_PER_PAGE);
        let items = self.pages(plan, pages).await?.into_iter();
        let items = Vec::from_iter(items.skip(start % ITEMS_PER_PAGE).take(count));
        let begun = items
            .iter()
            .filter_map(|item| item.slot)
            .filter(|slot| *slot < batch.next);
        let begun = Vec::from_iter(begun);
        let mut results = match (begun.first(), begun.last()) {
            (Some(first), Some(last)) => self.results(&batch.id, *first, *last).await?,
            _ => Default::default(),
        };
        let state = |item: Item| {
            let stored = item.slot.and_then(|slot| results.remove(&slot));
            ItemState::of(batch, item, stored)
        };
        Ok(items.into_iter().map(state).collect())
    }

    /// Of a finished batch.
    pub async fn failed_items(&self, batch: &Batch, plan: &Plan) -> Result<Vec<Item>> {
        let failed = self.failed_slots(&batch.id).await?;
        let was_halted = |slot| slot >= batch.next && batch.halted_by.is_some();
        let mut items = self.pages(plan, 0..plan.pages.len()).await?;
        items.retain(|item| {
            item.slot
                .is_none_or(|slot| failed.contains(&slot) || was_halted(slot))
        });
        Ok(items)
    }
}
