//! One item: what was asked, and what came of it.

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::limits::StopReason;
use moratus_core::locale::Locale;
use moratus_core::output::{File, Warning};
use moratus_core::problem::Problem;
use moratus_sheet::Item;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::changes::Change;
use crate::state::Batch;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ItemResult {
    pub status: Status,
    pub text: Option<String>,
    pub output: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Basis>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    pub sources: Vec<Value>,
    /// Each with its key in the bucket.
    pub files: Vec<(File, String)>,
    pub stop_reason: Option<StopReason>,
    pub error: Option<Problem>,
}

/// What a value of `output` rests on.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Basis {
    /// A JSON pointer into `output`.
    pub path: String,
    /// As for a figure. Words that a source has are `found`, and any others `uncited`.
    pub status: moratus_evidence::Status,
    /// One of the item's `sources`.
    pub source: Option<u32>,
    pub url: Option<String>,
    pub quote: Option<String>,
}

/// An item as it stands now.
#[derive(Serialize, Deserialize)]
pub struct ItemState {
    pub item: Item,
    pub run: Option<RunId>,
    /// `None` while it is queued.
    pub result: Option<ItemResult>,
}

impl ItemResult {
    /// The code of a warning.
    pub const OUTAGE: &str = "tool_outage";

    /// What may count as found. After an outage, an empty list does not show that there is nothing.
    pub fn findings(&self) -> Option<Value> {
        let mut output = self
            .output
            .clone()
            .filter(|_| self.status == Status::Completed)?;
        let mut left = Vec::from_iter(
            self.warnings
                .iter()
                .any(|it| it.code == Self::OUTAGE)
                .then_some(&mut output),
        );
        while let Some(value) = left.pop() {
            match value {
                Value::Array(items) if items.is_empty() => *value = Value::Null,
                Value::Object(fields) => left.extend(fields.values_mut()),
                _ => {}
            }
        }
        Some(output)
    }

    pub fn bare(status: Status, error: Option<&Problem>) -> ItemResult {
        ItemResult {
            status,
            text: None,
            output: None,
            warnings: Vec::new(),
            evidence: Vec::new(),
            changes: Vec::new(),
            sources: Vec::new(),
            files: Vec::new(),
            stop_reason: None,
            error: error.cloned(),
        }
    }
}

impl ItemState {
    pub(crate) fn can_be_retried(&self) -> bool {
        self.item.slot.is_some()
            && self
                .result
                .as_ref()
                .is_some_and(|it| it.status == Status::Failed)
    }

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
