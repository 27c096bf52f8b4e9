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

pub struct NewReceipt {
    pub receipt: Receipt,
    pub life: Duration,
    /// It takes the place of any that has its key.
    pub replaces: bool,
}

#[derive(Serialize, Deserialize)]
struct ReceiptRow<R> {
    receipt: R,
    expires_at: u64,
}

fn receipt_key(owner: &Owner, key_digest: &str) -> Key {
    Key::in_owner(owner, format!("idempotency#{key_digest}"))
}

pub(crate) fn record(new: &NewReceipt, now: Time) -> Result<Write> {
    let receipt = &new.receipt;
    let key = receipt_key(receipt.run.chat.owner(), &receipt.key_digest);
    let expires_at = (now + new.life).seconds();
    let put = Write::put(
        &key,
        &ReceiptRow {
            receipt,
            expires_at,
        },
    )?;
    Ok(match new.replaces {
        true => put,
        false => put
            .only_if("attribute_not_exists(pk) OR expires_at <= :now")
            .value(":now", number(now.seconds())),
    })
}

fn is_counted(run: &Run) -> bool {
    let policy = run.options.origin.policy();
    let rests = policy.may_be_abandoned && run.asleep_until().is_some();
    policy.is_counted && !run.is_finished() && !rests
}

/// A run that wakes is counted even past the ceiling, since it was admitted once.
pub(crate) fn on_change(before: &Run, after: &Run) -> Option<Write> {
    let change = i64::from(is_counted(after)) - i64::from(is_counted(before));
    let base = Counter::active_runs(after.id.chat.owner(), 0).key;
    let write = match after.options.active_shard {
        Some(shard) => Write::add(&shard_key(&base, shard), "tally :change"),
        None => Write::add(&base, "active_runs :change"),
    };
    (change != 0).then(|| write.value(":change", number(change)))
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
