//! Reads the chat back to its latest compaction, as parts that can be kept or summarised.

use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use moratus_core::fact::{ChatPosition, Compaction};
use moratus_core::json::digest;
use moratus_core::options::{ImportedCall, ImportedMessage, Role};
use moratus_core::output::{Output, id_in_url};
use moratus_core::run::{Call, MAX_CHILDREN_AT_ONCE, Run, Step};
use moratus_store::Services;
use moratus_tools::{Arguments, QueryTable, legal_name};

use serde_json::json;

use super::part::{CallResult, Part, is_refusal};
use super::repeats::Shown;
use super::{images, notices, results};
use crate::message::{Exchange, Image, Message};

const DIRECT_CALL: &str = "(The user ran a tool directly.)";

const ATTACHED: &str =
    "(The user has attached files. Their message follows once you have opened them.)";
const OPENED_CHAT: &str = "(The user has opened the chat.)";
const OPENED: &str = "(I have opened the files.)";
/// Only this many direct calls in a row, which no model step follows, push older runs out of reach.
const MAX_EARLIER_RUNS: usize = 200;
const RUNS_AT_ONCE: usize = 8;

/// The latest compaction, and the runs that it leaves in view, oldest first. With `from_start`, a
/// compaction leaves them all.
pub async fn runs_in_view(
    services: &Services,
    run: &Arc<Run>,
    from_start: bool,
) -> Result<(Compaction, Vec<Arc<Run>>)> {
    let (mut latest, mut runs) = (run.compaction.clone(), vec![run.clone()]);
    let mut parent = run.parent();
    while let Some(id) = parent.filter(|_| runs.len() <= MAX_EARLIER_RUNS) {
        if !from_start && latest.as_ref().is_some_and(|it| id.number < it.from.run) {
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
    pub services: &'a Services,
    pub is_small_model: bool,
    pub from: ChatPosition,
    /// What the results of one step may take together.
    pub result_bytes: usize,
}

impl Reader<'_> {
    pub async fn parts(&self, runs: &[Arc<Run>]) -> Result<Vec<Part>> {
        let reads = Vec::from_iter(runs.iter().map(|run| self.run(run)));
        let mut parts: Vec<Part> = stream::iter(reads)
            .buffered(RUNS_AT_ONCE)
            .try_concat()
            .await?;
        let read = parts
            .iter()
            .flat_map(Part::outputs)
            .flat_map(Output::read_pages);
        let mut shown = Shown::among(read.map(|page| page.source));
        parts
            .iter_mut()
            .for_each(|part| part.write_results(&mut shown));
        Ok(parts)
    }

    async fn run(&self, run: &Run) -> Result<Vec<Part>> {
        let question = Message::User(run.input().unwrap_or(DIRECT_CALL).to_owned());
        let mut parts = self.imported(run).await?;
        parts.push(Part::of(run, 0, vec![question]));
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
            let said = run.speaking.as_ref().map(|it| Message::said(&it.text));
            let messages = said.into_iter().chain([notice]).collect();
            parts.push(Part::of(run, run.steps.len() + 1, messages));
        }
        Ok(parts)
    }

    /// A part for each message of the user's, with the answer to it.
    async fn imported(&self, run: &Run) -> Result<Vec<Part>> {
        let history = self.services.bucket.history(run).await?;
        let turns = history.chunk_by(|_, next| next.role == Role::Assistant);
        let parts = (1..).zip(turns).map(|(step, turn)| {
            let (asked, said) = match turn[0].role {
                Role::User => (&*turn[0].content, &turn[1..]),
                // Providers want the user to speak first.
                Role::Assistant => (OPENED_CHAT, turn),
            };
            let mut messages = vec![Message::User(asked.to_owned())];
            let replies = said.split_inclusive(|it| !it.calls.is_empty());
            messages.extend(replies.map(|reply| self.imported_reply(reply)));
            Part {
                position: ChatPosition { run: 0, step },
                ..Part::of(run, step, messages)
            }
        });
        Ok(parts
            .filter(|part| self.from.keeps(part.position))
            .collect())
    }

    /// Messages of the assistant's in a row, of which only the last may have calls.
    fn imported_reply(&self, reply: &[ImportedMessage]) -> Message {
        let texts = reply
            .iter()
            .map(|it| &*it.content)
            .filter(|it| !it.is_empty());
        let calls = Vec::from_iter(reply.iter().flat_map(|it| &it.calls));
        let budget = self.result_bytes / calls.len().max(1);
        let exchange = |call: &ImportedCall| Exchange {
            id: String::new(),
            name: legal_name(&call.name),
            arguments: call.arguments.clone(),
            opaque: Default::default(),
            result: results::for_model(
                Output::of_text(call.result.clone()),
                &call.arguments,
                budget,
                |_| {},
            )
            .into(),
            failed: false,
            call_id: digest(&json!(call)),
        };
        Message::Assistant {
            text: Vec::from_iter(texts).join("\n\n"),
            calls: calls.into_iter().map(exchange).collect(),
            opaque: Default::default(),
        }
    }

    async fn step(&self, run: &Run, number: usize, step: &Arc<Step>) -> Result<Part> {
        let notice = notices::before_step(run, number - 1, step.limit);
        let mut part = Part::of(run, number, Vec::from_iter(notice));
        part.step = Some(step.clone());
        if is_refusal(step) {
            return Ok(part);
        }
        let budget = self.result_bytes / step.calls.len().max(1);
        // A researcher's notes get more room, since the model cannot ask for the rest of them.
        let for_notes = budget.max(self.result_bytes / MAX_CHILDREN_AT_ONCE);
        let budget_of = |call: &Call| if call.has_child() { for_notes } else { budget };
        let exchanges = try_join_all(
            step.calls
                .iter()
                .map(|call| self.exchange(run, call, budget_of(call))),
        )
        .await?;
        let (calls, results, images): (Vec<Exchange>, _, Vec<Vec<Image>>) =
            exchanges.into_iter().collect();
        part.results = results;
        let read = step
            .calls
            .iter()
            .zip(&calls)
            .filter(|(_, it)| !it.failed)
            .flat_map(|(call, _)| &call.result);
        part.read_files = read
            .flat_map(Output::read_files)
            .map(str::to_owned)
            .collect();
        part.messages.extend(
            step.is_by_server()
                .then(|| Message::User(ATTACHED.to_owned())),
        );
        if step.message.is_some() || !calls.is_empty() {
            let text = step.message.as_ref().map(|message| message.text.clone());
            let (text, opaque) = (text.unwrap_or_default(), (&step.opaque).into());
            part.messages.push(Message::Assistant {
                text,
                calls,
                opaque,
            });
        }
        part.messages
            .extend(step.is_by_server().then(|| Message::said(OPENED)));
        part.messages.extend(
            Some(images.concat())
                .filter(|it| !it.is_empty())
                .map(Message::Images),
        );
        Ok(part)
    }

    async fn exchange(
        &self,
        run: &Run,
        call: &Call,
        budget: usize,
    ) -> Result<(Exchange, CallResult, Vec<Image>)> {
        let Services { store, bucket, .. } = self.services;
        let (arguments, result) = tokio::try_join!(
            bucket.whole_arguments(call),
            store.whole_result(run.id.chat.owner(), call)
        )?;
        let mended = match call
            .permit
            .as_ref()
            .and_then(|permit| permit.mended.as_ref())
        {
            Some(body) if call.stored.texts.is_some() => Some(bucket.open(body).await?),
            _ => None,
        };
        let mut result = result.unwrap_or_default();
        let can_query = run
            .options
            .tools
            .iter()
            .any(|it| it == QueryTable::SPEC.name);
        // A small model has no room for a web page's tables twice.
        let has_use = |url: &str| can_query && (!self.is_small_model || id_in_url(url).is_some());
        result
            .read_pages_mut()
            .filter(|it| !has_use(&it.url))
            .for_each(|it| it.tables.clear());
        // The model is not told otherwise which file could not be read.
        if let Some((error, name)) = result.error.as_mut().zip(call.details.subject.as_ref()) {
            error.message = format!("{name}: {}", error.message);
        }
        let images = images::of_call(call, &result);
        let exchange = Exchange {
            id: call.details.model_id.clone(),
            name: legal_name(&call.name),
            failed: result.error.is_some(),
            result: Arc::default(),
            arguments,
            opaque: (&call.details.opaque).into(),
            call_id: call.id.clone(),
        };
        Ok((
            exchange,
            CallResult {
                output: result,
                mended,
                copies: call.stored.copies.clone(),
                budget,
            },
            images,
        ))
    }
}
