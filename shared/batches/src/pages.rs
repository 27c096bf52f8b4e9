//! A batch's plan and items, which are kept in the bucket a page at a time.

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
        self.json(&batch.plan).await
    }

    pub async fn item_in(&self, plan: &Plan, slot: u32) -> Result<Item> {
        let page = plan.page_of_slot(slot);
        let mut items = self.pages(&plan.pages[page..=page]).await?.into_iter();
        items
            .find(|item| item.slot == Some(slot))
            .context("a batch's page lacks an item")
    }

    /// Every row that was read, whether or not the batch ran it.
    pub async fn whole_list(&self, plan: &Plan) -> Result<Vec<Item>> {
        self.pages(plan.list.as_ref().unwrap_or(&plan.pages)).await
    }

    async fn pages(&self, keys: &[String]) -> Result<Vec<Item>> {
        let read = stream::iter(0..keys.len()).map(|page| self.json::<Vec<Item>>(&keys[page]));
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
        let items = self.pages(&plan.pages[pages]).await?.into_iter();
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

    /// Of a finished batch. A bad row would only fail again, and is left out.
    pub async fn failed_items(&self, batch: &Batch, plan: &Plan) -> Result<Vec<Item>> {
        let failed = self.failed_slots(&batch.id).await?;
        let was_halted = |slot| slot >= batch.next && batch.halted_by.is_some();
        let mut items = self.pages(&plan.pages).await?;
        items.retain(|item| {
            item.slot
                .is_some_and(|slot| failed.contains(&slot) || was_halted(slot))
        });
        Ok(items)
    }
}
