//! A run's children: the runs that its calls start, and what they may use.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::{Call, Run};
use crate::event::{RowState, Status};
use crate::fact::{Calculation, StoredResult};
use crate::ids::RunId;
use crate::limits::{Limits, Usage};
use crate::message::TURN_QUEUE;
use crate::options::{Depth, RESEARCH_TOOL};
use crate::output::{Output, Source, SourceKind, StoredText, Warning, page_address};
use crate::problem::Code;

pub const MAX_CHILDREN_AT_ONCE: usize = 5;
pub const MAX_CHILDREN: usize = 20;
/// The code of the warning that a child failed or was cut short.
pub const INCOMPLETE: &str = "research_incomplete";

impl Call {
    /// Whether it has passed the gate, to be done by a child run.
    pub fn is_delegated(&self) -> bool {
        let queue = self.permit.as_ref().and_then(|it| it.queue.as_deref());
        queue == Some(TURN_QUEUE)
    }

    pub fn has_child(&self) -> bool {
        self.row.run_id.is_some()
    }
}

impl Run {
    pub fn is_child(&self) -> bool {
        self.id.child.is_some()
    }

    pub fn children(&self) -> impl Iterator<Item = RunId> {
        let calls = self.calls().filter(|call| call.has_child());
        calls.map(|call| self.id.child_of(&call.id))
    }

    /// Those whose end it has not logged yet.
    pub fn open_children(&self) -> impl Iterator<Item = RunId> {
        let calls = self.open_calls().filter(|call| call.has_child());
        calls.map(|call| self.id.child_of(&call.id))
    }

    /// Without its children's, which they count for themselves.
    pub fn own_usage(&self) -> Usage {
        self.usage.without(self.used_by_children.usage)
    }

    /// How many of `wanted` further children there is room for, and what each may use.
    pub(crate) fn room_for_children(&self, wanted: usize) -> (usize, Limits) {
        let (limits, used) = (self.options.limits, self.used());
        let steps = limits.max_steps.saturating_sub(used.steps);
        let calls = limits.max_tool_calls.saturating_sub(used.tool_calls);
        let tokens = limits.max_tokens.saturating_sub(used.usage.total());
        let places = MAX_CHILDREN.saturating_sub(self.children().count());
        // The parent keeps enough to write its report, and a child's share of steps holds its last one too.
        let kept = |left: u64, limit: u64| (limit / 10).max(1).min(left / 2);
        let spare = |left: u64, limit: u64| left - kept(left, limit);
        let affordable = (spare(steps, limits.max_steps) / 2)
            .max(steps.min(1))
            .min(spare(calls, limits.max_tool_calls))
            .min(spare(tokens, limits.max_tokens));
        let count = affordable.min(wanted.min(places) as u64);
        let share = |left: u64, limit: u64| {
            spare(left, limit).min(left - left / (count + 1)) / count.max(1)
        };
        let each = Limits {
            max_steps: share(steps, limits.max_steps).max(2) - 1,
            max_tool_calls: share(calls, limits.max_tool_calls).max(1),
            max_tokens: share(tokens, limits.max_tokens).max(1),
            ..limits
        };
        (count as usize, each)
    }

    /// For a child that starts now. A third is left for the report, or for the children that wait.
    pub(crate) fn time_for_child(&self) -> Duration {
        let left = self.deadline().since(self.updated_at);
        let unstarted = self
            .open_calls()
            .filter(|it| it.is_delegated() && !it.has_child());
        let unfinished = unstarted.count() + self.open_children().count();
        left * 2 / 3 / unfinished.div_ceil(MAX_CHILDREN_AT_ONCE).max(1) as u32
    }

    /// Those that a child's result names, once they have been shared.
    pub fn sources_of(&self, output: &Output, stored: &StoredResult) -> Vec<Source> {
        let addresses = HashSet::<_>::from_iter(output.urls().map(page_address));
        let made = stored.calculation.as_ref();
        let made = made.and_then(|it| self.calculation_number(it, stored.copies.first()));
        let is_named = |it: &&Arc<Source>| {
            Some(it.source) == made || addresses.contains(page_address(&it.url))
        };
        self.sources
            .values()
            .filter(is_named)
            .map(|it| Source::clone(it))
            .collect()
    }

    /// The number that this calculation has been given already.
    pub(crate) fn calculation_number(
        &self,
        made: &Calculation,
        text: Option<&StoredText>,
    ) -> Option<u32> {
        let mut calculations = self
            .sources
            .values()
            .filter(|it| it.kind == SourceKind::Calculation);
        let same = calculations.rfind(|it| it.title == made.title && it.text.as_ref() == text);
        same.map(|it| it.source)
    }

    /// One for each question that no child answered in full, whatever the model says of it.
    pub(super) fn unfinished_research(&self) -> Vec<Warning> {
        if self.status() != Status::Completed {
            return Vec::new();
        }
        let is_whole = |call: &Call| {
            let mut warnings = call.row.warnings.iter().flatten();
            call.row.state == RowState::Done && warnings.all(|it| it.code != INCOMPLETE)
        };
        // A call that the model got wrong is its own to correct.
        let had_no_room = |call: &Call| {
            let code = call.row.error.as_ref().map(|it| it.code);
            self.options.depth == Depth::Deep
                && call.name == RESEARCH_TOOL
                && code == Some(Code::LimitReached)
        };
        let (whole, mut rest): (Vec<_>, Vec<_>) = self
            .calls()
            .filter(|call| call.is_delegated() || had_no_room(call))
            .partition(|call| is_whole(call));
        let mut told = Vec::from_iter(whole.iter().map(|call| &call.details.digest));
        rest.retain(|call| {
            let is_new = !told.contains(&&call.details.digest);
            told.push(&call.details.digest);
            is_new
        });
        let warning = |call: &Call| {
            let question = &call.row.detail;
            Warning {
                user_message: self.options.locale.pick(
                    format!("This question could not be fully researched: “{question}”"),
                    format!("Bu soru tam olarak araştırılamadı: “{question}”"),
                ),
                ..Warning::new(
                    INCOMPLETE,
                    format!("The research on \"{question}\" failed, or was cut short."),
                )
            }
        };
        rest.into_iter().map(warning).collect()
    }
}
