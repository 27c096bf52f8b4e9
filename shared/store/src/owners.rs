//! What is counted for each owner, and their idempotency keys.

use std::time::Duration;

use anyhow::Result;
use moratus_core::ids::{Owner, RunId};
use moratus_core::limits::Usage;
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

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

fn active_key(owner: &Owner) -> Key {
    Key::in_owner(owner, "active")
}

fn day_key(owner: &Owner, at: Time) -> Key {
    Key::in_owner(owner, format!("day#{}", at.date()))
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

pub(crate) fn count_write(owner: &Owner, most: u64, now: Time) -> Write {
    let minute = now.seconds() / MINUTE.as_secs();
    let key = Key::in_owner(owner, format!("minute#{minute}"));
    Write::update(&key, "expires_at = :expiry ADD write_count :one")
        .only_if("attribute_not_exists(write_count) OR write_count < :most")
        .value(":expiry", number((now + MINUTE * 2).seconds()))
        .value(":one", number(1))
        .value(":most", number(most))
}

fn count_active(run: &Run, change: i32) -> Write {
    let assignments = "changed_at = :now ADD active_runs :change";
    Write::update(&active_key(run.id.chat.owner()), assignments)
        .value(":now", number(run.updated_at.0))
        .value(":change", number(change))
}

pub(crate) fn on_start(run: &Run, max_active_runs: u64) -> Write {
    count_active(run, 1)
        .only_if("attribute_not_exists(active_runs) OR active_runs < :most")
        .value(":most", number(max_active_runs))
}

pub(crate) fn on_finish(run: &Run) -> Vec<Write> {
    let assignments = "expires_at = :expiry ADD input_tokens :input, output_tokens :output";
    let spend = Write::update(&day_key(run.id.chat.owner(), run.updated_at), assignments)
        .value(":expiry", number((run.updated_at + DAY * 2).seconds()))
        .value(":input", number(run.charge().input_tokens))
        .value(":output", number(run.charge().output_tokens));
    let was_counted = run.options.origin.policy().is_counted;
    let freed = was_counted.then(|| count_active(run, -1));
    freed.into_iter().chain([spend]).collect()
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
        #[derive(Deserialize)]
        struct Row {
            active_runs: u64,
        }
        let row: Option<Row> = self.table.get(&active_key(owner)).await?;
        Ok(row.map_or(0, |row| row.active_runs))
    }

    /// The tokens of the runs that ended on this day, in UTC.
    pub async fn usage_on(&self, owner: &Owner, day: Time) -> Result<Usage> {
        Ok(self
            .table
            .get(&day_key(owner, day))
            .await?
            .unwrap_or_default())
    }

    /// Counts one write in the current minute, unless `most` are counted already.
    pub async fn admit_write(&self, owner: &Owner, most: u64, now: Time) -> Result<bool> {
        self.table.write(count_write(owner, most, now)).await
    }
}
