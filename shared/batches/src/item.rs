//! One item: what was asked, and what came of it.

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::limits::StopReason;
use moratus_core::output::File;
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
    pub sources: Vec<Value>,
    /// Each with its key in the bucket.
    pub files: Vec<(File, String)>,
    pub stop_reason: Option<StopReason>,
    pub error: Option<Problem>,
}

/// An item as it stands now.
pub struct Standing {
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
            sources: Vec::new(),
            files: Vec::new(),
            stop_reason: None,
            error: error.cloned(),
        }
    }
}

impl Standing {
    pub fn before_start(item: Item) -> Standing {
        let result = item
            .flaw
            .as_ref()
            .map(|flaw| ItemResult::bare(Status::Failed, Some(flaw)));
        let run = None;
        Standing { item, run, result }
    }

    /// A result that is stored but not yet counted is not shown, so items and counts always agree.
    pub fn of(batch: &Batch, item: Item, stored: Option<ItemResult>) -> Standing {
        let Some(slot) = item.slot else {
            return Standing::before_start(item);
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
        Standing { item, run, result }
    }

    pub fn view(&self) -> Value {
        let queued = ItemResult::bare(Status::Running, None);
        let result = self.result.as_ref().unwrap_or(&queued);
        json!({
            "id": self.item.id,
            "input": self.item.input,
            "status": self.result.as_ref().map_or(json!("queued"), |it| json!(it.status)),
            "run_id": self.run.as_ref().map(RunId::to_string),
            "text": result.text,
            "output": result.output,
            "sources": result.sources,
            "files": Vec::from_iter(result.files.iter().map(|(file, _)| file)),
            "stop_reason": result.stop_reason,
            "error": result.error,
        })
    }
}
