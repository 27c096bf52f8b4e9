//! What never changes about a batch. It is kept in the bucket, as are the pages of its items.

use moratus_core::options::Options;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const ITEMS_PER_PAGE: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// Of each item's run.
    pub options: Options,
    /// As they were asked for, for a retry or a rerun.
    pub asked: Map<String, Value>,
    pub webhook_url: Option<String>,
    /// The names of each item's `cells`.
    pub columns: Vec<String>,
    pub pages: Vec<String>,
    /// The pages of the whole list, where it runs only some: with a `limit`, or as a retry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<Vec<String>>,
    /// For each page, how many slots come before it.
    pub slots_before: Vec<u32>,
}

impl Plan {
    pub fn page_of_slot(&self, slot: u32) -> usize {
        self.slots_before.partition_point(|before| *before <= slot) - 1
    }
}
