//! Caps an owner's open streams. Each holds one of the owner's numbered rows until it closes.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::time::Time;
use moratus_store::table::{Key, Table, number, text};
use moratus_store::write::Write;
use moratus_store::{DAY, clock, random};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Row {
    slot: u64,
    holder: String,
    held_until: Time,
    expires_at: u64,
}

/// Given back when it is dropped. That of a function that died is free at its stream's time limit.
pub struct Slot {
    table: Table,
    release: Option<Write>,
}

fn key(owner: &Owner, slot: impl ToString) -> Key {
    let (pk, sk) = (format!("streams#{owner}"), slot.to_string());
    Key { pk, sk }
}

impl Slot {
    /// `None` if all `most` are held.
    pub async fn take(
        table: &Table,
        owner: &Owner,
        most: u64,
        until: Time,
    ) -> Result<Option<Slot>> {
        let (holder, mut free) = (random::token(), Some(fastrand::u64(..most)));
        while let Some(slot) = free {
            let held = |held_until| {
                let row = Row {
                    slot,
                    holder: holder.clone(),
                    held_until,
                    expires_at: (until + DAY).seconds(),
                };
                anyhow::Ok(Write::put(&key(owner, slot), &row)?.value(":own", text(&holder)))
            };
            let take = held(until)?
                .only_if("attribute_not_exists(pk) OR held_until <= :now OR holder = :own")
                .value(":now", number(clock::now().0));
            if table.write(take).await? {
                let release = Some(held(Time::default())?.only_if("holder = :own"));
                let table = table.clone();
                return Ok(Some(Slot { table, release }));
            }
            let mut rows: Vec<Row> = table.all(table.between(&key(owner, 0), "~")).await?;
            rows.retain(|row| row.held_until > clock::now());
            let is_free = |slot: &u64| rows.iter().all(|row| row.slot != *slot);
            free = fastrand::choice(Vec::from_iter((0..most).filter(is_free)));
        }
        Ok(None)
    }

    /// Lambda freezes a function once its reply has ended, so a stream waits for this.
    pub async fn release(&mut self) {
        // Kept until it is written, in case the client leaves meanwhile.
        if let Some(release) = self.release.clone() {
            self.table.write(release).await.ok();
            self.release = None;
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let (Some(release), Ok(runtime)) =
            (self.release.take(), tokio::runtime::Handle::try_current())
        {
            let table = self.table.clone();
            runtime.spawn(async move { table.write(release).await.ok() });
        }
    }
}
