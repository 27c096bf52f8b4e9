//! Reads the chat back to its latest compaction, as parts that can be kept or summarised.

use std::mem::take;
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use moratus_core::fact::{ChatPosition, Compaction};
use moratus_core::json::digest;
use moratus_core::options::{ImportedCall, ImportedMessage, Role};
use moratus_core::output::{Output, ReadPage, StoredText, id_in_url};
use moratus_core::run::{Call, MAX_CHILDREN_AT_ONCE, Run, Step};
use moratus_store::Services;
use moratus_tools::{Arguments, QueryTable, legal_name};

use serde_json::{Value, json};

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

/// A question, or one step with its calls and their results.
pub struct Part {
    pub position: ChatPosition,
    pub messages: Vec<Message>,
    /// The ids of the files whose text it holds.
    pub read_files: Vec<String>,
    /// Of the texts that it leaves out, since an earlier part has them.
    pub unrepeated_bytes: usize,
    step: Option<Arc<Step>>,
    /// One for each of the step's calls, until they are written into its messages.
    results: Vec<CallResult>,
}

struct CallResult {
    output: Output,
    /// As they passed the gate, if that differs and matters.
    mended: Option<Value>,
    copies: Vec<StoredText>,
    budget: usize,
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

    pub fn is_by_model(&self) -> bool {
        self.step.as_ref().is_some_and(|step| !step.is_by_server())
    }

    /// The files whose images the model was found not to take, up to this step.
    pub fn refused_files(&self) -> impl Iterator<Item = &str> {
        let calls = self
            .step
            .iter()
            .filter(|step| is_refusal(step))
            .flat_map(|step| &step.calls);
        calls.filter_map(|call| call.arguments["file_id"].as_str())
    }

    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut Image> {
        self.messages.iter_mut().flat_map(Message::images_mut)
    }

    fn write_results(&mut self, shown: &mut Shown) {
        let saved_before = shown.saved_bytes;
        let calls = self.messages.iter_mut().flat_map(|message| match message {
            Message::Assistant { calls, .. } => &mut calls[..],
            _ => &mut [],
        });
        for (call, result) in calls.zip(take(&mut self.results)) {
            let arguments = result.mended.as_ref().unwrap_or(&call.arguments);
            let mut copies = result.copies.iter();
            let leave_out_repeats = |page: &mut ReadPage| {
                if let Some(copy) = copies.next() {
                    shown.leave_out_repeats(page, copy);
                }
            };
            call.result =
                results::for_model(result.output, arguments, result.budget, leave_out_repeats)
                    .into();
        }
        self.unrepeated_bytes = shown.saved_bytes - saved_before;
    }

    fn is_attachments(&self) -> bool {
        self.step
            .as_ref()
            .is_some_and(|step| step.is_by_server() && !is_refusal(step))
    }

    fn of(run: &Run, step: usize, messages: Vec<Message>) -> Part {
        let position = ChatPosition {
            run: run.id.number,
            step,
        };
        Part {
            position,
            messages,
            read_files: Vec::new(),
            step: None,
            unrepeated_bytes: 0,
            results: Vec::new(),
        }
    }
}

/// A step that only gave the user a row for each image that the model could not see.
fn is_refusal(step: &Step) -> bool {
    step.is_by_server() && step.calls[0].details.flaw.is_some()
}

/// Attachments are read before their question is put. Calls after it would begin the model's turn
/// for it, without the signed reasoning that some providers demand there.
pub fn messages(parts: &[Part]) -> Vec<Message> {
    let mut order = Vec::from_iter(parts);
    for at in (1..parts.len()).filter(|at| parts[*at].is_attachments()) {
        order.swap(at - 1, at);
    }
    order
        .into_iter()
        .flat_map(|part| part.messages.clone())
        .collect()
}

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
        // Notes cannot be read on in, as a page can.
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
