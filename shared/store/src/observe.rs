//! Turns each append into log lines and metrics.

use moratus_core::event::{Event, RowState, Status};
use moratus_core::fact::{Entry, Fact};
use moratus_core::problem::Code;
use moratus_core::run::Run;

use crate::metrics::{self, Metric::Count, Metric::Milliseconds};
use crate::timeline::Moment;

pub(crate) fn appended(run: &Run, entry: &Entry) {
    for fact in &entry.facts {
        if let Some(Moment { call, what }) = Moment::of(fact) {
            tracing::info!(run = %run.id, call, "{what}");
        }
        measure(run, fact);
    }
}

fn measure(run: &Run, fact: &Fact) {
    match fact {
        Fact::Released { .. } | Fact::Throttled { .. } => metrics::record(&[Count("Retries", 1)]),
        Fact::Event(Event::ToolResult { name, row, .. }) => {
            let other = moratus_tools::app_of(name).map_or("unknown", |_| "app");
            let tool = moratus_tools::find(name).map_or(other, |tool| tool.name);
            let denied = row.error.as_ref().is_some_and(|e| e.code == Code::Denied);
            let failed = row.state == RowState::Failed && !denied;
            let failed = Count("ToolErrors", failed.into());
            metrics::record_for_tool(tool, &[Count("ToolCalls", 1), failed]);
        }
        Fact::Event(Event::RunFinished(ending)) => metrics::record(&[
            Count("RunsFinished", 1),
            Count("RunsFailed", (ending.status == Status::Failed).into()),
            Milliseconds("RunTime", run.updated_at.0.saturating_sub(run.created_at.0)),
            Count("InputTokens", run.own_usage().input_tokens),
            Count("CachedInputTokens", run.own_usage().cached_input_tokens),
            Count("OutputTokens", run.own_usage().output_tokens),
        ]),
        _ => {}
    }
}
