//! A chat completion, and its chunks.

use std::collections::BTreeMap;

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::problem::{Code, Problem};
use serde_json::{Value, json};

use super::citations::appendix;
use super::{Change, Cited, End, View, is_cut_off};
use crate::error;
use crate::ids::{self, id};
use crate::segment::Segment;

pub struct ChatView {
    run: RunId,
    /// The fields that every chunk has.
    head: Value,
    is_streamed: bool,
    includes_usage: bool,
    is_json: bool,
    content: String,
    /// Where the message under way starts in it.
    message_start: Option<usize>,
    cited: BTreeMap<u32, Cited>,
    calls: Vec<Value>,
    completion: Value,
    chunks: Vec<Value>,
}

impl ChatView {
    pub fn new(segment: &Segment, is_streamed: bool, includes_usage: bool) -> ChatView {
        let run = segment.run.id.clone();
        let mut view = ChatView {
            head: json!({
                "id": id("chatcmpl", &run, segment.number).replacen('_', "-", 1),
                "object": "chat.completion.chunk",
                "created": segment.created_at().seconds(),
                "model": segment.note.echo.get("model"),
            }),
            run,
            is_streamed,
            includes_usage,
            is_json: segment.note.rules.is_output_only,
            content: String::new(),
            message_start: None,
            cited: BTreeMap::new(),
            calls: Vec::new(),
            completion: Value::Null,
            chunks: Vec::new(),
        };
        view.emit(json!({"role": "assistant", "content": ""}), None);
        view
    }

    fn with_choices(&self, choices: Value) -> Value {
        let mut object = self.head.clone();
        object["choices"] = choices;
        object
    }

    fn emit(&mut self, delta: Value, finish_reason: Option<&str>) {
        let choice =
            json!({"index": 0, "delta": delta, "finish_reason": finish_reason, "logprobs": null});
        self.chunks.push(self.with_choices(json!([choice])));
    }

    fn say(&mut self, text: &str) {
        self.content.push_str(text);
        self.emit(json!({"content": text}), None);
    }

    fn end(&mut self, end: End) -> Result<(), Problem> {
        let finish_reason = match &end.ending {
            None => "tool_calls",
            Some(ending) if ending.status != Status::Completed => {
                let cancelled = || Problem::new(Code::Cancelled, "The run was cancelled.");
                return Err(ending.error.clone().unwrap_or_else(cancelled));
            }
            Some(ending) if is_cut_off(ending) => "length",
            Some(_) => "stop",
        };
        let appendix = appendix(self.cited.values(), &end.files, &end.warnings);
        if !self.is_json && !appendix.is_empty() {
            self.say(if self.content.is_empty() {
                appendix.trim_start()
            } else {
                &appendix
            });
        }
        self.emit(json!({}), Some(finish_reason));
        let usage = json!({
            "prompt_tokens": end.usage.input_tokens,
            "completion_tokens": end.usage.output_tokens,
            "total_tokens": end.usage.total(),
            "prompt_tokens_details": {"cached_tokens": end.usage.cached_input_tokens},
        });
        if self.includes_usage {
            let mut chunk = self.with_choices(json!([]));
            chunk["usage"] = usage.clone();
            self.chunks.push(chunk);
        }
        let content = Some(&self.content).filter(|it| !it.is_empty() || self.calls.is_empty());
        let mut message = json!({"role": "assistant", "content": content, "refusal": null});
        if !self.calls.is_empty() {
            message["tool_calls"] = json!(self.calls);
        }
        self.completion = self.with_choices(json!([{"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": null}]));
        (self.completion["object"], self.completion["usage"]) = (json!("chat.completion"), usage);
        self.completion["moratus"] =
            json!({"run_id": self.run.to_string(), "warnings": end.warnings});
        Ok(())
    }
}

impl View for ChatView {
    const SAYS_DONE: bool = true;

    fn apply(&mut self, change: Change) -> Result<(), Problem> {
        match change {
            Change::Text { delta, .. } => {
                let starts_another = self.message_start.is_none() && !self.content.is_empty();
                self.message_start.get_or_insert(self.content.len());
                self.say(&if starts_another {
                    format!("\n\n{delta}")
                } else {
                    delta
                });
            }
            Change::TextDiscarded if self.is_streamed => {
                let message = "The model's reply broke off, and the text so far is not valid. Send the request again.";
                return Err(Problem::new(Code::ModelUnavailable, message));
            }
            Change::TextDiscarded => {
                let start = self.message_start.take().unwrap_or(self.content.len());
                self.content.truncate(start);
            }
            Change::TextEnded { cited, .. } => {
                self.message_start = None;
                self.cited
                    .extend(cited.into_iter().map(|it| (it.number, it)));
            }
            Change::Waits {
                part,
                name,
                arguments,
                ..
            } => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let mut call = json!({"id": id(ids::CALL, &self.run, part), "type": "function", "function": function});
                self.calls.push(call.clone());
                call["index"] = json!(self.calls.len() - 1);
                self.emit(json!({"tool_calls": [call]}), None);
            }
            Change::CallBegan(_) | Change::CallEnded { .. } => {}
            Change::Ended(end) => self.end(end)?,
        }
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.chunks)
    }

    fn error_event(&self, problem: &Problem) -> Value {
        error::body(problem)
    }

    fn result(&self) -> Result<Value, Problem> {
        Ok(self.completion.clone())
    }
}
