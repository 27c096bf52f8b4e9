//! The transaction that starts a run: its log, its chat's pointer, its owner's counts and its
//! idempotency key are written together.

use std::sync::Arc;

use anyhow::{Context, Result};
use moratus_core::decide::Decision;
use moratus_core::output::Body;
use moratus_core::run::Run;

use crate::{Receipt, Store, chats, owners};

pub struct NewRun {
    pub opening: Decision,
    /// Used only if this is the chat's first run.
    pub title: String,
    pub max_active_runs: u64,
    pub max_writes_per_minute: u64,
    pub receipt: Option<Receipt>,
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

    pub async fn start(&self, new: NewRun) -> Result<Started> {
        let run = &new.opening.run;
        let (id, now) = (run.id.clone(), run.created_at);
        // In order of precedence: a repeated request is answered before any other check.
        let mut guarded = Vec::new();
        if let Some(receipt) = &new.receipt {
            guarded.push((owners::record(receipt, now)?, Started::KeyTaken));
        }
        let count = owners::count_write(id.chat.owner(), new.max_writes_per_minute, now);
        guarded.extend([
            (chats::on_start(run, new.title)?, Started::ChatChanged),
            (count, Started::TooManyWrites),
            (
                owners::on_start(run, new.max_active_runs),
                Started::TooManyActive,
            ),
        ]);
        let (writes, mut refusals): (Vec<_>, Vec<_>) = guarded.into_iter().unzip();
        let mut unused_keys = Vec::new();
        let arguments = run.calls().filter_map(|call| call.details.whole.as_ref());
        for body in arguments.chain(&run.options.app_tools) {
            if let Body::Stored(key) = body {
                unused_keys.push(key.clone());
            }
        }
        let refused = match self.append(new.opening, writes).await? {
            Ok(run) => return Ok(Started::Yes(run)),
            Err(refused) => refused,
        };
        // No purge would ever find these if the chat was to be a new one.
        unused_keys.extend(refused.unused_key);
        self.bucket.delete(unused_keys).await?;
        Ok(refused
            .by
            .map_or(Started::ChatChanged, |index| refusals.swap_remove(index)))
    }
}
