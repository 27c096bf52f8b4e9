//! The unit of a chat that is either kept in the prompt or summarised.

use std::mem::take;
use std::sync::Arc;

use moratus_core::fact::ChatPosition;
use moratus_core::output::{Output, ReadPage, StoredText};
use moratus_core::run::{Run, Step};
use serde_json::Value;

use super::repeats::Shown;
use super::results;
use crate::message::{Image, Message};

/// A question, or one step with its calls and their results.
pub struct Part {
    pub position: ChatPosition,
    pub messages: Vec<Message>,
    /// The ids of the files whose text it holds.
    pub read_files: Vec<String>,
    /// Of the texts that it leaves out, since an earlier part has them.
    pub unrepeated_bytes: usize,
    pub step: Option<Arc<Step>>,
    /// One for each of the step's calls, until they are written into its messages.
    pub results: Vec<CallResult>,
}

pub struct CallResult {
    pub output: Output,
    /// As they passed the gate, if that differs and matters.
    pub mended: Option<Value>,
    pub copies: Vec<StoredText>,
    pub budget: usize,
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

    pub fn write_results(&mut self, shown: &mut Shown) {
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

    pub fn of(run: &Run, step: usize, messages: Vec<Message>) -> Part {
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
pub fn is_refusal(step: &Step) -> bool {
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
