//! The list of an owner's files: their uploads, and a row for each file that a chat made.

use anyhow::Result;
use aws_sdk_dynamodb::types::AttributeValue;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt};
use moratus_core::ids::{ChatId, Owner, RunId, UploadId};
use moratus_core::output::File;
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::table::{Key, LISTING, readable};
use crate::uploads::{self, Upload};
use crate::write::Write;
use crate::{Chat, Store, chats};

const CHATS_AT_ONCE: usize = 8;
/// How often a page reads on past rows that are not shown.
const MAX_READS: usize = 10;

pub struct ListedFile {
    pub file: File,
    pub created_at: Time,
    /// The chat that made it. An upload has none.
    pub chat: Option<ChatId>,
    pub upload: Option<Upload>,
}

/// A place in the list: a file's time and id.
type Cursor = (Time, String);

#[derive(Serialize, Deserialize)]
struct MadeRow {
    file: File,
    chat: ChatId,
    listed_under: String,
    updated_at: Time,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Row {
    Upload(uploads::Row),
    Made(MadeRow),
}

pub(crate) fn listing(owner: &Owner) -> String {
    format!("files#{owner}")
}

fn made_key(chat: &ChatId, file_id: &str) -> Key {
    Key::in_chat(chat, format!("file#{file_id}"))
}

/// For each of the run's files that is not `known`. A batch has its items' files in its own results.
pub(crate) fn rows_for(run: &Run, known: impl Fn(&File) -> bool) -> Result<Vec<Write>> {
    let (chat, mut writes) = (&run.id.chat, Vec::new());
    for call in run
        .calls()
        .filter(|_| run.options.origin.policy().is_listed)
    {
        for file in call.row.files.iter().flatten().filter(|it| !known(it)) {
            let row = MadeRow {
                file: file.clone(),
                chat: chat.clone(),
                listed_under: listing(chat.owner()),
                updated_at: call.changed_at,
            };
            writes.push(Write::put(&made_key(chat, &file.id), &row)?);
        }
    }
    Ok(writes)
}

impl Store {
    /// Newest first, with where the next page starts if there is one.
    pub async fn files(
        &self,
        owner: &Owner,
        mut after: Option<Cursor>,
        limit: usize,
    ) -> Result<(Vec<ListedFile>, Option<Cursor>)> {
        let mut files = Vec::new();
        for _ in 0..MAX_READS {
            let (room, from) = (
                limit - files.len(),
                after.as_ref().map(|(at, id)| (*at, id.as_str())),
            );
            let mut rows = self.file_rows(owner, from, room + 1).await?;
            let has_more = rows.len() > room;
            rows.truncate(room);
            after = rows
                .last()
                .filter(|_| has_more)
                .map(|it| (it.created_at, it.file.id.clone()));
            let are_there = try_join_all(rows.iter().map(|row| self.is_there(row))).await?;
            files.extend(
                rows.into_iter()
                    .zip(are_there)
                    .filter(|it| it.1)
                    .map(|it| it.0),
            );
            if !has_more || files.len() == limit {
                break;
            }
        }
        Ok((files, after))
    }

    /// When a file was made or sent, which is its place in the list, even if it has just been deleted.
    pub async fn file_time(&self, owner: &Owner, id: &str) -> Result<Option<Time>> {
        if let Some(upload) = UploadId::parse(owner, id) {
            let row: Option<uploads::Row> = self.table.get(&uploads::key(&upload)).await?;
            return Ok(row.map(|it| it.upload.created_at));
        }
        let Some(run) = RunId::of_file(owner, id) else {
            return Ok(None);
        };
        Ok(self.load(&run).await?.map(|run| {
            let maker = run
                .calls()
                .find(|call| call.row.files.iter().flatten().any(|it| it.id == id));
            maker.map_or(run.created_at, |call| call.changed_at)
        }))
    }

    /// Some may not be [there](Self::is_there).
    async fn file_rows(
        &self,
        owner: &Owner,
        after: Option<(Time, &str)>,
        count: usize,
    ) -> Result<Vec<ListedFile>> {
        let key = |id: &str| match UploadId::parse(owner, id) {
            Some(upload) => Some(uploads::key(&upload)),
            None => Some(made_key(&RunId::of_file(owner, id)?.chat, id)),
        };
        let after = after.and_then(|(at, id)| Some((at, key(id)?)));
        let rows: Vec<Row> = self.table.listed(&listing(owner), after, count).await?;
        let listed = rows.into_iter().map(|row| match row {
            Row::Made(row) => ListedFile {
                file: row.file,
                created_at: row.updated_at,
                chat: Some(row.chat),
                upload: None,
            },
            Row::Upload(uploads::Row { upload, .. }) => ListedFile {
                file: upload.file.clone(),
                created_at: upload.created_at,
                chat: None,
                upload: Some(upload),
            },
        });
        Ok(listed.collect())
    }

    /// Up to `count` of them, with those whose bytes have not arrived.
    pub async fn uploads(&self, owner: &Owner, count: usize) -> Result<Vec<UploadId>> {
        let query = self.table.indexed(&LISTING, &listing(owner), u64::MAX);
        let rows = readable::<uploads::Row>(query.filter_expression("attribute_exists(upload)"));
        rows.map_ok(|row| row.upload.id)
            .take(count)
            .try_collect()
            .await
    }

    /// False for an upload whose bytes have not arrived, and for a file of a deleted chat.
    async fn is_there(&self, listed: &ListedFile) -> Result<bool> {
        Ok(match (&listed.chat, &listed.upload) {
            (Some(chat), _) => self.chat(chat).await?.is_some(),
            (_, Some(upload)) if upload.key.is_none() => {
                self.bucket.size_of(&upload.incoming_key()).await?.is_some()
            }
            _ => true,
        })
    }

    /// Format 2 has no rows for files, so they are written when their owner first asks. This may be
    /// dropped at any point, and goes on from there the next time.
    pub async fn list_earlier_files(&self, owner: &Owner) -> Result<()> {
        let done = Key::in_owner(owner, "files");
        if self.table.get::<IgnoredAny>(&done).await?.is_some() {
            return Ok(());
        }
        // Oldest first, since a chat that changes meanwhile moves to the newest end.
        let chats = self
            .table
            .indexed(&LISTING, &chats::listing(owner), u64::MAX);
        let chats = readable(chats.filter_expression("attribute_not_exists(lists_files)"));
        chats
            .try_for_each_concurrent(CHATS_AT_ONCE, |chat| self.list_files_of(chat))
            .await?;
        self.table.write(listed(&done)).await.map(drop)
    }

    async fn list_files_of(&self, chat: Chat) -> Result<()> {
        for number in 1..=chat.latest_run {
            let Some(run) = self.load(&chat.id.run(number)).await? else {
                break;
            };
            let rows = rows_for(&run, |_| false)?;
            try_join_all(rows.into_iter().map(|row| self.table.write(row))).await?;
        }
        let mark = listed(&chats::key(&chat.id)).only_if("attribute_exists(pk)");
        self.table.write(mark).await.map(drop)
    }
}

fn listed(key: &Key) -> Write {
    Write::update(key, "lists_files = :yes").value(":yes", AttributeValue::Bool(true))
}
