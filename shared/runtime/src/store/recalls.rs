//! Providers that have yet to hear of a cancel. A finished log takes no more entries, so this is
//! kept beside it.

use anyhow::Result;
use moratus_core::ids::{ChatId, RunId};
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

use super::Store;
use super::table::{self, DUE, Key};
use super::write::Write;

/// Such runs are few and soon closed, so one shard of the index is enough.
const PARTITION: &str = "recall#0";

/// A run that was cancelled at `due_at`, with jobs under way.
#[derive(Serialize, Deserialize)]
pub struct Recall {
    pub run: RunId,
    pub due_at: Time,
    due_for: String,
}

#[derive(Serialize, Deserialize)]
struct Told {}

fn key(run: &RunId) -> Key {
    Key::in_chat(&run.chat, format!("recall#{}", run.number))
}

fn told_key(chat: &ChatId, call_id: &str) -> Key {
    Key::in_chat(chat, format!("recalled#{call_id}"))
}

pub(super) fn on_finish(run: &Run) -> Result<Option<Write>> {
    let row = |_| Recall {
        run: run.id.clone(),
        due_at: run.updated_at,
        due_for: PARTITION.to_owned(),
    };
    let row = run.abandoned_jobs().next().map(row);
    row.map(|row| Write::put(&key(&run.id), &row)).transpose()
}

impl Store {
    pub async fn recalls(&self, until: Time) -> Result<Vec<Recall>> {
        table::all(self.table.indexed(&DUE, PARTITION, until.0)).await
    }

    pub async fn close_recall(&self, run: &RunId) -> Result<()> {
        self.table.delete(&key(run)).await
    }

    pub async fn was_recalled(&self, chat: &ChatId, call_id: &str) -> Result<bool> {
        let row: Option<Told> = self.table.get(&told_key(chat, call_id)).await?;
        Ok(row.is_some())
    }

    pub(crate) async fn note_recalled(&self, chat: &ChatId, call_id: &str) -> Result<()> {
        let write = Write::put(&told_key(chat, call_id), &Told {})?;
        self.table.write(write).await.map(drop)
    }
}
