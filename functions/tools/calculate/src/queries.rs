//! `query_table`.

use std::collections::BTreeSet;

use moratus_core::fact::Calculation;
use moratus_core::output::Output;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::text::one_line;
use moratus_tables::Answer;
use moratus_tools::QueryTable;
use moratus_worker::{ToolContext, ToolOutput, WholeText, WorkError};
use serde_json::Value;

use crate::child::{Task, ask};
use crate::inputs::Inputs;

const TITLE_CHARS: usize = 200;
/// They are kept in the log.
const MAX_QUOTED_BYTES: usize = 20_000;

pub async fn run(call: QueryTable, context: &ToolContext<'_>) -> Result<ToolOutput, WorkError> {
    let source = context.sources(&BTreeSet::from([call.source])).await?.pop();
    let source = source.ok_or_else(|| refusal("is no source of this chat"))?;
    let stored = source
        .text
        .ok_or_else(|| refusal("has not been read yet, so read it first"))?;
    let key = stored.tables.ok_or_else(|| {
        refusal("has no tables. If you saw one in it, read it again with no focus or offset")
    })?;
    let image = context.object(&key).await??;
    let answer: Result<Answer, Problem> = ask(Task::Query(call.sql.clone()), &image).await?;
    let mut answer = answer?;

    let mut inputs = Inputs::beyond_constants(answer.constants.clone(), context).await?;
    inputs.sources.insert(call.source);
    let is_sound = answer.is_derived && inputs.are_sound(&answer.constants);
    let text = if is_sound {
        markdown(&answer)
    } else {
        String::new()
    };
    answer.warnings.extend(inputs.warning(&answer.constants));
    let mut bytes = 0;
    answer.quoted.retain(|cell| {
        bytes += cell.len();
        bytes <= MAX_QUOTED_BYTES
    });
    let output = Output {
        columns: Some(answer.columns),
        rows: Some(answer.rows),
        row_count: Some(answer.row_count),
        warnings: Some(answer.warnings).filter(|it| !it.is_empty()),
        ..Output::default()
    };
    Ok(ToolOutput {
        calculation: Some(Calculation {
            title: one_line(&call.sql, TITLE_CHARS),
            inputs: inputs.sources.into_iter().collect(),
            quoted: answer.quoted,
        }),
        whole_texts: vec![WholeText::New {
            text: Some(text),
            tables: None,
            is_by_model: false,
        }],
        made_from: Some(key),
        ..output.into()
    })
}

fn refusal(rule: &str) -> Problem {
    let problem = Problem::new(Code::InvalidArguments, format!("That source {rule}."));
    problem.with_details(vec![Detail::new("/source", rule)])
}

/// The result as a table, without the cells that only repeat a constant of the query's.
fn markdown(answer: &Answer) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let is_constant = |number: f64| answer.constants.contains(&number.abs());
    let cell = |value: &Value| match value {
        Value::String(text) if !text.parse().is_ok_and(is_constant) => text.replace('|', "/"),
        Value::Number(number) if !number.as_f64().is_some_and(is_constant) => number.to_string(),
        _ => String::new(),
    };
    let names = answer
        .columns
        .iter()
        .map(|it| one_line(&it.replace('|', "/"), usize::MAX));
    let head = [
        line(names.collect()),
        line(vec!["---".to_owned(); answer.columns.len()]),
    ];
    head.into_iter()
        .chain(
            answer
                .rows
                .iter()
                .map(|row| line(row.iter().map(cell).collect())),
        )
        .collect()
}
