//! A count that is spread over many rows, since transactions on one row refuse each other.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::time::Time;
use serde::Deserialize;

use crate::table::{Key, Table, number};
use crate::write::Write;

pub(crate) const SHARDS: u64 = 32;

/// A count with a ceiling. Each shard has its share of that, so no write needs the others' counts.
pub(crate) struct Counter {
    /// The rows are this key with `#SHARD` added. Format 2 had just this one.
    pub key: Key,
    pub expires_at: Option<Time>,
    pub most: u64,
}

#[derive(Deserialize)]
struct Row {
    sk: String,
    #[serde(alias = "active_runs", alias = "write_count")]
    tally: u64,
}

pub(crate) fn shard_key(base: &Key, shard: u64) -> Key {
    Key {
        pk: base.pk.clone(),
        sk: format!("{}#{shard}", base.sk),
    }
}

pub(crate) fn every_shard<T: serde::de::DeserializeOwned>(
    table: &Table,
    base: &Key,
) -> impl Future<Output = Result<Vec<T>>> {
    table.all(table.between(base, &format!("{}$", base.sk)))
}

impl Counter {
    pub fn active_runs(owner: &Owner, most: u64) -> Counter {
        Counter {
            key: Key::in_owner(owner, "active"),
            expires_at: None,
            most,
        }
    }

    pub fn writes(owner: &Owner, most: u64, now: Time) -> Counter {
        let minute = now.seconds() / crate::MINUTE.as_secs();
        Counter {
            key: Key::in_owner(owner, format!("minute#{minute}")),
            expires_at: Some(now + crate::MINUTE * 2),
            most,
        }
    }

    pub fn any_shard(&self) -> u64 {
        fastrand::u64(..self.shards())
    }

    /// Refused if the shard has had its share.
    pub fn add_one(&self, shard: u64) -> Write {
        let key = shard_key(&self.key, shard);
        let write = match self.expires_at {
            None => Write::add(&key, "tally :one"),
            Some(at) => Write::update(&key, "expires_at = :expiry ADD tally :one")
                .value(":expiry", number(at.seconds())),
        };
        write
            .only_if("attribute_not_exists(tally) OR tally < :share")
            .value(":one", number(1))
            .value(":share", number(self.share(shard)))
    }

    /// `None` when the ceiling is reached.
    pub async fn shard_with_room(&self, table: &Table) -> Result<Option<u64>> {
        let rows: Vec<Row> = every_shard(table, &self.key).await?;
        if rows.iter().map(|row| row.tally).sum::<u64>() >= self.most {
            return Ok(None);
        }
        let is_full = |shard: &u64| {
            let sk = shard_key(&self.key, *shard).sk;
            let row = rows.iter().find(|row| row.sk == sk);
            row.is_some_and(|row| row.tally >= self.share(*shard))
        };
        let free = (0..self.shards()).filter(|shard| !is_full(shard));
        Ok(fastrand::choice(Vec::from_iter(free)))
    }

    pub async fn total(&self, table: &Table) -> Result<u64> {
        let rows: Vec<Row> = every_shard(table, &self.key).await?;
        Ok(rows.iter().map(|row| row.tally).sum())
    }

    fn shards(&self) -> u64 {
        SHARDS.min(self.most)
    }

    fn share(&self, shard: u64) -> u64 {
        self.most / self.shards() + u64::from(shard < self.most % self.shards())
    }
}
