//! A batch and its items as callers see them, in the API and in the result files.

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::limits::{StopReason, Usage};
use moratus_core::output::{File, Warning};
use moratus_core::problem::Problem;
use moratus_core::run::ListedSource;
use moratus_core::time::DateTime;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::item::ItemState;
use crate::state::{Batch, Counts, ResultFile};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Batch")]
pub struct BatchView {
    id: String,
    name: String,
    #[schemars(with = "String", extend("enum" = ["running", "completed", "failed", "cancelled"]))]
    status: Status,
    counts: Counts,
    usage: Usage,
    error: Option<Problem>,
    results: ResultFiles,
    created_at: DateTime,
    finished_at: Option<DateTime>,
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
    /// Of the answer and the output.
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
    pub fn view(&self) -> BatchView {
        let file = |result: &Option<ResultFile>| result.as_ref().map(|it| it.file.clone());
        BatchView {
            id: self.id.to_string(),
            name: self.name.clone(),
            status: self.status(),
            counts: self.counts,
            usage: self.usage,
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
            warnings: result.map(|it| it.warnings.clone()).unwrap_or_default(),
            sources: result.map(|it| it.sources.clone()).unwrap_or_default(),
            files: files.map(|(file, _)| file.clone()).collect(),
            stop_reason: result.and_then(|it| it.stop_reason),
            error: result.and_then(|it| it.error.clone()),
        }
    }
}
