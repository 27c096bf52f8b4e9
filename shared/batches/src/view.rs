//! A batch and its items as callers see them, in the API and in the result files.

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::limits::{StopReason, Usage};
use moratus_core::output::{File, Warning};
use moratus_core::price::Cost;
use moratus_core::problem::Problem;
use moratus_core::run::ListedSource;
use moratus_core::time::DateTime;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::changes::Change;
use crate::export::{Missed, ResultFile};
use crate::item::{Basis, ItemState};
use crate::state::{Batch, Counts};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Batch")]
pub struct BatchView {
    id: String,
    name: String,
    #[schemars(with = "String", extend("enum" = ["running", "completed", "failed", "cancelled"]))]
    status: Status,
    counts: Counts,
    usage: Usage,
    /// Of a batch with a `limit`: what its whole list would take, going by the items that completed.
    estimate: Option<Estimate>,
    /// The batch that it is compared with.
    previous_id: Option<String>,
    /// The batch that its chain of reruns and retries began with, which may be itself.
    first_id: String,
    /// How many changes its items have, if it is compared.
    changes: Option<u32>,
    /// The batch whose failed items it runs again.
    retry_of: Option<String>,
    /// Each guess that was made in reading its file, and what was passed over.
    warnings: Vec<Warning>,
    error: Option<Problem>,
    results: ResultFiles,
    created_at: DateTime,
    finished_at: Option<DateTime>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Estimate {
    items: u32,
    /// Null until an item has completed.
    usage: Option<Usage>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct ResultFiles {
    workbook: Option<File>,
    jsonl: Option<File>,
    archive: Option<File>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "BatchItem")]
pub struct ItemView {
    id: String,
    input: String,
    status: ItemStatus,
    run_id: Option<String>,
    /// The final answer.
    text: Option<String>,
    #[schemars(with = "Option<Map<String, Value>>")]
    output: Option<Value>,
    /// For each value of `output`.
    evidence: Vec<Basis>,
    /// Each value of `output` that differs from the last one found by an earlier batch.
    changes: Vec<Change>,
    /// Of the answer, the output and the documents, and of tools that were down.
    warnings: Vec<Warning>,
    #[schemars(with = "Vec<ListedSource>")]
    sources: Vec<Value>,
    files: Vec<File>,
    stop_reason: Option<StopReason>,
    error: Option<Problem>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum ItemStatus {
    Queued,
    Running,
    Completed,
    Failed,
    Cancelled,
}

impl Batch {
    fn estimate(&self) -> Option<Estimate> {
        let items = self.whole_slots?;
        let scaled =
            |amount: u64| amount.saturating_mul(items.into()) / u64::from(self.counts.completed);
        let usage = || Usage {
            input_tokens: scaled(self.usage.input_tokens),
            output_tokens: scaled(self.usage.output_tokens),
            cached_input_tokens: scaled(self.usage.cached_input_tokens),
            cache_write_tokens: scaled(self.usage.cache_write_tokens),
            cost: self.usage.cost.map(|it| Cost(scaled(it.0))),
        };
        Some(Estimate {
            items,
            usage: (self.counts.completed > 0).then(usage),
        })
    }

    pub fn view(&self) -> BatchView {
        let file = |result: &Option<ResultFile>| result.as_ref().map(|it| it.file.clone());
        let uncopied = (self.results.missed == Some(Missed::Outbox)).then(|| {
            self.warning(
                "outbox_failed",
                "The results could not be copied to the outbox. A retry copies them again.",
                "Sonuçlar giden kutusuna kopyalanamadı. Yeniden deneyince tekrar kopyalanır.",
            )
        });
        BatchView {
            id: self.id.to_string(),
            name: self.name.clone(),
            status: self.status(),
            counts: self.counts,
            usage: self.usage,
            estimate: self.estimate(),
            first_id: self.first_of_chain().to_string(),
            previous_id: self.lineage.previous.as_ref().map(ToString::to_string),
            changes: self.lineage.previous.as_ref().map(|_| self.changes),
            retry_of: self.lineage.retry_of.as_ref().map(ToString::to_string),
            warnings: self.warnings.iter().cloned().chain(uncopied).collect(),
            error: self.error().map(|error| error.for_user(self.locale)),
            results: ResultFiles {
                workbook: file(&self.results.workbook),
                jsonl: file(&self.results.jsonl),
                archive: file(&self.results.archive),
            },
            created_at: self.created_at.into(),
            finished_at: self.finished_at.map(Into::into),
        }
    }
}

impl ItemState {
    pub fn view(&self) -> ItemView {
        let result = self.result.as_ref();
        let files = result.into_iter().flat_map(|it| &it.files);
        ItemView {
            id: self.item.id.clone(),
            input: self.item.input.clone(),
            status: match result.map(|it| it.status) {
                None => ItemStatus::Queued,
                Some(Status::Running | Status::Waiting) => ItemStatus::Running,
                Some(Status::Completed) => ItemStatus::Completed,
                Some(Status::Failed) => ItemStatus::Failed,
                Some(Status::Cancelled) => ItemStatus::Cancelled,
            },
            run_id: self.run.as_ref().map(RunId::to_string),
            text: result.and_then(|it| it.text.clone()),
            output: result.and_then(|it| it.output.clone()),
            evidence: result.map(|it| it.evidence.clone()).unwrap_or_default(),
            changes: result.map(|it| it.changes.clone()).unwrap_or_default(),
            warnings: result.map(|it| it.warnings.clone()).unwrap_or_default(),
            sources: result.map(|it| it.sources.clone()).unwrap_or_default(),
            files: files.map(|(file, _)| file.clone()).collect(),
            stop_reason: result.and_then(|it| it.stop_reason),
            error: result.and_then(|it| it.error.clone()),
        }
    }
}
