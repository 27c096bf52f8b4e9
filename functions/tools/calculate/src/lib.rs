//! The `calculate` and `query_table` tools. Each result is a source, whose text holds only what
//! follows from inputs that the chat can show.

mod child;
mod formula;
mod formulas;
mod inputs;
mod queries;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, Calculate, QueryTable};
use moratus_worker::{Checked, Consumer, Tool, ToolContext, ToolResult, WorkError, executor};
use serde::Deserialize;

pub use child::serve_if_asked;

#[rustfmt::skip]
pub const WARNINGS: [(&str, &str); 6] = [
    ("unsupported_input", "A [calculation](files.md#calculating) uses a number that neither a source nor the user gave"),
    ("cells_skipped", "A query read a column in which some cells are not of the column's type, and so are null"),
    ("mixed_currencies", "A query read a column of amounts in several currencies"),
    ("counted_once", "A query read a column in which one number stands beside several rows. Only the first of them has it"),
    ("total_counted", "A row that may be a total is among the rows that a query read"),
    ("uneven_rows", "Some rows of a queried table have more cells than its header"),
];

pub fn consumer(services: Services, _: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    Ok(executor(services, Calculate::SPEC.queue, Calculator))
}

struct Calculator;

#[derive(Deserialize)]
#[serde(untagged)]
enum CalculateCall {
    Formulas(Calculate),
    Query(QueryTable),
}

#[async_trait]
impl Tool for Calculator {
    type Arguments = CalculateCall;

    async fn run(
        &self,
        call: Checked<CalculateCall>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError> {
        Ok(ToolResult::Done(match call.into_arguments() {
            CalculateCall::Formulas(call) => formulas::run(call, context).await?,
            CalculateCall::Query(call) => queries::run(call, context).await?,
        }))
    }
}
