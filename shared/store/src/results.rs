//! The parts of a result that are kept outside the log. What was read from an upload is kept with
//! that upload, so that it goes when the upload does.

use anyhow::Result;
use bytes::Bytes;
use futures::future::try_join_all;
use moratus_core::event::MAX_ARGUMENT_CHARS;
use moratus_core::fact::StoredResult;
use moratus_core::ids::{ChatId, Owner, UploadId};
use moratus_core::output::{Block, Body, Output, StoredText, TableInfo};
use moratus_core::problem::{Code, Problem, Reason};
use moratus_core::run::Call;
use moratus_core::text::shorten;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::bucket::Bucket;
use crate::store::Store;

/// Of more than this, the event has only the start.
pub const MAX_LOGGED_CONTENT_BYTES: usize = 4096;

/// What an object is deleted with.
#[derive(Clone)]
pub enum Home {
    Chat(ChatId),
    Upload(UploadId),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPage {
    Text(String),
    WithTables {
        text: String,
        tables: Vec<TableInfo>,
    },
}

impl StoredPage {
    pub fn new(text: String, tables: Vec<TableInfo>) -> StoredPage {
        match tables.is_empty() {
            true => StoredPage::Text(text),
            false => StoredPage::WithTables { text, tables },
        }
    }

    fn into_parts(self) -> (String, Vec<TableInfo>) {
        match self {
            StoredPage::Text(text) => (text, Vec::new()),
            StoredPage::WithTables { text, tables } => (text, tables),
        }
    }
}

impl Home {
    /// Of what is made from the object with this key.
    pub fn beside(chat: &ChatId, key: &str) -> Home {
        upload_of(chat.owner(), key).map_or_else(|| Home::Chat(chat.clone()), Home::Upload)
    }
}

fn upload_of(owner: &Owner, key: &str) -> Option<UploadId> {
    UploadId::parse(owner, key.split_once('/')?.0)
}

pub fn deleted() -> Problem {
    Problem::new(Code::NotFound, "The user has deleted this file.").because(Reason::Deleted)
}

impl Bucket {
    pub async fn put_in(&self, home: &Home, bytes: Bytes) -> Result<String> {
        match home {
            Home::Chat(chat) => self.put(chat, bytes).await,
            // Named by its content, so that reading a file in many chats stores nothing more.
            Home::Upload(id) => {
                let key = format!("{id}/{}", hex::encode(&Sha256::digest(&bytes)[..16]));
                self.put_at(&key, bytes).await.map(|()| key)
            }
        }
    }

    /// Leaves only the start of a long `content` in `output`, and gives where the whole is.
    pub async fn put_content(&self, chat: &ChatId, output: &mut Output) -> Result<Option<Body>> {
        let said = json!([output.content, output.structured_content]).to_string();
        if said.len() <= MAX_LOGGED_CONTENT_BYTES {
            return Ok(None);
        }
        let text = shorten(&output.text(), MAX_ARGUMENT_CHARS);
        (output.content, output.structured_content) = (Some(vec![Block::Text { text }]), None);
        Ok(Some(Body::Stored(self.put(chat, said.into()).await?)))
    }

    /// The same for the result of the caller's function.
    pub async fn put_returned(
        &self,
        chat: &ChatId,
        mut output: Output,
    ) -> Result<(Box<Output>, Box<StoredResult>)> {
        let stored = StoredResult {
            content: self.put_content(chat, &mut output).await?,
            ..StoredResult::default()
        };
        Ok((output.into(), stored.into()))
    }

    pub async fn put_pages(&self, home: &Home, pages: &[StoredPage]) -> Result<String> {
        self.put_in(home, serde_json::to_vec(pages)?.into()).await
    }
}

impl Store {
    /// Whether it has gone with an upload. A process may still have it in its cache.
    pub async fn is_deleted(&self, owner: &Owner, key: &str) -> Result<bool> {
        match upload_of(owner, key) {
            Some(id) => Ok(self.upload(&id).await?.is_none()),
            None => Ok(false),
        }
    }

    /// `None` if it has gone with an upload.
    pub async fn object(&self, owner: &Owner, key: &str) -> Result<Option<Bytes>> {
        match self.is_deleted(owner, key).await? {
            true => Ok(None),
            false => self.bucket.get(key).await.map(Some),
        }
    }

    async fn pages(&self, owner: &Owner, key: &str) -> Result<Option<Vec<StoredPage>>> {
        let json = self.object(owner, key).await?;
        Ok(json.map(|json| serde_json::from_slice(&json)).transpose()?)
    }

    /// Empty if they have gone with an upload.
    pub async fn texts(&self, owner: &Owner, key: &str) -> Result<Vec<String>> {
        let pages = self.pages(owner, key).await?.into_iter().flatten();
        Ok(pages.map(|page| page.into_parts().0).collect())
    }

    /// A source's whole text, with what was said of its tables when it was read.
    pub async fn page(
        &self,
        owner: &Owner,
        stored: &StoredText,
    ) -> Result<Option<(String, Vec<TableInfo>)>> {
        let pages = self.pages(owner, &stored.key).await?;
        Ok(pages
            .into_iter()
            .flatten()
            .nth(stored.index)
            .map(StoredPage::into_parts))
    }

    /// What was read from an upload that has been deleted since becomes that error.
    pub async fn whole_result(&self, owner: &Owner, call: &Call) -> Result<Option<Output>> {
        let Some(mut output) = call.result.clone() else {
            return Ok(None);
        };
        if output.notes.is_some() {
            let uploads = Vec::from_iter(
                output
                    .read_files()
                    .filter_map(|id| UploadId::parse(owner, id)),
            );
            let found = try_join_all(uploads.iter().map(|id| self.upload(id))).await?;
            if found.iter().any(Option::is_none) {
                return Ok(Some(deleted().into()));
            }
        }
        if let Some(key) = &call.stored.texts {
            let Some(pages) = self.pages(owner, key).await? else {
                return Ok(Some(deleted().into()));
            };
            for (page, stored) in output.read_pages_mut().zip(pages) {
                let (text, tables) = stored.into_parts();
                (page.text, page.tables) = (Some(text), tables);
            }
        }
        if let Some(key) = &call.stored.rows {
            let Some(rows) = self.object(owner, key).await? else {
                return Ok(Some(deleted().into()));
            };
            output.rows = serde_json::from_slice(&rows)?;
        }
        if let Some(body) = &call.stored.content {
            (output.content, output.structured_content) =
                serde_json::from_value(self.bucket.open(body).await?)?;
        }
        Ok(Some(output))
    }
}
