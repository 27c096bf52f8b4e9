//! An owner's active runs, writes and idempotency keys.

use std::time::Duration;

use anyhow::Result;
use moratus_core::ids::{Owner, RunId};
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

use crate::counters::{Counter, shard_key};
use crate::store::Store;
use crate::table::{Key, number};
use crate::write::Write;

pub const MINUTE: Duration = Duration::from_secs(60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The run that an idempotency key started.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub key_digest: String,
    pub body_digest: String,
    pub run: RunId,
}

#[derive(Serialize, Deserialize)]
struct ReceiptRow<R> {
    receipt: R,
    expires_at: u64,
}

fn receipt_key(owner: &Owner, key_digest: &str) -> Key {
    Key::in_owner(owner, format!("idempotency#{key_digest}"))
}

pub(crate) fn record(receipt: &Receipt, now: Time) -> Result<Write> {
    let key = receipt_key(receipt.run.chat.owner(), &receipt.key_digest);
    let expires_at = (now + DAY * 2).seconds();
    Ok(Write::put(
        &key,
        &ReceiptRow {
            receipt,
            expires_at,
        },
    )?
    .only_if("attribute_not_exists(pk) OR expires_at <= :now")
    .value(":now", number(now.seconds())))
}

pub(crate) fn on_finish(run: &Run) -> Option<Write> {
    let base = Counter::active_runs(run.id.chat.owner(), 0).key;
    let freed = match run.options.active_shard {
        Some(shard) => Write::add(&shard_key(&base, shard), "tally :less"),
        None => Write::add(&base, "active_runs :less"),
    };
    let was_counted = run.options.origin.policy().is_counted;
    was_counted.then(|| freed.value(":less", number(-1)))
}

impl Store {
    pub async fn receipt(
        &self,
        owner: &Owner,
        key_digest: &str,
        now: Time,
    ) -> Result<Option<Receipt>> {
        let row: Option<ReceiptRow<Receipt>> =
            self.table.get(&receipt_key(owner, key_digest)).await?;
        // DynamoDB removes expired rows up to days late.
        Ok(row
            .filter(|row| row.expires_at > now.seconds())
            .map(|row| row.receipt))
    }

    pub async fn active_runs(&self, owner: &Owner) -> Result<u64> {
        Counter::active_runs(owner, 0).total(&self.table).await
    }

    /// Counts one write in the current minute, unless `most` are counted already.
    pub async fn admit_write(&self, owner: &Owner, most: u64, now: Time) -> Result<bool> {
        let writes = Counter::writes(owner, most, now);
        let mut shard = Some(writes.any_shard());
        while let Some(chosen) = shard {
            if self.table.write(writes.add_one(chosen)).await? {
                return Ok(true);
            }
            shard = writes.shard_with_room(&self.table).await?;
        }
        Ok(false)
    }
}
