//! A response, and the events that build it.

use std::collections::BTreeMap;

use moratus_core::event::Status;
use moratus_core::ids::RunId;
use moratus_core::limits::Usage;
use moratus_core::problem::{Code, Problem};
use serde_json::{Value, json};

use super::citations::annotations;
use super::{Change, End, View, calls, is_cut_off};
use crate::error;
use crate::ids::{self, id};
use crate::segment::Segment;

pub struct ResponseView {
    run: RunId,
    /// As it stands. An item keeps its place once it has been added.
    pub response: Value,
    /// The place of the message under way.
    message: Option<usize>,
    /// The places of each running call's items.
    calls: BTreeMap<String, Vec<usize>>,
    failure: Option<Problem>,
    sequence_number: u64,
    /// The client has the events up to this one.
    starting_after: Option<u64>,
    events: Vec<Value>,
}

impl ResponseView {
    pub fn new(segment: &Segment, starting_after: Option<u64>) -> ResponseView {
        let run = segment.run.id.clone();
        let mut response = json!({
            "id": segment.id(),
            "object": "response",
            "created_at": segment.created_at().seconds(),
            "completed_at": null,
            "status": "in_progress",
            "error": null,
            "incomplete_details": null,
            "output": [],
            "usage": null,
            "reasoning": null,
            "service_tier": "default",
            "top_logprobs": 0,
            "moratus": {"run_id": run.to_string(), "stop_reason": null, "warnings": []},
        });
        for (name, value) in &segment.note.echo {
            response[name] = value.clone();
        }
        let mut view = ResponseView {
            run,
            response,
            message: None,
            calls: BTreeMap::new(),
            failure: None,
            sequence_number: 0,
            starting_after,
            events: Vec::new(),
        };
        view.emit_response("created");
        view.emit_response("in_progress");
        view
    }

    fn emit(&mut self, name: &str, mut event: Value) {
        (event["type"], event["sequence_number"]) = (
            json!(format!("response.{name}")),
            json!(self.sequence_number),
        );
        if Some(self.sequence_number) > self.starting_after {
            self.events.push(event);
        }
        self.sequence_number += 1;
    }

    fn emit_response(&mut self, name: &str) {
        self.emit(name, json!({"response": self.response}));
    }

    fn emit_about(&mut self, index: usize, name: &str, mut event: Value) {
        (event["item_id"], event["output_index"]) = (self.item(index)["id"].clone(), json!(index));
        self.emit(name, event);
    }

    fn emit_stage(&mut self, index: usize, stage: &str) {
        let name = format!(
            "{}.{stage}",
            self.item(index)["type"].as_str().unwrap_or_default()
        );
        self.emit_about(index, &name, json!({}));
    }

    fn item(&mut self, index: usize) -> &mut Value {
        &mut self.response["output"][index]
    }

    fn add(&mut self, item: Value) -> usize {
        let index = self.response["output"].as_array().map_or(0, Vec::len);
        self.emit(
            "output_item.added",
            json!({"output_index": index, "item": item}),
        );
        if let Value::Array(output) = &mut self.response["output"] {
            output.push(item);
        }
        index
    }

    fn done(&mut self, index: usize) {
        let item = self.item(index).clone();
        self.emit(
            "output_item.done",
            json!({"output_index": index, "item": item}),
        );
    }

    fn say(&mut self, part: &str, delta: &str) {
        let index = self.message.unwrap_or_else(|| {
            let id = id(ids::MESSAGE, &self.run, part);
            let index = self.add(json!({"type": "message", "id": id, "role": "assistant", "status": "in_progress", "content": []}));
            let part = json!({"type": "output_text", "text": "", "annotations": [], "logprobs": []});
            self.item(index)["content"] = json!([part]);
            self.emit_about(index, "content_part.added", json!({"content_index": 0, "part": part}));
            index
        });
        self.message = Some(index);
        if let Value::String(text) = &mut self.item(index)["content"][0]["text"] {
            text.push_str(delta);
        }
        self.emit_about(
            index,
            "output_text.delta",
            json!({"content_index": 0, "delta": delta, "logprobs": []}),
        );
    }

    /// `finish` may change the text, and gives its annotations.
    fn end_message(&mut self, status: &str, finish: impl FnOnce(&mut String) -> Vec<Value>) {
        let Some(index) = self.message.take() else {
            return;
        };
        let mut part = self.item(index)["content"][0].take();
        let annotations = match &mut part["text"] {
            Value::String(text) => finish(text),
            _ => Vec::new(),
        };
        for (nth, annotation) in annotations.iter().enumerate() {
            let event =
                json!({"content_index": 0, "annotation_index": nth, "annotation": annotation});
            self.emit_about(index, "output_text.annotation.added", event);
        }
        part["annotations"] = annotations.into();
        self.emit_about(
            index,
            "output_text.done",
            json!({"content_index": 0, "text": part["text"], "logprobs": []}),
        );
        self.emit_about(
            index,
            "content_part.done",
            json!({"content_index": 0, "part": part}),
        );
        let item = self.item(index);
        (item["content"][0], item["status"]) = (part, json!(status));
        self.done(index);
    }

    fn call_function(&mut self, part: &str, name: &str, arguments: String) {
        let (id, call_id) = (
            id(ids::CALL_ITEM, &self.run, part),
            id(ids::CALL, &self.run, part),
        );
        let index = self.add(json!({"type": "function_call", "id": id, "call_id": call_id, "name": name, "arguments": "", "status": "in_progress"}));
        self.emit_about(
            index,
            "function_call_arguments.delta",
            json!({"delta": arguments}),
        );
        self.emit_about(
            index,
            "function_call_arguments.done",
            json!({"name": name, "arguments": arguments}),
        );
        let item = self.item(index);
        (item["arguments"], item["status"]) = (json!(arguments), json!("completed"));
        self.done(index);
    }

    fn end(&mut self, end: End) {
        // An app's call can come to need approval after it has begun.
        for index in std::mem::take(&mut self.calls).into_values().flatten() {
            self.item(index)["status"] = json!("incomplete");
            self.done(index);
        }
        let (response, ending) = (&mut self.response, end.ending.as_ref());
        response["usage"] = usage(end.usage);
        response["moratus"]["warnings"] = json!(end.warnings);
        response["moratus"]["stop_reason"] = json!(ending.and_then(|it| it.stop_reason));
        self.failure = ending.and_then(|it| it.error.clone());
        let (status, event) = match (&self.failure, ending) {
            (Some(problem), _) => {
                response["error"] =
                    json!({"code": error_code(problem.code), "message": problem.message});
                response["moratus"]["error"] = json!(problem);
                ("failed", "failed")
            }
            // There is no event for a cancel.
            (_, Some(ending)) if ending.status == Status::Cancelled => ("cancelled", "incomplete"),
            (_, Some(ending)) if is_cut_off(ending) => {
                response["incomplete_details"] = json!({"reason": "max_output_tokens"});
                ("incomplete", "incomplete")
            }
            _ => {
                response["completed_at"] = json!(end.at.seconds());
                ("completed", "completed")
            }
        };
        response["status"] = json!(status);
        self.emit_response(event);
    }
}

impl View for ResponseView {
    const SAYS_DONE: bool = false;

    fn apply(&mut self, change: Change) -> Result<(), Problem> {
        match change {
            Change::Text { part, delta } => self.say(&part, &delta),
            // Clients join the texts of all messages, whatever their status.
            Change::TextDiscarded => self.end_message("completed", |text| {
                text.clear();
                Vec::new()
            }),
            Change::TextEnded {
                is_whole,
                cited,
                files,
            } => {
                let status = if is_whole { "completed" } else { "incomplete" };
                self.end_message(status, |text| annotations(text, &cited, &files));
            }
            Change::CallBegan(call) => {
                for item in calls::begun(&self.run, &call) {
                    let (stages, index) = (calls::stages(&item), self.add(item));
                    stages
                        .iter()
                        .for_each(|stage| self.emit_stage(index, stage));
                    self.calls.entry(call.part.clone()).or_default().push(index);
                }
            }
            Change::CallEnded {
                part,
                output,
                image,
            } => {
                for (nth, index) in self.calls.remove(&part).into_iter().flatten().enumerate() {
                    if let Some(stage) =
                        calls::finish(self.item(index), nth, &output, image.as_ref())
                    {
                        self.emit_stage(index, stage);
                    }
                    self.done(index);
                }
            }
            Change::Waits {
                part,
                name,
                arguments,
                is_function: true,
            } => self.call_function(&part, &name, arguments.to_string()),
            Change::Waits {
                part,
                name,
                arguments,
                ..
            } => {
                let id = id(ids::APPROVAL, &self.run, part);
                let index = self.add(calls::mcp("mcp_approval_request", id, &name, &arguments));
                self.done(index);
            }
            Change::Ended(end) => self.end(end),
        }
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.events)
    }

    /// It is no event of the response, and so takes no number of its own.
    fn error_event(&self, problem: &Problem) -> Value {
        let mut event = error::body(problem);
        for name in ["code", "message", "param"] {
            event[name] = event["error"][name].clone();
        }
        (event["type"], event["sequence_number"]) =
            (json!("error"), json!(self.sequence_number - 1));
        event
    }

    /// A failure is an error here, since a client would take its empty text for the answer.
    fn result(&self) -> Result<Value, Problem> {
        self.failure
            .clone()
            .map_or_else(|| Ok(self.response.clone()), Err)
    }
}

fn usage(usage: Usage) -> Value {
    json!({
        "input_tokens": usage.input_tokens,
        "input_tokens_details": {"cached_tokens": usage.cached_input_tokens, "cache_write_tokens": usage.cache_write_tokens},
        "output_tokens": usage.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.total(),
    })
}

/// The SDKs' list is closed.
fn error_code(code: Code) -> &'static str {
    match code {
        Code::QuotaExceeded => "rate_limit_exceeded",
        Code::ContextOverflow | Code::ContentFiltered => "invalid_prompt",
        _ => "server_error",
    }
}
