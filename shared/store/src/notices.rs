//! Notices that have yet to be delivered. Each is written with the change that it tells of.

use anyhow::Result;
use moratus_core::notice::{Notice, NoticeId};
use moratus_core::time::Time;
use serde::Serialize;

use crate::store::Store;
use crate::table::{Key, Rows, due_partition, number};
use crate::write::Write;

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

pub fn put_notice(notice: &Notice) -> Result<Write> {
    let due_for = due_partition(KIND, fastrand::u32(..));
    Write::put(&key(&notice.id), &Indexed { notice, due_for })
}

impl Store {
    pub async fn notice(&self, id: &NoticeId) -> Result<Option<Notice>> {
        self.table.get(&key(id)).await
    }

    pub fn due_notices(&self, until: Time) -> Rows<Notice> {
        self.table.due(KIND, until)
    }

    /// Whether the stored one still had that many tries.
    pub async fn replace_notice(&self, notice: &Notice, tries: u32) -> Result<bool> {
        let write = put_notice(notice)?
            .only_if("tries = :tries")
            .value(":tries", number(tries));
        self.table.write(write).await
    }

    pub async fn close_notice(&self, id: &NoticeId) -> Result<()> {
        self.table.delete(&key(id)).await
    }
}
