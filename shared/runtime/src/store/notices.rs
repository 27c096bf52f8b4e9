//! Notices that have yet to be delivered. Each is written with the change that it tells of.

use anyhow::Result;
use moratus_core::notice::{Notice, NoticeId};
use moratus_core::time::Time;
use serde::Serialize;

use super::Store;
use super::table::{Key, due_partition, number};
use super::write::Write;

const KIND: &str = "notice";

#[derive(Serialize)]
struct Indexed<'a> {
    #[serde(flatten)]
    notice: &'a Notice,
    due_for: String,
}

fn key(id: &NoticeId) -> Key {
    Key::in_chat(&id.home, format!("{KIND}#{}", id.name))
}

pub(super) fn put(notice: &Notice) -> Result<Write> {
    let due_for = due_partition(KIND, fastrand::u32(..));
    Write::put(&key(&notice.id), &Indexed { notice, due_for })
}

impl Store {
    pub async fn notice(&self, id: &NoticeId) -> Result<Option<Notice>> {
        self.table.get(&key(id)).await
    }

    pub async fn due_notices(&self, until: Time) -> Result<Vec<Notice>> {
        self.table.due(KIND, until.0).await
    }

    /// Whether the stored one still had that many tries.
    pub async fn replace_notice(&self, notice: &Notice, tries: u32) -> Result<bool> {
        let write = put(notice)?
            .only_if("tries = :tries")
            .value(":tries", number(tries));
        self.table.write(write).await
    }

    pub async fn close_notice(&self, id: &NoticeId) -> Result<()> {
        self.table.delete(&key(id)).await
    }
}
