//! The results of a batch's items, so that listing them reads no run's log.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::event::Status;
use moratus_core::ids::BatchId;
use moratus_store::payload::Payload;
use moratus_store::table::Key;
use moratus_store::write::Write;
use serde::{Deserialize, Serialize};

use crate::handle::Batches;
use crate::item::ItemResult;

const MAX_INLINE_BYTES: usize = 8 * 1024;
const FETCHES_AT_ONCE: usize = 16;

#[derive(Serialize, Deserialize)]
struct ResultRow {
    slot: u32,
    #[serde(flatten)]
    payload: Payload,
}

/// Lets a retry find the failed items without reading the others.
#[derive(Serialize, Deserialize)]
struct FailedRow {
    slot: u32,
}

fn key(batch: &BatchId, kind: &str, slot: u32) -> Key {
    Key::in_chat(&batch.0, format!("{kind}#{slot:010}"))
}

impl Batches {
    /// It comes from a finished log, so writing it again writes the same.
    pub async fn keep_result(&self, batch: &BatchId, slot: u32, result: &ItemResult) -> Result<()> {
        let (table, json) = (&self.store.table, serde_json::to_string(result)?);
        let payload = self.bucket.pack(&batch.0, json, MAX_INLINE_BYTES).await?;
        let row = Write::put(&key(batch, "item", slot), &ResultRow { slot, payload })?;
        table.write(row).await?;
        if result.status == Status::Failed {
            let row = Write::put(&key(batch, "failed", slot), &FailedRow { slot })?;
            table.write(row).await?;
        }
        Ok(())
    }

    /// From the slot `first` to `last`, both included.
    pub(crate) async fn results(
        &self,
        batch: &BatchId,
        first: u32,
        last: u32,
    ) -> Result<HashMap<u32, ItemResult>> {
        let table = &self.store.table;
        let query = table.between(&key(batch, "item", first), &key(batch, "item", last).sk);
        let opened = stream::iter(table.all(query).await?).map(|row: ResultRow| async move {
            let json = self.bucket.unpack(row.payload).await?;
            anyhow::Ok((row.slot, serde_json::from_slice(&json)?))
        });
        opened.buffer_unordered(FETCHES_AT_ONCE).try_collect().await
    }

    pub(crate) async fn failed_slots(&self, batch: &BatchId) -> Result<BTreeSet<u32>> {
        let table = &self.store.table;
        let query = table.between(&key(batch, "failed", 0), &key(batch, "failed", u32::MAX).sk);
        let rows: Vec<FailedRow> = table.all(query).await?;
        Ok(rows.into_iter().map(|row| row.slot).collect())
    }
}
