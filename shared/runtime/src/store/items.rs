//! The results of a batch's items, so that listing them reads no run's log.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::batch::ItemResult;
use moratus_core::event::Status;
use moratus_core::ids::BatchId;
use serde::{Deserialize, Serialize};

use super::Store;
use super::table::{self, Key};
use super::write::Write;

const MAX_INLINE_BYTES: usize = 8 * 1024;
const FETCHES_AT_ONCE: usize = 16;

#[derive(Serialize, Deserialize)]
struct ResultRow {
    slot: u32,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Place {
    Result(String),
    ResultKey(String),
}

/// Lets a retry find the failed items without reading the others.
#[derive(Serialize, Deserialize)]
struct FailedRow {
    slot: u32,
}

fn key(batch: &BatchId, kind: &str, slot: u32) -> Key {
    Key::in_chat(&batch.0, format!("{kind}#{slot:010}"))
}

impl Store {
    /// It comes from a finished log, so writing it again writes the same.
    pub async fn keep_result(&self, batch: &BatchId, slot: u32, result: &ItemResult) -> Result<()> {
        let json = serde_json::to_string(result)?;
        let place = match json.len() {
            ..=MAX_INLINE_BYTES => Place::Result(json),
            _ => Place::ResultKey(self.bucket.put(&batch.0, json.into()).await?),
        };
        self.table
            .write(Write::put(
                &key(batch, "item", slot),
                &ResultRow { slot, place },
            )?)
            .await?;
        if result.status == Status::Failed {
            self.table
                .write(Write::put(
                    &key(batch, "failed", slot),
                    &FailedRow { slot },
                )?)
                .await?;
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
        let query = self
            .table
            .between(&key(batch, "item", first), &key(batch, "item", last).sk);
        let opened = stream::iter(table::all(query).await?).map(|row: ResultRow| async move {
            let result = match row.place {
                Place::Result(json) => serde_json::from_str(&json)?,
                Place::ResultKey(key) => serde_json::from_slice(&self.bucket.get(&key).await?)?,
            };
            anyhow::Ok((row.slot, result))
        });
        opened.buffer_unordered(FETCHES_AT_ONCE).try_collect().await
    }

    pub(crate) async fn failed_slots(&self, batch: &BatchId) -> Result<BTreeSet<u32>> {
        let query = self
            .table
            .between(&key(batch, "failed", 0), &key(batch, "failed", u32::MAX).sk);
        let rows: Vec<FailedRow> = table::all(query).await?;
        Ok(rows.into_iter().map(|row| row.slot).collect())
    }
}
