//! A batch: which of its items run now, and what those that have ended add up to.
//!
//! Its state stays small whatever its size. Items that can run are numbered by *slot*, and those
//! below `next` that are not `active` have ended and are counted.

use std::sync::Arc;

use moratus_core::event::Status;
use moratus_core::ids::{BatchId, ChatId, RunId};
use moratus_core::limits::Usage;
use moratus_core::locale::Locale;
use moratus_core::notice::{Notice, NoticeId};
use moratus_core::output::Warning;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_sheet::Item;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::export::{Missed, Results};
use crate::item::ItemResult;
use crate::pace::Pace;
use crate::plan::Plan;

/// After this many in a row that the model's account or settings failed, the rest would too.
const MAX_HOPELESS: u32 = 10;
/// A model may reject some items and take others, so that needs more, once it has taken any.
const MAX_REJECTED: u32 = 100;
/// Fewer items that all failed so say little about the model.
const MIN_HOPELESS: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub id: BatchId,
    pub name: String,
    /// The key of its [`Plan`] in the bucket.
    pub plan: String,
    /// Of the request that made it, to tell a repeat from a reuse of its key.
    pub request_digest: String,
    #[serde(default)]
    pub locale: Locale,
    pub counts: Counts,
    pub usage: Usage,
    #[serde(default)]
    pub lineage: Lineage,
    /// The key of what it took over. It starts no item while `lineage.source` is set.
    pub inherited: Option<String>,
    /// The last retry of it, or of a retry of it.
    pub retried_by: Option<BatchId>,
    /// The last few reruns of it or, if it began a chain, of any batch of that. The latest is first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reruns: Vec<BatchId>,
    /// How many its items have.
    #[serde(default)]
    pub changes: u32,
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// If a `limit` left rows out: how many of the whole list could run.
    pub whole_slots: Option<u32>,
    pub slots: u32,
    pub next: u32,
    pub active: Vec<u32>,
    pub is_cancelled: bool,
    /// Why the items from `next` on will never start, if it is not a cancel.
    pub halted_by: Option<Problem>,
    pub results: Results,
    pub created_at: Time,
    pub finished_at: Option<Time>,
    pub deleted_at: Option<Time>,
    /// Of a deleted batch: the slots below this have had their chats deleted.
    #[serde(rename = "buried")]
    pub deleted_items: u32,
    max_total_tokens: u64,
    pace: Pace,
    hopeless: u32,
    pub(crate) exports: u32,
    pub(crate) exporting_until: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Counts {
    pub total: u32,
    pub completed: u32,
    pub failed: u32,
    pub cancelled: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// The batch that it is a rerun of.
    pub previous: Option<BatchId>,
    /// The batch that its chain began with, if that is another.
    pub first: Option<BatchId>,
    /// The first batch that ran this list, if it is a retry.
    pub retry_of: Option<BatchId>,
    /// The batch whose results it has yet to take over.
    pub source: Option<BatchId>,
}

/// What is fixed when a batch starts, beside its plan.
pub struct BatchSettings {
    pub name: String,
    pub request_digest: String,
    pub locale: Locale,
    pub concurrency: u32,
    pub max_total_tokens: u64,
    pub lineage: Lineage,
    pub warnings: Vec<Warning>,
    pub whole_slots: Option<u32>,
}

impl Batch {
    pub fn new(
        id: BatchId,
        settings: BatchSettings,
        plan: String,
        items: &[Item],
        now: Time,
    ) -> Batch {
        let total = items.len() as u32;
        let slots = items.iter().filter(|item| item.slot.is_some()).count() as u32;
        Batch {
            id,
            name: settings.name,
            plan,
            request_digest: settings.request_digest,
            locale: settings.locale,
            counts: Counts {
                total,
                failed: total - slots,
                ..Counts::default()
            },
            usage: Usage::default(),
            lineage: settings.lineage,
            inherited: None,
            retried_by: None,
            reruns: Vec::new(),
            changes: 0,
            warnings: settings.warnings,
            whole_slots: settings.whole_slots,
            slots,
            next: 0,
            active: Vec::new(),
            is_cancelled: false,
            halted_by: None,
            results: Results::default(),
            created_at: now,
            finished_at: None,
            deleted_at: None,
            deleted_items: 0,
            max_total_tokens: settings.max_total_tokens,
            pace: Pace::up_to(settings.concurrency),
            hopeless: 0,
            exports: 0,
            exporting_until: Time::default(),
        }
    }

    pub fn first_of_chain(&self) -> &BatchId {
        self.lineage.first.as_ref().unwrap_or(&self.id)
    }

    /// Derived, so that an item which is started twice is one run. An id can come again after a
    /// purge, and the time keeps those apart.
    pub fn run_of(&self, slot: u32) -> RunId {
        let seed = json!(["item", self.id, self.created_at, slot]);
        ChatId::derived(self.id.owner(), &seed).run(1)
    }

    /// Takes note of how an active item's run stands. Doing so again changes nothing.
    pub fn note_item(
        &mut self,
        slot: u32,
        run: &Run,
        children: &[Arc<Run>],
        result: Option<&ItemResult>,
        now: Time,
    ) {
        let Some(place) = self.active.iter().position(|active| *active == slot) else {
            return;
        };
        let Some(result) = result else {
            let of_children = children.iter().map(|it| it.throttled_until);
            return self
                .pace
                .slow_down(of_children.fold(run.throttled_until, Time::max), now);
        };
        self.active.remove(place);
        self.usage.add(run.usage);
        self.changes += result.changes.len() as u32;
        match result.status {
            Status::Failed => self.counts.failed += 1,
            Status::Cancelled => self.counts.cancelled += 1,
            _ => self.counts.completed += 1,
        }
        if result.status == Status::Completed {
            self.pace.speed_up(now);
        }
        let hopeless = result
            .error
            .as_ref()
            .and_then(|it| Some((it, self.patience_for(it.code)?)));
        self.hopeless = hopeless.map_or(0, |_| self.hopeless + 1);
        if let Some((problem, _)) =
            hopeless.filter(|_| self.hopeless >= self.slots.max(MIN_HOPELESS))
        {
            self.halted_by = Some(problem.clone());
        } else if let Some((problem, _)) = hopeless.filter(|(_, most)| self.hopeless >= *most) {
            self.halt(problem.clone());
        } else if self.usage.total() >= self.max_total_tokens {
            let message = format!("The batch's {} tokens are spent.", self.max_total_tokens);
            self.halt(Problem::new(Code::LimitReached, message));
        }
    }

    /// How many such failures in a row end the batch. `None` for one that is an item's own.
    fn patience_for(&self, code: Code) -> Option<u32> {
        let has_worked = self.counts.completed > 0 || self.lineage.retry_of.is_some();
        match code {
            Code::ModelRejected if has_worked => Some(MAX_REJECTED),
            Code::ModelRejected
            | Code::ModelBilling
            | Code::ModelNotConfigured
            | Code::ModelUnauthorized
            | Code::ModelUnavailable => Some(MAX_HOPELESS),
            _ => None,
        }
    }

    /// `None` if the earlier batch was gone by then.
    pub fn note_inherited(&mut self, key: Option<&String>) {
        if self.lineage.source.take().is_some() {
            self.inherited = key.cloned();
            self.warnings.extend(key.is_none().then(|| {
                self.warning(
            "earlier_batch_deleted",
            "The earlier batch was deleted before this one began, so none of its results are used.",
            "Önceki toplu iş bu iş başlamadan silindiği için sonuçları kullanılamadı.",
        )
            }));
        }
    }

    pub(crate) fn warning(&self, code: &str, english: &str, turkish: &str) -> Warning {
        Warning {
            user_message: self.locale.pick(english, turkish).to_owned(),
            ..Warning::new(code, english)
        }
    }

    /// Makes as many items active as there is room for, and gives them.
    pub fn admit(&mut self, now: Time) -> Vec<u32> {
        let room = self.pace.room(self.active.len() as u32, now);
        let admitted = Vec::from_iter(self.next..self.next + room.min(self.unstarted()));
        self.next += admitted.len() as u32;
        self.active.extend(&admitted);
        admitted
    }

    pub fn cancel(&mut self) {
        if !self.is_settled() {
            self.counts.cancelled += self.unstarted();
            self.is_cancelled = true;
        }
    }

    /// They count as failed, so that a retry takes them up.
    fn halt(&mut self, problem: Problem) {
        if self.unstarted() > 0 {
            self.counts.failed += self.unstarted();
            self.halted_by = Some(problem);
        }
    }

    /// How many items are still to start.
    fn unstarted(&self) -> u32 {
        match self.is_cancelled || self.halted_by.is_some() {
            true => 0,
            false => self.slots - self.next,
        }
    }

    /// Whether every item has its result.
    pub fn is_settled(&self) -> bool {
        self.active.is_empty() && self.unstarted() == 0
    }

    pub fn status(&self) -> Status {
        match self.finished_at {
            None => Status::Running,
            Some(_) if self.is_cancelled => Status::Cancelled,
            Some(_) if self.error().is_some() => Status::Failed,
            Some(_) => Status::Completed,
        }
    }

    pub(crate) fn error(&self) -> Option<Problem> {
        let message = "The results could not all be written as files. The items still have them, and a retry writes them again.";
        let has_no_files = self.lacks_files() && self.results.missed != Some(Missed::Outbox);
        self.halted_by
            .clone()
            .or(has_no_files.then(|| Problem::new(Code::Internal, message)))
    }

    /// The folder of the bucket that its results are copied to.
    pub fn outbox(&self) -> String {
        format!(
            "outbox/{}/{}.{}/",
            self.id.owner().folder(),
            self.name,
            self.id
        )
    }

    pub fn notice_id(&self) -> NoticeId {
        let (home, name) = (self.id.0.clone(), "batch.finished".to_owned());
        NoticeId { home, name }
    }

    pub fn notice(&self, plan: &Plan) -> Option<Notice> {
        let at = self.finished_at.filter(|_| self.deleted_at.is_none())?;
        let url = plan.webhook_url.clone();
        let mut data = json!({"id": self.id.to_string(), "status": self.status()});
        if self.lineage.previous.is_some() {
            data["changes"] = self.changes.into();
        }
        Some(Notice::new(
            self.notice_id(),
            "batch.finished",
            data,
            &plan.options,
            url,
            at,
        ))
    }
}

#[cfg(test)]
mod tests {
    use moratus_core::ids::Owner;

    use super::*;

    /// The fixtures of stored deployments have no batch.
    #[test]
    fn a_batch_an_item_and_a_result_of_format_2_open() {
        let id = BatchId(ChatId::derived(&Owner::of_key("me"), &json!(1)));
        let file = json!({"file": {"id": "f", "name": "a.jsonl", "media_type": "", "size": 1}, "key": "k"});
        let batch: Batch = serde_json::from_value(json!({
            "id": id, "name": "a", "plan": "p", "request_digest": "d",
            "counts": {"total": 1, "completed": 1, "failed": 0, "cancelled": 0},
            "usage": {"input_tokens": 1, "output_tokens": 1},
            "slots": 1, "next": 1, "active": [], "is_cancelled": false, "halted_by": null,
            "results": {"workbook": file, "jsonl": file, "archive": null},
            "created_at": 1, "finished_at": 2, "deleted_at": null, "buried": 0, "max_total_tokens": 9,
            "pace": {"most": 1, "window": 1, "completed": 0, "paused_until": 0},
            "hopeless": 0, "exports": 1, "exporting_until": 0,
        })).unwrap();
        let item = json!({"id": "1", "input": "Hi", "cells": ["Hi"], "slot": 0, "flaw": null});
        let result = json!({"status": "completed", "text": "Hello", "output": null, "sources": [], "files": [], "stop_reason": "answered", "error": null});
        let state = crate::ItemState::of(
            &batch,
            serde_json::from_value(item).unwrap(),
            serde_json::from_value(result).unwrap(),
        );
        assert_eq!(
            (batch.status(), batch.first_of_chain()),
            (Status::Completed, &id)
        );
        assert_eq!(json!(state.view())["text"], "Hello");
    }
}
