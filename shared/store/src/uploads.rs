//! A file that its owner sent. Its row comes before any of its objects, so erasure finds them all.
//!
//! Nobody tells us of a `PUT` to a signed link, and the link can be used again. So the bytes are
//! copied to a key of their own when they are first used, and that copy is the file.

use std::time::Duration;

use anyhow::{Result, bail};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use moratus_core::ids::{Owner, UploadId};
use moratus_core::output::File;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

use crate::table::{Key, Rows, due_partition, number, text};
use crate::write::Write;
use crate::{Store, WORKER_LIFETIME, clock, file_list, random};

/// A `PUT` may start until its link expires, and the largest takes hours on a poor network.
const OPEN_FOR: Duration = Duration::from_secs(3 * 60 * 60);
/// Retention counts in days, so a use need not be noted more often.
const NOTE_USE_AFTER: Duration = Duration::from_secs(60 * 60);
const MAX_RACES: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub id: UploadId,
    pub file: File,
    pub created_at: Time,
    used_at: Time,
    /// Of the request that made it, to tell a repeat from another with the same idempotency key.
    pub request_digest: String,
    /// As the OpenAI API was told it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// Its bytes, once they are fixed.
    pub key: Option<String>,
    /// Until when bytes may still arrive.
    open_until: Option<Time>,
    /// When its objects can be removed for good, if it is deleted.
    purge_at: Option<Time>,
}

/// Why `sweep` looks at an upload.
#[derive(Clone, Copy)]
pub enum Due {
    /// No more bytes can arrive from then.
    Open,
    /// It was last used then, which is where retention counts from.
    Idle,
    Purge,
}

pub enum Begun {
    Yes,
    /// An upload with this id came first.
    Taken,
    NoRoom,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    version: String,
    pub upload: Upload,
    #[serde(skip_serializing_if = "Option::is_none")]
    listed_under: Option<String>,
    updated_at: Time,
    due_for: String,
    due_at: Time,
}

impl Due {
    fn kind(self) -> &'static str {
        match self {
            Due::Open => "upload-open",
            Due::Idle => "upload-idle",
            Due::Purge => "upload-purge",
        }
    }
}

impl Upload {
    pub fn new(id: UploadId, file: File, request_digest: String) -> Upload {
        let now = clock::now();
        Upload {
            id,
            file,
            created_at: now,
            used_at: now,
            request_digest,
            purpose: None,
            key: None,
            open_until: Some(now + OPEN_FOR),
            purge_at: None,
        }
    }

    /// Where its signed link puts the bytes.
    pub fn incoming_key(&self) -> String {
        format!("{}/incoming", self.id)
    }

    fn put(&self) -> Result<Write> {
        let (due, due_at) = match (self.purge_at, self.open_until) {
            (Some(at), _) => (Due::Purge, at),
            (None, Some(at)) => (Due::Open, at),
            (None, None) => (Due::Idle, self.used_at),
        };
        let row = Row {
            version: random::token(),
            upload: self.clone(),
            listed_under: self
                .purge_at
                .is_none()
                .then(|| file_list::listing(self.id.0.owner())),
            updated_at: self.created_at,
            due_for: due_partition(due.kind(), self.created_at.0 as u32),
            due_at,
        };
        Write::put(&key(&self.id), &row)
    }

    fn count(&self, sign: i64) -> Write {
        let write = Write::add(
            &Key::in_owner(self.id.0.owner(), "uploads"),
            "upload_bytes :bytes",
        );
        write.value(":bytes", number(sign * self.file.size.cast_signed()))
    }
}

pub(crate) fn key(id: &UploadId) -> Key {
    Key::in_chat(&id.0, "upload")
}

impl Store {
    /// `None` for a deleted one too.
    pub async fn upload(&self, id: &UploadId) -> Result<Option<Upload>> {
        let row: Option<Row> = self.table.get(&key(id)).await?;
        Ok(row.map(|row| row.upload).filter(|it| it.purge_at.is_none()))
    }

    pub async fn upload_bytes(&self, owner: &Owner) -> Result<u64> {
        #[derive(Deserialize)]
        struct Count {
            upload_bytes: u64,
        }
        let count: Option<Count> = self.table.get(&Key::in_owner(owner, "uploads")).await?;
        Ok(count.map_or(0, |it| it.upload_bytes))
    }

    /// It counts toward `max_bytes` from now on, whether or not its bytes follow.
    pub async fn begin_upload(&self, upload: &Upload, max_bytes: u64) -> Result<Begun> {
        let Some(room) = max_bytes.checked_sub(upload.file.size) else {
            return Ok(Begun::NoRoom);
        };
        let count = upload
            .count(1)
            .only_if("attribute_not_exists(upload_bytes) OR upload_bytes <= :room");
        let writes = vec![
            upload.put()?.only_if_absent(),
            count.value(":room", number(room)),
        ];
        Ok(match self.table.write_all(writes).await? {
            None => Begun::Yes,
            Some(0) => Begun::Taken,
            Some(_) => Begun::NoRoom,
        })
    }

    /// For bytes that came with the request, so that no link was signed.
    pub async fn fill_upload(&self, id: &UploadId, bytes: Bytes) -> Result<Option<Upload>> {
        let key = format!("{id}/{}", random::token());
        self.bucket.put_at(&key, bytes).await?;
        let fill = |upload: &mut Upload| {
            upload.key.get_or_insert_with(|| key.clone());
            upload.open_until = None;
        };
        self.change_upload(id, fill).await
    }

    /// Before a fresh link is signed.
    pub async fn keep_upload_open(&self, id: &UploadId) -> Result<Option<Upload>> {
        let until = clock::now() + OPEN_FOR;
        self.change_upload(id, |upload| upload.open_until = Some(until))
            .await
    }

    /// Fixes its bytes, if they have arrived, and starts its retention afresh.
    pub async fn use_upload(&self, id: &UploadId) -> Result<Option<Upload>> {
        let (upload, now) = (self.upload(id).await?, clock::now());
        let is_behind = |it: &&Upload| it.key.is_none() || now.since(it.used_at) > NOTE_USE_AFTER;
        let Some(behind) = upload.as_ref().filter(is_behind) else {
            return Ok(upload);
        };
        let key = self.fixed_key(behind).await?;
        let note = |upload: &mut Upload| {
            upload.key = upload.key.take().or(key.clone());
            upload.used_at = now;
        };
        self.change_upload(id, note).await
    }

    async fn fixed_key(&self, upload: &Upload) -> Result<Option<String>> {
        if upload.key.is_some() {
            return Ok(upload.key.clone());
        }
        let key = format!("{}/{}", upload.id, random::token());
        let has_arrived = self
            .bucket
            .copy_if_there(&upload.incoming_key(), &key)
            .await?;
        Ok(has_arrived.then_some(key))
    }

    /// Once its link is of no more use. One that never got its bytes is deleted.
    pub async fn close_upload(&self, seen: &Upload) -> Result<()> {
        let key = self.fixed_key(seen).await?;
        let close = |upload: &mut Upload| {
            upload.key = upload.key.take().or(key.clone());
            upload.open_until.take_if(|it| Some(*it) == seen.open_until);
            if upload.key.is_none() && upload.open_until.is_none() {
                tombstone(upload);
            }
        };
        match self.change_upload(&seen.id, close).await? {
            Some(Upload { key: None, .. }) => Ok(()),
            _ => self.bucket.delete(vec![seen.incoming_key()]).await,
        }
    }

    /// Its objects go at once. `sweep` removes any that a worker or a link adds afterwards.
    pub async fn delete_upload(&self, id: &UploadId) -> Result<()> {
        self.change_upload(id, tombstone).await?;
        self.bucket.purge_folder(&format!("{id}/")).await
    }

    /// For retention, unless it has been used since it was `seen`.
    pub async fn expire_upload(&self, seen: &Upload) -> Result<()> {
        let expire = |upload: &mut Upload| {
            if upload.used_at == seen.used_at {
                tombstone(upload);
            }
        };
        self.change_upload(&seen.id, expire).await.map(drop)
    }

    /// The tombstone stays for as long as a link could still add an object.
    pub async fn purge_upload(&self, upload: &Upload, now: Time) -> Result<()> {
        self.bucket.purge_folder(&format!("{}/", upload.id)).await?;
        match upload.open_until.filter(|until| *until > now) {
            Some(until) => self
                .change_upload(&upload.id, |it| it.purge_at = Some(until))
                .await
                .map(drop),
            None => self.table.delete(&key(&upload.id)).await,
        }
    }

    pub fn due_uploads(&self, due: Due, until: Time) -> Rows<Upload> {
        self.table
            .due(due.kind(), until)
            .map_ok(|row: Row| row.upload)
            .boxed()
    }

    /// Applies `edit` to the latest state, again after each lost race, so it must be harmless to
    /// repeat. Gives the upload afterwards, unless it is deleted.
    async fn change_upload(
        &self,
        id: &UploadId,
        edit: impl Fn(&mut Upload),
    ) -> Result<Option<Upload>> {
        for _ in 0..MAX_RACES {
            let Some(row) = self.table.get::<Row>(&key(id)).await? else {
                return Ok(None);
            };
            let mut upload = row.upload.clone();
            edit(&mut upload);
            let put = upload.put()?.only_if("version = :read");
            let mut writes = vec![put.value(":read", text(&row.version))];
            writes.extend(
                (row.upload.purge_at.is_none() && upload.purge_at.is_some())
                    .then(|| upload.count(-1)),
            );
            if upload == row.upload || self.table.write_all(writes).await?.is_none() {
                return Ok(Some(upload).filter(|it| it.purge_at.is_none()));
            }
        }
        bail!("an upload's row kept changing")
    }
}

fn tombstone(upload: &mut Upload) {
    upload
        .purge_at
        .get_or_insert(clock::now() + WORKER_LIFETIME);
    upload.file.name.clear();
    upload.request_digest.clear();
}
