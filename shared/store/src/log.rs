//! A run's append-only log: one row for each entry, written only if its position is free.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::decide::{Command, Decision, decide};
use moratus_core::event::Event;
use moratus_core::fact::{Entry, Fact};
use moratus_core::ids::RunId;
use moratus_core::run::Run;
use moratus_tools::label_row;
use serde::{Deserialize, Serialize};

use crate::payload::Payload;
use crate::store::Store;
use crate::table::{self, Key};
use crate::write::Write;
use crate::{chats, clock, file_list, jobs, news, notices, observe, owners, random, usage};

/// A larger entry goes to the bucket, so that no read of a log's head costs over two read units.
const MAX_INLINE_BYTES: usize = 7 * 1024;
const FETCHES_AT_ONCE: usize = 8;
const MAX_RACE_PAUSE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct EntryRow {
    /// Lets a writer whose reply was lost recognise its own write.
    writer: String,
    #[serde(flatten)]
    head: Head,
    #[serde(flatten)]
    payload: Payload,
}

/// Where a log stands, which is all that an unchanged poll needs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Head {
    pub last_seq: u64,
    pub finished: bool,
}

pub(crate) struct Refused {
    /// The first write beside the entry whose condition failed. `None` if the position was taken.
    pub by: Option<usize>,
    /// The entry's object in the bucket, if it has one. Unless the caller deletes it, it goes with the chat.
    pub unused_key: Option<String>,
}

fn key(run: &RunId, position: u64) -> Key {
    Key::in_chat(
        &run.chat,
        format!("log#{:010}{}#{position:010}", run.number, run.suffix()),
    )
}

fn end(run: &RunId) -> String {
    key(run, 9_999_999_999).sk
}

impl Store {
    pub async fn head(&self, id: &RunId) -> Result<Option<Head>> {
        let newest_first = self
            .table
            .between(&key(id, 0), &end(id))
            .scan_index_forward(false);
        Ok(table::first(newest_first, 1).await?.pop())
    }

    pub async fn load(&self, id: &RunId) -> Result<Option<Arc<Run>>> {
        let known = self.runs.get(id);
        self.catch_up(known.unwrap_or_else(|| Arc::new(Run::empty(id.clone()))))
            .await
    }

    /// A run that has been followed by another in its chat, and so can no longer change.
    pub async fn load_earlier(&self, id: &RunId) -> Result<Arc<Run>> {
        match self.runs.get(id).filter(|run| run.is_finished()) {
            Some(run) => Ok(run),
            None => self
                .load(id)
                .await?
                .context("an earlier run of the chat is missing"),
        }
    }

    /// Folds the entries that `known` lacks. `None` if the log does not exist, or no longer does.
    pub async fn catch_up(&self, known: Arc<Run>) -> Result<Option<Arc<Run>>> {
        // Reading the last known row again is what tells an unchanged log from a purged one.
        let overlap = known.length.min(1);
        let tail = self
            .table
            .between(&key(&known.id, known.length - overlap), &end(&known.id));
        let rows: Vec<EntryRow> = self.table.all(tail).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        if rows.len() as u64 == overlap {
            return Ok(Some(known));
        }
        let mut run = Arc::unwrap_or_clone(known);
        let mut entries = stream::iter(rows)
            .skip(overlap as usize)
            .map(|row| self.open(row))
            .buffered(FETCHES_AT_ONCE);
        while let Some((json, head)) = entries.try_next().await? {
            run.apply(serde_json::from_slice(&json)?);
            run.stored_bytes += json.len();
            ensure!(
                run.cursor() == head.last_seq,
                "the log of {} has a gap",
                run.id
            );
        }
        Ok(Some(self.runs.keep(run)))
    }

    /// What the user asked, read from the first entry alone.
    pub async fn question(&self, id: &RunId) -> Result<Option<String>> {
        let Some(row) = self.table.get(&key(id, 0)).await? else {
            return Ok(None);
        };
        let entry: Entry = serde_json::from_slice(&self.open(row).await?.0)?;
        Ok(entry.facts.into_iter().find_map(|fact| match fact {
            Fact::Event(Event::RunStarted { input, .. }) => input,
            _ => None,
        }))
    }

    /// The log as it was written, with the times that a fold forgets.
    pub async fn entries(&self, id: &RunId) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let whole = self.table.between(&key(id, 0), &end(id));
        for row in self.table.all(whole).await? {
            entries.push(serde_json::from_slice(&self.open(row).await?.0)?);
        }
        Ok(entries)
    }

    /// Carries out a command, deciding again after each lost race. Returns the run as it then is.
    pub async fn update(&self, mut run: Arc<Run>, command: &Command) -> Result<Arc<Run>> {
        let _turn = self.appending.lock(&run.id).await;
        if let Some(newer) = self.runs.get(&run.id).filter(|it| it.length > run.length) {
            run = newer;
        }
        if let Some(slept) = clock::slept_since(run.updated_at) {
            run = Box::pin(self.carry_out(run, &Command::Slept(slept))).await?;
        }
        Box::pin(self.carry_out(run, command)).await
    }

    async fn carry_out(&self, mut run: Arc<Run>, command: &Command) -> Result<Arc<Run>> {
        let mut races = 0;
        while let Some(decision) = decide(&run, command, clock::now(), label_row) {
            let (started, beside) = (Instant::now(), writes_beside(&run, &decision.run)?);
            if let Ok(appended) = self.append(decision, beside).await? {
                return Ok(appended);
            }
            // Without a growing pause, each of a step's many calls would lose to every other.
            let tries_to_skip = fastrand::u32(..1 << races.min(6));
            tokio::time::sleep(MAX_RACE_PAUSE.min(started.elapsed() * tries_to_skip)).await;
            let length = run.length;
            races += 1;
            run = self
                .catch_up(run)
                .await?
                .context("the run has been deleted")?;
            ensure!(
                run.length > length,
                "the chat of {} has been deleted",
                run.id
            );
        }
        Ok(run)
    }

    /// Appends together with the writes `beside`, or not at all.
    pub(crate) async fn append(
        &self,
        decision: Decision,
        beside: Vec<Write>,
    ) -> Result<Result<Arc<Run>, Refused>> {
        let Decision { entry, mut run } = decision;
        let key = key(&run.id, run.length - 1);
        let json = serde_json::to_string(&entry)?;
        run.stored_bytes += json.len();
        let row = EntryRow {
            writer: random::token(),
            head: Head {
                last_seq: run.cursor(),
                finished: run.is_finished(),
            },
            payload: self
                .bucket
                .pack(&run.id.chat, json, MAX_INLINE_BYTES)
                .await?,
        };
        let others = beside.len();
        let mut writes = beside;
        writes.push(Write::put(&key, &row)?.only_if_absent());
        if let Some(index) = self.table.write_all(writes).await? {
            let found: Option<EntryRow> = self.table.get(&key).await?;
            if found.is_none_or(|found| found.writer != row.writer) {
                return Ok(Err(Refused {
                    by: (index < others).then_some(index),
                    unused_key: match row.payload {
                        Payload::Plain(_) | Payload::Zlib(_) => None,
                        Payload::Key(key) => Some(key),
                    },
                }));
            }
        }
        observe::appended(&run, &entry);
        news::tell(&run.id);
        Ok(Ok(self.runs.keep(run)))
    }

    async fn open(&self, row: EntryRow) -> Result<(Bytes, Head)> {
        Ok((self.bucket.unpack(row.payload).await?, row.head))
    }
}

/// What must change in the same transaction as the log. What a run spends is counted at once,
/// and its end frees its chat.
fn writes_beside(before: &Run, after: &Run) -> Result<Vec<Write>> {
    let mut writes = usage::on_change(before, after);
    // A researcher's run changes only the usage counters.
    if after.is_child() {
        return Ok(writes);
    }
    writes.extend(owners::on_change(before, after));
    if after.is_finished() {
        writes.push(chats::on_finish(after));

        writes.extend(jobs::on_finish(after)?);
    } else if after.asleep_until() != before.asleep_until() {
        writes.push(chats::on_sleep_or_wake(after));
    }
    let known = HashSet::<&str>::from_iter(before.files().map(|(file, _)| &*file.id));
    writes.extend(file_list::rows_for(after, |file| {
        known.contains(&*file.id)
    })?);
    if let Some(notice) = after.notice_since(before) {
        writes.push(notices::put_notice(&notice)?);
    }
    Ok(writes)
}
