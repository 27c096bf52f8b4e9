//! A chat's row: a pointer to its latest run, and its place in the two indexes.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use aws_sdk_dynamodb::types::AttributeValue;
use futures::stream::FuturesUnordered;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::ids::{BatchId, ChatId, Owner, RunId};
use moratus_core::options::{Origin, TEMPORARY_LIFE};
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

use crate::clock;
use crate::store::Store;
use crate::table::{self, DUE, Key, Rows, SHARDS, due_partition, number, text};
use crate::write::Write;

/// Longer than any function's timeout, so no worker of a run that ended this long ago is alive.
pub const WORKER_LIFETIME: Duration = Duration::from_secs(20 * 60);
/// Longer than any request, so none that saw the chat before its deletion is still writing.
const REQUEST_LIFETIME: Duration = Duration::from_secs(60);
const DELETES_AT_ONCE: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chat {
    pub id: ChatId,
    pub title: String,
    pub latest_run: u32,
    pub created_at: Time,
    pub updated_at: Time,
    pub deleted: bool,
    pub due_at: Time,
    /// Its partition in the index `due`.
    due_for: String,
    /// An item's chat is not listed, and goes with its batch, until its owner goes on with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
    /// The ids of its responses that were deleted through the OpenAI API.
    #[serde(default, skip_serializing)]
    pub deleted_responses: BTreeSet<String>,
}

impl Chat {
    pub fn is(&self, due: Due) -> bool {
        self.due_for.starts_with(due.kind())
    }

    pub fn latest(&self) -> RunId {
        self.id.run(self.latest_run)
    }
}

/// Why `sweep` looks at a chat, and what its `due_at` means.
#[derive(Clone, Copy)]
pub enum Due {
    /// Its latest run has work to do, and started or woke then.
    Active,
    /// Its latest run can only wait for approvals, of which the first expires then.
    Asleep,
    /// Its latest run ended then, which is where retention counts from.
    Idle,
    /// It is deleted, and can be purged from then. Or it is temporary, and is to be deleted then.
    Purge,
}

impl Due {
    fn kind(self) -> &'static str {
        match self {
            Due::Active => "active",
            Due::Asleep => "asleep",
            Due::Idle => "idle",
            Due::Purge => "purge",
        }
    }

    fn any_partition(self) -> String {
        due_partition(self.kind(), fastrand::u32(..))
    }
}

pub(crate) fn key(chat: &ChatId) -> Key {
    Key::in_chat(chat, "chat")
}

pub(crate) fn listing(owner: &Owner) -> String {
    format!("chats#{owner}")
}

/// Only erasure reads this one.
fn temporary_listing(owner: &Owner) -> String {
    format!("temporary#{owner}")
}

fn listing_of(run: &Run) -> String {
    match run.options.origin.policy().is_temporary {
        true => temporary_listing(run.id.chat.owner()),
        false => listing(run.id.chat.owner()),
    }
}

/// Applies only while the chat exists, is not deleted and points at run `latest`.
fn while_at(write: Write, latest: u32) -> Write {
    write
        .only_if("latest_run = :latest AND deleted = :no")
        .value(":latest", number(latest))
        .value(":no", AttributeValue::Bool(false))
}

fn touch(run: &Run, due: Due, at: Time, also: &str) -> Write {
    let assignments = "latest_run = :run, updated_at = :now, due_for = :due, due_at = :at";
    Write::update(&key(&run.id.chat), &format!("{assignments}{also}"))
        .value(":run", number(run.id.number))
        .value(":now", number(run.updated_at.0))
        .value(":at", number(at.0))
        .value(":due", text(due.any_partition()))
}

pub(crate) fn on_start(run: &Run, title: String) -> Result<Write> {
    #[derive(Serialize)]
    struct Indexed {
        #[serde(flatten)]
        chat: Chat,
        #[serde(skip_serializing_if = "Option::is_none")]
        listed_under: Option<String>,
        /// Its files get their rows as they are made.
        lists_files: bool,
    }

    if run.id.number > 1 {
        let write = touch(
            run,
            Due::Active,
            run.updated_at,
            ", listed_under = :listing",
        );
        let write = write.value(":listing", text(listing_of(run)));
        return Ok(while_at(write, run.id.number - 1));
    }
    let (id, policy) = (&run.id.chat, run.options.origin.policy());
    let row = Indexed {
        chat: Chat {
            id: id.clone(),
            title,
            latest_run: 1,
            created_at: run.created_at,
            updated_at: run.created_at,
            deleted: false,
            due_at: run.created_at,
            due_for: Due::Active.any_partition(),
            batch: match &run.options.origin {
                Origin::Batch { id, .. } => Some(id.clone()),
                Origin::User | Origin::OpenAi { .. } | Origin::Call { .. } => None,
            },
            deleted_responses: BTreeSet::new(),
        },
        listed_under: (policy.is_listed || policy.is_temporary).then(|| listing_of(run)),
        lists_files: true,
    };
    Ok(Write::put(&key(id), &row)?.only_if_absent())
}

pub(crate) fn on_finish(run: &Run) -> Write {
    let (due, at) = match run.options.origin.policy().is_temporary {
        true => (Due::Purge, run.updated_at + TEMPORARY_LIFE),
        false => (Due::Idle, run.updated_at),
    };
    while_at(touch(run, due, at, ""), run.id.number)
}

/// Keeps a sleeping run out of every sweep until it is due, so that its wait costs nothing.
pub(crate) fn on_sleep_or_wake(run: &Run) -> Write {
    let (due, at) = match run.asleep_until() {
        Some(expiry) => (Due::Asleep, expiry),
        None => (Due::Active, run.updated_at),
    };
    let write = Write::update(&key(&run.id.chat), "due_for = :due, due_at = :at")
        .value(":due", text(due.any_partition()))
        .value(":at", number(at.0));
    while_at(write, run.id.number)
}

impl Store {
    /// `None` for a deleted chat too.
    pub async fn chat(&self, id: &ChatId) -> Result<Option<Chat>> {
        let chat: Option<Chat> = self.table.get(&key(id)).await?;
        let chat = chat.filter(|chat| !chat.deleted);
        let as_item = chat.as_ref().filter(|chat| chat.latest_run == 1);
        match as_item.and_then(|chat| chat.batch.as_ref()) {
            Some(batch) if !self.is_batch_listed(batch).await? => Ok(None),
            _ => Ok(chat),
        }
    }

    /// A batch leaves its owner's list when it is deleted.
    async fn is_batch_listed(&self, id: &BatchId) -> Result<bool> {
        #[derive(Deserialize)]
        struct Row {
            listed_under: Option<String>,
        }
        let row: Option<Row> = self.table.get(&Key::of_batch(id)).await?;
        Ok(row.is_some_and(|row| row.listed_under.is_some()))
    }

    /// An owner's chats, newest first, past the one that was listed at `after`.
    pub async fn chats(
        &self,
        owner: &Owner,
        after: Option<(Time, ChatId)>,
        count: usize,
    ) -> Result<Vec<Chat>> {
        let after = after.map(|(at, id)| (at, key(&id)));
        self.table.listed(&listing(owner), after, count).await
    }

    pub async fn temporary_chats(&self, owner: &Owner, count: usize) -> Result<Vec<Chat>> {
        self.table
            .listed(&temporary_listing(owner), None, count)
            .await
    }

    pub async fn mark_response_deleted(&self, chat: &ChatId, response_id: &str) -> Result<()> {
        let write = Write::add(&key(chat), "deleted_responses :id")
            .only_if("deleted = :no")
            .value(":id", AttributeValue::Ss(vec![response_id.to_owned()]))
            .value(":no", AttributeValue::Bool(false));
        self.table.write(write).await.map(drop)
    }

    /// Whether the chat still exists.
    pub async fn rename(&self, id: &ChatId, title: &str) -> Result<bool> {
        let write = Write::update(&key(id), "title = :title, updated_at = :now")
            .only_if("deleted = :no")
            .value(":title", text(title))
            .value(":now", number(clock::now().0))
            .value(":no", AttributeValue::Bool(false));
        self.table.write(write).await
    }

    /// Leaves a tombstone, unless the chat has gone on since `latest` ended. So every run of a
    /// deleted chat is finished, and a poll of a live run need not look at its chat.
    pub async fn tombstone(&self, latest: &RunId, ended_at: Time) -> Result<bool> {
        let purge_at = (ended_at + WORKER_LIFETIME).max(clock::now() + REQUEST_LIFETIME);
        let assignments =
            "deleted = :yes, title = :none, due_for = :due, due_at = :at REMOVE listed_under";
        let write = Write::update(&key(&latest.chat), assignments)
            .value(":yes", AttributeValue::Bool(true))
            .value(":none", text(""))
            .value(":due", text(Due::Purge.any_partition()))
            .value(":at", number(purge_at.0));
        self.table.write(while_at(write, latest.number)).await
    }

    pub fn due(&self, due: Due, until: Time) -> Rows<Chat> {
        self.table.due(due.kind(), until)
    }

    /// For an operator who has a run's id and not its owner. It reads through the index of all
    /// chats, newest first, so no request may use it.
    pub async fn find_run(&self, id: &str) -> Result<Option<RunId>> {
        let Some(unowned) = RunId::parse(&Owner::of_key(""), id) else {
            return Ok(None);
        };
        let partitions = [Due::Active, Due::Asleep, Due::Idle, Due::Purge]
            .into_iter()
            .flat_map(|due| (0..SHARDS).map(move |shard| due_partition(due.kind(), shard)));
        let searches = partitions.map(|partition| {
            let query = self.table.indexed(&DUE, &partition, u64::MAX);
            table::first_match::<Chat>(
                query
                    .scan_index_forward(false)
                    .filter_expression("begins_with(pk, :chat) AND deleted = :no")
                    .expression_attribute_values(":no", AttributeValue::Bool(false))
                    .expression_attribute_values(":chat", text(&unowned.chat)),
            )
        });
        let mut searches = FuturesUnordered::from_iter(searches);
        while let Some(found) = searches.try_next().await? {
            if let Some(chat) = found {
                return Ok(Some(RunId {
                    chat: chat.id,
                    ..unowned
                }));
            }
        }
        Ok(None)
    }

    /// Removes all of a deleted chat. Its tombstone goes last, so a broken purge is taken up again.
    pub async fn purge(&self, id: &ChatId) -> Result<()> {
        self.purge_contents(id).await?;
        self.table.delete(&key(id)).await
    }

    /// Everything under this id but its first row, which is a chat's or a batch's.
    pub async fn purge_contents(&self, id: &ChatId) -> Result<()> {
        self.bucket.purge(id).await?;
        let after_tombstone = self.table.between(&Key::in_chat(id, "chat#"), "~");
        let rows: Vec<Key> = self.table.all(after_tombstone).await?;
        let deletes = stream::iter(rows).map(|row| async move { self.table.delete(&row).await });
        deletes
            .buffer_unordered(DELETES_AT_ONCE)
            .try_collect::<()>()
            .await
    }
}
