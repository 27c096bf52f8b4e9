//! One item: what was asked, and what came of it.

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::limits::StopReason;
use moratus_core::locale::Locale;
use moratus_core::output::{File, Warning};
use moratus_core::problem::Problem;
use moratus_core::run::Run;
use moratus_sheet::Item;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::state::Batch;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ItemResult {
    pub status: Status,
    pub text: Option<String>,
    pub output: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    pub sources: Vec<Value>,
    /// Each with its key in the bucket.
    pub files: Vec<(File, String)>,
    pub stop_reason: Option<StopReason>,
    pub error: Option<Problem>,
}

/// An item as it stands now.
pub struct ItemState {
    pub item: Item,
    pub run: Option<RunId>,
    /// `None` while it is queued.
    pub result: Option<ItemResult>,
}

impl ItemResult {
    pub fn of(run: &Run) -> Option<ItemResult> {
        let ending = run.ending.as_ref()?;
        let files = run
            .files()
            .map(|(file, stored)| (file.clone(), stored.key.clone()));
        Some(ItemResult {
            status: ending.status,
            text: run.answer().map(str::to_owned),
            output: run.output.as_deref().cloned(),
            warnings: run.warnings(),
            sources: run.announced_sources().iter().map(|it| json!(it)).collect(),
            files: files.collect(),
            stop_reason: ending.stop_reason,
            error: ending.error.clone(),
        })
    }

    fn bare(status: Status, error: Option<&Problem>) -> ItemResult {
        ItemResult {
            status,
            text: None,
            output: None,
            warnings: Vec::new(),
            sources: Vec::new(),
            files: Vec::new(),
            stop_reason: None,
            error: error.cloned(),
        }
    }
}

impl ItemState {
    pub fn before_start(item: Item, locale: Locale) -> ItemState {
        let result = item
            .flaw
            .as_ref()
            .map(|flaw| ItemResult::bare(Status::Failed, Some(flaw)));
        ItemState::new(item, None, result, locale)
    }

    /// A result that is stored but not yet counted is not shown, so items and counts always agree.
    pub fn of(batch: &Batch, item: Item, stored: Option<ItemResult>) -> ItemState {
        let Some(slot) = item.slot else {
            return ItemState::before_start(item, batch.locale);
        };
        let result = match &batch.halted_by {
            _ if batch.active.contains(&slot) => Some(ItemResult::bare(Status::Running, None)),
            _ if slot < batch.next => stored,
            Some(problem) => Some(ItemResult::bare(Status::Failed, Some(problem))),
            None => batch
                .is_cancelled
                .then(|| ItemResult::bare(Status::Cancelled, None)),
        };
        let run = (slot < batch.next).then(|| batch.run_of(slot));
        ItemState::new(item, run, result, batch.locale)
    }

    fn new(item: Item, run: Option<RunId>, result: Option<ItemResult>, locale: Locale) -> Self {
        let result = result.map(|result| ItemResult {
            error: result.error.map(|error| error.for_user(locale)),
            ..result
        });
        ItemState { item, run, result }
    }
}
