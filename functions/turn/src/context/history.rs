//! Reads the chat back to its latest compaction, as parts that can be kept or summarised.

use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use moratus_core::fact::{ChatPosition, Compaction};
use moratus_core::output::Output;
use moratus_core::run::{Call, Run, Step};
use moratus_store::Services;
use moratus_store::bucket::Bucket;
use moratus_tools::legal_name;

use super::{notices, results};
use crate::message::{Exchange, Message, Replay};

const DIRECT_CALL: &str = "(The user ran a tool directly.)";

/// Only this many direct calls in a row, which no model step follows, push older runs out of reach.
const MAX_EARLIER_RUNS: usize = 200;
const RUNS_AT_ONCE: usize = 8;

/// A question, or one step with its calls and their results.
pub struct Part {
    pub position: ChatPosition,
    pub messages: Vec<Message>,
    step: Option<Arc<Step>>,
}

impl Part {
    pub fn bytes(&self) -> usize {
        self.messages.iter().map(Message::bytes).sum()
    }

    /// Without the text of pages.
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        let calls = self.step.iter().flat_map(|step| &step.calls);
        calls.filter_map(|call| call.result.as_ref())
    }

    fn of(run: &Run, step: usize, messages: Vec<Message>) -> Part {
        let position = ChatPosition {
            run: run.id.number,
            step,
        };
        Part {
            position,
            messages,
            step: None,
        }
    }
}

/// The latest compaction, and the runs that it leaves in view, oldest first.
pub async fn runs_in_view(
    services: &Services,
    run: &Arc<Run>,
) -> Result<(Compaction, Vec<Arc<Run>>)> {
    let (mut latest, mut runs) = (run.compaction.clone(), vec![run.clone()]);
    let mut parent = run.parent();
    while let Some(id) = parent.filter(|_| runs.len() <= MAX_EARLIER_RUNS) {
        if latest.as_ref().is_some_and(|it| id.number < it.from.run) {
            break;
        }
        let earlier = services.store.digest(&id).await?;
        latest = latest.or_else(|| earlier.compaction.clone());
        parent = earlier.parent();
        runs.push(earlier);
    }
    runs.reverse();
    Ok((latest.map(Arc::unwrap_or_clone).unwrap_or_default(), runs))
}

pub struct Reader<'a> {
    pub bucket: &'a Bucket,
    pub from: ChatPosition,
    /// What the results of one step may take together.
    pub result_bytes: usize,
}

impl Reader<'_> {
    pub async fn parts(&self, runs: &[Arc<Run>]) -> Result<Vec<Part>> {
        let reads = Vec::from_iter(runs.iter().map(|run| self.run(run)));
        stream::iter(reads)
            .buffered(RUNS_AT_ONCE)
            .try_concat()
            .await
    }

    async fn run(&self, run: &Run) -> Result<Vec<Part>> {
        let question = Message::User(run.input().unwrap_or(DIRECT_CALL).to_owned());
        let mut parts = vec![Part::of(run, 0, vec![question])];
        let steps = (1..).zip(&run.steps);
        let steps = steps.filter(|(step, _)| {
            self.from.keeps(ChatPosition {
                run: run.id.number,
                step: *step,
            })
        });
        parts.extend(try_join_all(steps.map(|(number, step)| self.step(run, number, step))).await?);
        if let Some(notice) = notices::after_run(run) {
            // What the user saw of the step that did not end.
            let said = run.speaking.as_ref().map(|message| Message::Assistant {
                text: message.text.clone(),
                calls: Vec::new(),
                opaque: Replay::default(),
            });
            let messages = said.into_iter().chain([notice]).collect();
            parts.push(Part::of(run, run.steps.len() + 1, messages));
        }
        Ok(parts)
    }

    async fn step(&self, run: &Run, number: usize, step: &Arc<Step>) -> Result<Part> {
        let notice = notices::before_step(run, number - 1, step.limit);
        let mut part = Part::of(run, number, Vec::from_iter(notice));
        let budget = self.result_bytes / step.calls.len().max(1);
        let calls = try_join_all(step.calls.iter().map(|call| self.exchange(call, budget))).await?;
        if step.message.is_some() || !calls.is_empty() {
            let text = step.message.as_ref().map(|message| message.text.clone());
            let (text, opaque) = (text.unwrap_or_default(), (&step.opaque).into());
            part.messages.push(Message::Assistant {
                text,
                calls,
                opaque,
            });
        }
        part.step = Some(step.clone());
        Ok(part)
    }

    async fn exchange(&self, call: &Call, budget: usize) -> Result<Exchange> {
        let bucket = self.bucket;
        let (arguments, result) =
            tokio::try_join!(bucket.whole_arguments(call), bucket.whole_result(call))?;
        let mended = match call
            .permit
            .as_ref()
            .and_then(|permit| permit.mended.as_ref())
        {
            Some(body) if call.stored.texts.is_some() => Some(bucket.open(body).await?),
            _ => None,
        };
        let result = result.unwrap_or_default();
        Ok(Exchange {
            id: call.details.model_id.clone(),
            name: legal_name(&call.name),
            failed: result.error.is_some(),
            result: results::for_model(result, mended.as_ref().unwrap_or(&arguments), budget)
                .into(),
            arguments,
            opaque: (&call.details.opaque).into(),
            call_id: call.id.clone(),
        })
    }
}
