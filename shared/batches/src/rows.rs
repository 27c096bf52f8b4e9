//! A batch's row. Every change is made to the version that was read, so none is lost or doubled.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{StreamExt, TryStreamExt};
use moratus_core::ids::{BatchId, Owner};
use moratus_core::time::Time;
use moratus_store::table::{Key, Rows, due_partition, number, text};
use moratus_store::write::Write;
use moratus_store::{Due, WORKER_LIFETIME, put_notice, random};
use serde::{Deserialize, Serialize};

use crate::export::ResultFile;
use crate::handle::Batches;
use crate::plan::Plan;
use crate::state::Batch;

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
    Write::put(&Key::of_batch(&batch.id), &row)
}

fn count_active(owner: &Owner, change: i32, now: Time) -> Write {
    let assignments = "changed_at = :now ADD active_batches :change";
    Write::update(&Key::in_owner(owner, "batches"), assignments)
        .value(":now", number(now.0))
        .value(":change", number(change))
}

impl Batches {
    /// `None` for a deleted batch too.
    pub async fn get(&self, id: &BatchId) -> Result<Option<Batch>> {
        let batch = self.hold(id).await?.map(|held| held.batch);
        Ok(batch.filter(|batch| batch.deleted_at.is_none()))
    }

    pub async fn hold(&self, id: &BatchId) -> Result<Option<HeldBatch>> {
        self.store.table.get(&Key::of_batch(id)).await
    }

    /// An owner's batches, newest first, past the one that was created at `after`.
    pub async fn list(
        &self,
        owner: &Owner,
        after: Option<(Time, BatchId)>,
        count: usize,
    ) -> Result<Vec<Batch>> {
        let (listing, after) = (
            listing(owner),
            after.map(|(at, id)| (at, Key::of_batch(&id))),
        );
        let rows: Vec<HeldBatch> = self.store.table.listed(&listing, after, count).await?;
        Ok(rows.into_iter().map(|row| row.batch).collect())
    }

    pub fn due(&self, due: Due, until: Time) -> Rows<Batch> {
        let rows = self.store.table.due(kind(due), until);
        rows.map_ok(|row: HeldBatch| row.batch).boxed()
    }

    /// One of a batch's results, if the id is of that kind.
    pub async fn file(&self, owner: &Owner, id: &str) -> Result<Option<ResultFile>> {
        let Some(batch) = BatchId::of_file(owner, id) else {
            return Ok(None);
        };
        let results = self.get(&batch).await?.map(|batch| batch.results);
        Ok(results.and_then(|it| it.files().find(|it| it.file.id == id).cloned()))
    }

    pub async fn start(&self, batch: &Batch, max_active: u64) -> Result<BatchStarted> {
        let count = count_active(batch.id.owner(), 1, batch.created_at)
            .only_if("attribute_not_exists(active_batches) OR active_batches < :most")
            .value(":most", number(max_active));
        let writes = vec![put(batch, &random::token())?.only_if_absent(), count];
        Ok(match self.store.table.write_all(writes).await? {
            None => BatchStarted::Yes,
            Some(0) => BatchStarted::Taken,
            Some(_) => BatchStarted::TooMany,
        })
    }

    /// Applies `edit` to the latest state, again after each lost race, and gives what it returned.
    /// Its end frees the owner's count and leaves its notice in the same transaction.
    pub async fn change<T>(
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
                writes.push(count_active(batch.id.owner(), -1, now));
                let plan: Plan = self.plan(&batch).await?;
                writes.extend(batch.notice(&plan).as_ref().map(put_notice).transpose()?);
            }
            if self.store.table.write_all(writes).await?.is_none() {
                *held = HeldBatch { version, batch };
                return Ok(outcome);
            }
            tokio::time::sleep(Duration::from_millis(fastrand::u64(..5 * race.min(20)))).await;
            *held = self
                .hold(&batch.id)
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
    pub async fn delete(&self, id: &BatchId, now: Time) -> Result<()> {
        let Some(mut held) = self.hold(id).await? else {
            return Ok(());
        };
        let delete = |batch: &mut Batch| {
            batch.cancel();
            batch.deleted_at.get_or_insert(now);
        };
        self.change(&mut held, delete).await
    }

    /// Its row goes last, so a broken purge is taken up again.
    pub async fn purge(&self, batch: &Batch) -> Result<()> {
        self.bucket.purge_folder(&batch.outbox()).await?;
        self.store.purge_contents(&batch.id.0).await?;
        self.store.table.delete(&Key::of_batch(&batch.id)).await
    }
}
