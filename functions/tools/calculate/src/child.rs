//! A formula or a query can take any time and memory, so each call runs in a child process.

use std::time::Duration;

use moratus_child::{Death, Limits, ask_once};
use moratus_core::problem::{Code, Problem};
use moratus_worker::WorkError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::formula;

const ARGUMENT: &str = "--calculate";
const LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory_bytes: 480 << 20,
};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Formulas(Vec<String>),
    /// Over the tables in the request's body.
    Query(String),
}

pub async fn ask<A: DeserializeOwned>(task: Task, body: &[u8]) -> Result<A, WorkError> {
    let answer = ask_once(ARGUMENT, LIMITS, &task, body)
        .await?
        .map_err(|death| match death {
            Death::OutOfTime => Problem::new(
                Code::Timeout,
                format!(
                    "It was stopped after {} seconds. Ask for less.",
                    LIMITS.time.as_secs()
                ),
            ),
            Death::OutOfMemory => Problem::new(
                Code::TooLarge,
                "It needs too much memory, or is nested too deeply.",
            ),
            Death::Panicked => Problem::new(Code::InvalidArguments, "It could not be worked out."),
        });
    Ok(answer?.0)
}

/// A program that hosts the tool calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if moratus_child::is_started_for(ARGUMENT) {
        moratus_child::serve(|task, image| {
            let answer = match task {
                Task::Formulas(all) => {
                    json!(Vec::from_iter(all.iter().map(|it| formula::evaluate(it))))
                }
                Task::Query(sql) => json!(moratus_tables::query(&image, &sql)),
            };
            (answer, Vec::new())
        });
    }
}
