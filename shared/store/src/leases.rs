//! Heartbeats. They are kept beside the log, which would otherwise grow while nothing happens.

use anyhow::Result;
use moratus_core::decide::Renewal;
use moratus_core::ids::ChatId;
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_core::work::Work;
use serde::{Deserialize, Serialize};

use crate::table::Key;
use crate::write::Write;
use crate::{DAY, Store};

#[derive(Serialize, Deserialize)]
struct LeaseRow {
    held_until: Time,
    expires_at: u64,
}

fn key(chat: &ChatId, attempt: &str) -> Key {
    Key::in_chat(chat, format!("lease#{attempt}"))
}

impl Store {
    pub async fn renew(&self, chat: &ChatId, attempt: &str, until: Time) -> Result<()> {
        let row = LeaseRow {
            held_until: until,
            expires_at: (until + DAY).seconds(),
        };
        self.table
            .write(Write::put(&key(chat, attempt), &row)?)
            .await?;
        Ok(())
    }

    /// The latest heartbeat of whoever holds this work.
    pub async fn renewal(&self, run: &Run, work: &Work) -> Result<Option<Renewal>> {
        let Some(attempt) = run.attempts(work).holder else {
            return Ok(None);
        };
        let row: Option<LeaseRow> = self.table.get(&key(&run.id.chat, &attempt)).await?;
        Ok(row.map(|row| Renewal {
            attempt,
            until: row.held_until,
        }))
    }
}
