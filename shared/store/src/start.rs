//! The transaction that starts a run: its log, its chat's pointer, its owner's counts and its
//! idempotency key are written together.

use std::sync::Arc;

use anyhow::{Context, Result};
use moratus_core::decide::{self, Decision, Prompt};
use moratus_core::ids::RunId;
use moratus_core::options::Options;
use moratus_core::output::Body;
use moratus_core::run::Run;

use crate::counters::Counter;
use crate::write::Write;
use crate::{NewReceipt, Store, chats, clock, owners, usage};

pub struct NewRun {
    pub id: RunId,
    pub options: Options,
    pub prompt: Prompt,
    /// Used only if this is the chat's first run.
    pub title: String,
    /// The source index of the run that it goes on from, which it may share.
    pub parents_index: Option<Body>,
    pub max_active_runs: u64,
    pub max_writes_per_minute: u64,
    pub receipt: Option<NewReceipt>,
}

pub enum Started {
    Yes(Arc<Run>),
    /// Another request with this idempotency key came first.
    KeyTaken,
    /// Another run was started in the chat, or the chat was deleted.
    ChatChanged,
    TooManyWrites,
    TooManyActive,
}

impl Store {
    /// Starts the run of a batch's item, or finds that it has been started.
    pub async fn start_item(&self, opening: Decision, title: String) -> Result<Arc<Run>> {
        let (id, chat) = (
            opening.run.id.clone(),
            chats::on_start(&opening.run, title)?,
        );
        match self.append(opening, vec![chat]).await? {
            Ok(run) => Ok(run),
            Err(_) => self
                .load(&id)
                .await?
                .context("an item's chat is being purged"),
        }
    }

    /// Starts a run. If it is refused, its objects are deleted, so that refusals cannot fill the bucket.
    pub async fn start(&self, new: NewRun) -> Result<Started> {
        let started = self.start_in_any_shard(&new).await?;
        if !matches!(started, Started::Yes(_)) {
            let arguments = match &new.prompt {
                Prompt::Direct(call) => call.details.whole.clone(),
                Prompt::Input(_) | Prompt::WithFiles(..) => None,
            };
            // A later run's history is that of the run which it replaces.
            let history = new.options.history.filter(|_| new.id.number == 1);
            let index = new.options.source_index;
            let bodies = [
                index.filter(|it| Some(it) != new.parents_index.as_ref()),
                arguments,
                new.options.app_tools,
                new.options.functions,
                history,
                new.options.request,
            ]
            .into_iter()
            .flatten();
            let keys = bodies.filter_map(|body| match body {
                Body::Stored(key) => Some(key),
                Body::Inline(_) => None,
            });
            let keys = keys.chain(new.options.sent_files.into_values());
            self.bucket.delete(keys.collect()).await?;
        }
        Ok(started)
    }

    async fn start_in_any_shard(&self, new: &NewRun) -> Result<Started> {
        let (owner, now) = (new.id.chat.owner(), clock::now());
        let writes = Counter::writes(owner, new.max_writes_per_minute, now);
        let active = Counter::active_runs(owner, new.max_active_runs);
        let mut shards = [writes.any_shard(), active.any_shard()];
        loop {
            let options = Options {
                active_shard: Some(shards[1]),
                ..new.options.clone()
            };
            let opening = decide::open(new.id.clone(), options, &new.prompt, now);
            let counts = [writes.add_one(shards[0]), active.add_one(shards[1])];
            let started = self.try_start(new, opening, counts).await?;
            // A full shard does not mean that all are.
            let (counter, shard) = match started {
                Started::TooManyWrites => (&writes, &mut shards[0]),
                Started::TooManyActive => (&active, &mut shards[1]),
                _ => return Ok(started),
            };
            match counter.shard_with_room(&self.table).await? {
                Some(other) => *shard = other,
                None => return Ok(started),
            }
        }
    }

    async fn try_start(
        &self,
        new: &NewRun,
        opening: Decision,
        [one_write, one_active]: [Write; 2],
    ) -> Result<Started> {
        let run = &opening.run;
        // In order of precedence: a repeated request is answered before any other check.
        let mut guarded = Vec::new();
        if let Some(receipt) = &new.receipt {
            guarded.push((owners::record(receipt, run.created_at)?, Started::KeyTaken));
        }
        guarded.extend([
            (
                chats::on_start(run, new.title.clone())?,
                Started::ChatChanged,
            ),
            (one_write, Started::TooManyWrites),
            (one_active, Started::TooManyActive),
        ]);
        let (mut writes, mut refusals): (Vec<_>, Vec<_>) = guarded.into_iter().unzip();
        writes.extend(usage::on_change(&Run::empty(run.id.clone()), run));
        let refused = match self.append(opening, writes).await? {
            Ok(run) => return Ok(Started::Yes(run)),
            Err(refused) => refused,
        };
        self.bucket
            .delete(Vec::from_iter(refused.unused_key))
            .await?;
        Ok(refused
            .by
            .map_or(Started::ChatChanged, |index| refusals.swap_remove(index)))
    }
}
