//! A batch's row. Every change is made to the version that was read, so none is lost or doubled.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use moratus_core::batch::{Batch, Plan};
use moratus_core::ids::{BatchId, Owner};
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

use super::chats::WORKER_LIFETIME;
use super::table::{Key, due_partition, number, text};
use super::write::Write;
use super::{Due, Store, notices, owners};
use crate::random;

const MAX_RACES: u64 = 200;

#[derive(Clone, Deserialize)]
pub struct HeldBatch {
    version: String,
    pub batch: Batch,
}

pub enum BatchStarted {
    Yes,
    /// A batch with this id came first.
    Taken,
    TooMany,
}

#[derive(Serialize)]
struct Indexed<'a> {
    version: &'a str,
    batch: &'a Batch,
    #[serde(skip_serializing_if = "Option::is_none")]
    listed_under: Option<String>,
    updated_at: Time,
    due_for: String,
    due_at: Time,
}

fn key(id: &BatchId) -> Key {
    Key::in_chat(&id.0, "batch")
}

fn listing(owner: &Owner) -> String {
    format!("batches#{owner}")
}

fn kind(due: Due) -> &'static str {
    match due {
        Due::Active | Due::Asleep => "batch-active",
        Due::Idle => "batch-idle",
        Due::Purge => "batch-purge",
    }
}

fn put(batch: &Batch, version: &str) -> Result<Write> {
    let (due, due_at) = match (batch.finished_at, batch.deleted_at) {
        (None, _) => (Due::Active, batch.created_at),
        (Some(finished), None) => (Due::Idle, finished),
        (Some(finished), Some(deleted)) => (Due::Purge, deleted.max(finished + WORKER_LIFETIME)),
    };
    let row = Indexed {
        version,
        batch,
        listed_under: batch
            .deleted_at
            .is_none()
            .then(|| listing(batch.id.owner())),
        updated_at: batch.created_at,
        due_for: due_partition(kind(due), batch.created_at.0 as u32),
        due_at,
    };
    Write::put(&key(&batch.id), &row)
}

fn batches(rows: Vec<HeldBatch>) -> Vec<Batch> {
    rows.into_iter().map(|row| row.batch).collect()
}

impl Store {
    /// `None` for a deleted batch too.
    pub async fn batch(&self, id: &BatchId) -> Result<Option<Batch>> {
        let batch = self.hold_batch(id).await?.map(|held| held.batch);
        Ok(batch.filter(|batch| batch.deleted_at.is_none()))
    }

    pub async fn hold_batch(&self, id: &BatchId) -> Result<Option<HeldBatch>> {
        self.table.get(&key(id)).await
    }

    /// An owner's batches, newest first, past the one that was created at `after`.
    pub async fn batches(
        &self,
        owner: &Owner,
        after: Option<(Time, BatchId)>,
        count: usize,
    ) -> Result<Vec<Batch>> {
        let (listing, after) = (listing(owner), after.map(|(at, id)| (at, key(&id))));
        self.table.listed(&listing, after, count).await.map(batches)
    }

    pub async fn due_batches(&self, due: Due, until: Time) -> Result<Vec<Batch>> {
        self.table.due(kind(due), until.0).await.map(batches)
    }

    pub async fn start_batch(&self, batch: &Batch, max_active: u64) -> Result<BatchStarted> {
        let count = owners::count_batches(batch.id.owner(), 1, batch.created_at)
            .only_if("attribute_not_exists(active_batches) OR active_batches < :most")
            .value(":most", number(max_active));
        let writes = vec![put(batch, &random::token())?.only_if_absent(), count];
        Ok(match self.table.write_all(writes).await? {
            None => BatchStarted::Yes,
            Some(0) => BatchStarted::Taken,
            Some(_) => BatchStarted::TooMany,
        })
    }

    /// Applies `edit` to the latest state, again after each lost race, and gives what it returned.
    /// Its end frees the owner's count and leaves its notice in the same transaction.
    pub async fn change_batch<T>(
        &self,
        held: &mut HeldBatch,
        edit: impl Fn(&mut Batch) -> T,
    ) -> Result<T> {
        for race in 1..=MAX_RACES {
            let (mut batch, version) = (held.batch.clone(), random::token());
            let outcome = edit(&mut batch);
            if batch == held.batch {
                return Ok(outcome);
            }
            let write = put(&batch, &version)?.only_if("version = :read");
            let mut writes = vec![write.value(":read", text(&held.version))];
            if let (None, Some(now)) = (held.batch.finished_at, batch.finished_at) {
                writes.push(owners::count_batches(batch.id.owner(), -1, now));
                let plan: Plan = self.bucket.plan(&batch).await?;
                writes.extend(batch.notice(&plan).as_ref().map(notices::put).transpose()?);
            }
            if self.table.write_all(writes).await?.is_none() {
                *held = HeldBatch { version, batch };
                return Ok(outcome);
            }
            tokio::time::sleep(Duration::from_millis(fastrand::u64(..5 * race.min(20)))).await;
            *held = self
                .hold_batch(&batch.id)
                .await?
                .context("the batch has been purged")?;
            // The reply was lost, and the SDK's repeat was refused by this very write.
            if held.version == version {
                return Ok(outcome);
            }
        }
        bail!("a batch's row kept changing")
    }

    /// Cancels it, and makes it and its items 404. `sweep` purges them.
    pub async fn delete_batch(&self, id: &BatchId, now: Time) -> Result<()> {
        let Some(mut held) = self.hold_batch(id).await? else {
            return Ok(());
        };
        let delete = |batch: &mut Batch| {
            batch.cancel();
            batch.deleted_at.get_or_insert(now);
        };
        self.change_batch(&mut held, delete).await
    }

    /// Its row goes last, so a broken purge is taken up again.
    pub async fn purge_batch(&self, batch: &Batch) -> Result<()> {
        self.bucket.purge_folder(&batch.outbox()).await?;
        self.purge_contents(&batch.id.0).await?;
        self.table.delete(&key(&batch.id)).await
    }
}
