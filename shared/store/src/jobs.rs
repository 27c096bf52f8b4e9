//! Paid jobs: how many an owner has started today, and which providers have yet to hear of a
//! cancel. A finished log takes no more entries, so that is kept beside it.

use anyhow::Result;
use moratus_core::ids::{ChatId, Owner, RunId};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use moratus_core::time::Time;
use moratus_tools::Engine;
use serde::{Deserialize, Serialize};

use crate::owners::DAY;
use crate::settings::Settings;
use crate::store::Store;
use crate::table::{self, DUE, Key, Rows, number};
use crate::write::Write;

/// Such runs are few and soon closed, so one shard of the index is enough.
const PARTITION: &str = "recall#0";

/// A run that was cancelled at `due_at`, with jobs under way.
#[derive(Serialize, Deserialize)]
pub struct PendingCancel {
    pub run: RunId,
    pub due_at: Time,
    due_for: String,
}

#[derive(Serialize, Deserialize)]
struct Cancelled {}

/// How many jobs of one engine may start in a day.
#[derive(Clone, Copy)]
pub struct JobCaps {
    owner: u64,
    user: u64,
    pub total: u64,
}

impl JobCaps {
    pub fn from_settings(settings: &Settings, engine: &Engine) -> Result<JobCaps> {
        let [for_owner, for_user, in_total] = engine.cap_settings();
        let owner = settings.limit(&for_owner, engine.per_day)?;
        Ok(JobCaps {
            owner,
            user: settings.limit(&for_user, engine.per_day / 10)?.min(owner),
            total: settings.limit(&in_total, 2 * owner.max(engine.per_day))?,
        })
    }

    pub fn of(&self, owner: &Owner) -> u64 {
        match owner.is_user() {
            true => self.user,
            false => self.owner,
        }
    }
}

fn pending_key(run: &RunId) -> Key {
    Key::in_chat(&run.chat, format!("recall#{}", run.number))
}

fn cancelled_key(chat: &ChatId, call_id: &str) -> Key {
    Key::in_chat(chat, format!("recalled#{call_id}"))
}

fn jobs_key(owner: &Owner, tool: &str, at: Time) -> Key {
    Key::in_owner(owner, format!("jobs#{}#{tool}", at.date()))
}

pub(crate) fn on_finish(run: &Run) -> Result<Option<Write>> {
    let row = |_| PendingCancel {
        run: run.id.clone(),
        due_at: run.updated_at,
        due_for: PARTITION.to_owned(),
    };
    let row = run.cancelled_jobs().next().map(row);
    row.map(|row| Write::put(&pending_key(&run.id), &row))
        .transpose()
}

impl Store {
    /// How many paid jobs of this tool were started on this day, in UTC.
    pub async fn jobs_on(&self, owner: &Owner, tool: &str, day: Time) -> Result<u64> {
        #[derive(Deserialize)]
        struct Row {
            job_count: u64,
        }
        let row: Option<Row> = self.table.get(&jobs_key(owner, tool, day)).await?;
        Ok(row.map_or(0, |row| row.job_count))
    }

    /// Counts a call's job, once however often it is asked, unless that would pass a cap.
    pub async fn admit_job(
        &self,
        chat: &ChatId,
        call: &Call,
        caps: JobCaps,
        now: Time,
    ) -> Result<Result<(), Problem>> {
        let expiry = number((now + DAY * 2).seconds());
        let mark = Key::in_chat(chat, format!("counted#{}", call.id));
        let mark = Write::update(&mark, "expires_at = :expiry").value(":expiry", expiry.clone());
        let count = |owner: &Owner, most: u64| {
            let key = jobs_key(owner, &call.name, now);
            Write::update(&key, "expires_at = :expiry ADD job_count :one")
                .only_if("attribute_not_exists(job_count) OR job_count < :most")
                .value(":expiry", expiry.clone())
                .value(":one", number(1))
                .value(":most", number(most))
        };
        let (owner, account) = (chat.owner(), chat.owner().account());
        let mut counts = vec![("user", owner.clone(), caps.of(owner))];
        counts.extend(
            owner
                .user_id()
                .map(|_| ("key's owner", account.clone(), caps.of(&account))),
        );
        counts.push(("whole deployment", Owner::operator(), caps.total));
        // The mark comes first, so a call that is counted already is never refused by a count.
        let mut writes = vec![mark.only_if_absent()];
        writes.extend(counts.iter().map(|(_, owner, most)| count(owner, *most)));
        let (who, _, most) = match self.table.write_all(writes).await? {
            None | Some(0) => return Ok(Ok(())),
            Some(refused) => &counts[refused - 1],
        };
        let message = format!(
            "The {who} has reached the limit of {most} a day for {}. It renews at midnight UTC.",
            call.name
        );
        Ok(Err(Problem::new(Code::QuotaExceeded, message)))
    }

    pub fn pending_cancels(&self, until: Time) -> Rows<PendingCancel> {
        table::readable(self.table.indexed(&DUE, PARTITION, until.0))
    }

    pub async fn close_pending_cancel(&self, run: &RunId) -> Result<()> {
        self.table.delete(&pending_key(run)).await
    }

    pub async fn is_job_cancelled(&self, chat: &ChatId, call_id: &str) -> Result<bool> {
        let row: Option<Cancelled> = self.table.get(&cancelled_key(chat, call_id)).await?;
        Ok(row.is_some())
    }

    pub async fn note_job_cancelled(&self, chat: &ChatId, call_id: &str) -> Result<()> {
        let write = Write::put(&cancelled_key(chat, call_id), &Cancelled {})?;
        self.table.write(write).await.map(drop)
    }
}
