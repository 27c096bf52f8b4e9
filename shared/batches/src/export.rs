//! A batch's result files, and whose turn it is to write them.

use std::time::Duration;

use moratus_core::output::File;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};

use crate::state::Batch;

const MAX_EXPORTS: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub workbook: Option<ResultFile>,
    pub jsonl: Option<ResultFile>,
    pub archive: Option<ResultFile>,
    pub missed: Option<Missed>,
}

/// What an export had to go without.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missed {
    Archive,
    Outbox,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultFile {
    pub file: File,
    pub key: String,
}

impl Results {
    pub fn files(&self) -> impl Iterator<Item = &ResultFile> {
        [&self.workbook, &self.jsonl, &self.archive]
            .into_iter()
            .flatten()
    }
}

impl Batch {
    /// Whether the caller is now the one to write the results.
    pub fn claim_export(&mut self, lease: Duration, now: Time) -> bool {
        let is_free = self.finished_at.is_none() && self.exporting_until <= now;
        if !(is_free && self.is_settled()) {
            return false;
        }
        self.exports += 1;
        self.renew_export(lease, now);
        true
    }

    pub fn renew_export(&mut self, lease: Duration, now: Time) {
        if self.finished_at.is_none() {
            self.exporting_until = now + lease;
        }
    }

    /// Callers get the workbook while the archive is still being made.
    pub fn note_tables(&mut self, results: &Results) {
        if self.finished_at.is_none() {
            self.results = Results {
                missed: Some(Missed::Archive),
                ..results.clone()
            };
        }
    }

    /// Whether a retry would give files that this one lacks.
    pub fn lacks_files(&self) -> bool {
        self.finished_at.is_some()
            && (self.results.jsonl.is_none() || self.results.missed.is_some())
    }

    /// Whether it should end with the files that it has.
    pub fn is_past_exporting(&self) -> bool {
        self.deleted_at.is_some() || self.exports > MAX_EXPORTS
    }

    pub fn finish(&mut self, results: &Results, now: Time) {
        if self.finished_at.is_none() {
            (self.results, self.finished_at) = (results.clone(), Some(now));
        }
    }
}
