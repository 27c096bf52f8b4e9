//! A new chat or batch stores objects before its first row. A mark that comes before both lets
//! `sweep` find them if the row never follows.

use std::sync::Arc;

use anyhow::{Result, ensure};
use moratus_core::ids::{BatchId, ChatId};
use moratus_core::time::Time;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use crate::table::{Key, Rows, Table, due_partition, number};
use crate::write::Write;
use crate::{Services, Store, WORKER_LIFETIME, chats, clock};

const KIND: &str = "start";

#[derive(Serialize, Deserialize)]
pub struct StartMark {
    pub id: ChatId,
    due_for: String,
    due_at: Time,
}

/// Writes the mark before a request's first object. Most starts store none.
pub(crate) struct Marker {
    table: Table,
    written: OnceCell<()>,
}

fn key(id: &ChatId) -> Key {
    Key::in_chat(id, "start")
}

impl Marker {
    pub async fn mark(&self, id: &ChatId) -> Result<()> {
        let write = async || {
            let mark = StartMark {
                id: id.clone(),
                due_for: due_partition(KIND, fastrand::u32(..)),
                due_at: clock::now() + WORKER_LIFETIME,
            };
            let write = Write::put(&key(id), &mark)?.only_if("attribute_not_exists(purged_at)");
            let is_marked = self.table.write(write).await?;
            ensure!(is_marked, "an earlier try with this id is being purged");
            Ok(())
        };
        self.written.get_or_try_init(write).await.copied()
    }
}

impl Services {
    /// For a request that makes one new chat or batch.
    pub fn for_start(&self) -> Services {
        let mut services = self.clone();
        services.bucket.marker = Some(Arc::new(Marker {
            table: self.store.table.clone(),
            written: OnceCell::new(),
        }));
        services.store.bucket = services.bucket.clone();
        services
    }
}

impl Store {
    pub fn start_marks(&self, until: Time) -> Rows<StartMark> {
        self.table.due(KIND, until)
    }

    /// Removes the mark, and its objects too if no chat or batch came of them.
    pub async fn clear_start_mark(&self, mark: &StartMark) -> Result<()> {
        // A batch's id comes again with its idempotency key, and that try renews the mark.
        let claim = Write::update(&key(&mark.id), "purged_at = :now")
            .only_if("due_at = :read")
            .value(":now", number(clock::now().0))
            .value(":read", number(mark.due_at.0));
        if !self.table.write(claim).await? {
            return Ok(());
        }
        let as_batch = Key::of_batch(&BatchId(mark.id.clone()));
        let chat: Option<IgnoredAny> = self.table.get(&chats::key(&mark.id)).await?;
        let batch: Option<IgnoredAny> = self.table.get(&as_batch).await?;
        if chat.or(batch).is_none() {
            self.bucket.purge(&mark.id).await?;
        }
        self.table.delete(&key(&mark.id)).await
    }
}
