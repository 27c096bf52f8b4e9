//! An owner's schedules. They share one row, which is due when the first of them is.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use futures::{StreamExt, TryStreamExt};
use moratus_core::ids::{BatchId, Owner};
use moratus_core::problem::Problem;
use moratus_core::time::{DateTime, Time};
use moratus_store::random;
use moratus_store::table::{Key, Rows, due_partition, text};
use moratus_store::write::Write;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cron::Timetable;
use crate::handle::Batches;
use crate::state::Batch;

const KIND: &str = "schedules";
const MAX_RACES: usize = 50;
/// How many of its batches a schedule can fall back on, when the latest is deleted.
const MAX_RECENT: usize = 5;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub batch_id: BatchId,
    pub timetable: Timetable,
    pub next_at: Time,
    /// Those that it started, the latest first.
    pub recent: Vec<BatchId>,
    /// Why its last firing started nothing.
    pub error: Option<Problem>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Schedule")]
pub struct ScheduleView {
    pub name: String,
    batch_id: String,
    cron: String,
    timezone: String,
    next_at: DateTime,
    /// `batch_id`, until it has fired.
    latest_batch_id: String,
    /// Why its last firing started nothing.
    error: Option<Problem>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    version: String,
    owner: Owner,
    schedules: BTreeMap<String, Schedule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due_for: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due_at: Option<Time>,
}

impl Schedule {
    fn latest(&self) -> &BatchId {
        self.recent.first().unwrap_or(&self.batch_id)
    }

    pub fn note_firing(&mut self, outcome: Result<BatchId, Problem>, now: Time) {
        self.error = outcome.as_ref().err().cloned();
        self.recent.splice(..0, outcome.ok());
        self.recent.truncate(MAX_RECENT);
        match self.timetable.next_after(now) {
            Ok(next) => self.next_at = next,
            // Its time zone has left the database.
            Err(_) => self.next_at = now + moratus_store::DAY,
        }
    }

    pub fn view(&self, name: &str) -> ScheduleView {
        ScheduleView {
            name: name.to_owned(),
            batch_id: self.batch_id.to_string(),
            cron: self.timetable.cron.clone(),
            timezone: self.timetable.timezone.clone(),
            next_at: self.next_at.into(),
            latest_batch_id: self.latest().to_string(),
            error: self.error.clone(),
        }
    }
}

impl Batches {
    /// By name.
    pub async fn schedules(&self, owner: &Owner) -> Result<BTreeMap<String, Schedule>> {
        let row: Option<Row> = self.store.table.get(&Key::in_owner(owner, KIND)).await?;
        Ok(row.map(|row| row.schedules).unwrap_or_default())
    }

    /// The latest of its batches that has not been deleted.
    pub async fn latest_of(&self, schedule: &Schedule) -> Result<Option<Batch>> {
        for id in schedule.recent.iter().chain([&schedule.batch_id]) {
            if let Some(batch) = self.get(id).await? {
                return Ok(Some(batch));
            }
        }
        Ok(None)
    }

    pub fn owners_with_due_schedules(&self, now: Time) -> Rows<Owner> {
        self.store
            .table
            .due(KIND, now)
            .map_ok(|row: Row| row.owner)
            .boxed()
    }

    /// Applies `edit` to the latest state, again after each lost race, and gives what it returned.
    pub async fn change_schedules<T>(
        &self,
        owner: &Owner,
        edit: impl Fn(&mut BTreeMap<String, Schedule>) -> T,
    ) -> Result<T> {
        let (table, key) = (&self.store.table, Key::in_owner(owner, KIND));
        for _ in 0..MAX_RACES {
            let read: Option<Row> = table.get(&key).await?;
            let (version, before) = read
                .map(|it| (it.version, it.schedules))
                .unwrap_or_default();
            let mut schedules = before.clone();
            let outcome = edit(&mut schedules);
            if schedules == before {
                return Ok(outcome);
            }
            let due_at = schedules.values().map(|it| it.next_at).min();
            let row = Row {
                version: random::token(),
                owner: owner.clone(),
                due_for: due_at.map(|_| due_partition(KIND, fastrand::u32(..))),
                due_at,
                schedules,
            };
            let write =
                Write::put(&key, &row)?.only_if("attribute_not_exists(version) OR version = :read");
            if table.write(write.value(":read", text(version))).await? {
                return Ok(outcome);
            }
        }
        bail!("an owner's schedules kept changing")
    }
}
