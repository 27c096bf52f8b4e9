//! Gathers a Responses stream.
//!
//! Items come one after another, and not every server numbers them, so a delta belongs to the
//! item that its id names, or else to the latest.

use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use serde_json::Value;

use crate::provider::blocks::{Block, Blocks};
use crate::provider::sse::Assembler;
use crate::provider::{Completion, MAX_STREAMED_CALLS, count, errors, stop_reason, text};

#[derive(Default)]
pub struct Reply {
    blocks: Blocks,
    /// Each item's id, by its index.
    ids: Vec<String>,
    usage: Option<Usage>,
    stop_reason: Option<String>,
}

impl Assembler for Reply {
    fn add(&mut self, event: &Value) -> Result<String, Failure> {
        let (response, delta) = (&event["response"], text(&event["delta"]));
        match text(&event["type"]) {
            "error" => return Err(errors::in_stream(event.get("error").unwrap_or(event))),
            "response.failed" => {
                self.end(response, "error");
                return Err(errors::in_stream(&response["error"]));
            }
            "response.output_item.added" => self.start(&event["item"])?,
            "response.output_item.done" => return self.complete(&event["item"]),
            "response.output_text.delta" | "response.refusal.delta" => {
                return Ok(self.blocks.say(self.index_of(&event["item_id"]), delta));
            }
            "response.function_call_arguments.delta" => {
                self.blocks
                    .add_arguments(self.index_of(&event["item_id"]), delta);
            }
            "response.completed" => self.end(response, "end_turn"),
            "response.incomplete" => match text(&response["incomplete_details"]["reason"]) {
                "" => self.end(response, "max_tokens"),
                reason => self.end(response, reason),
            },
            _ => {}
        }
        Ok(String::new())
    }

    fn spent(&self) -> (usize, Option<Usage>) {
        (self.blocks.bytes, self.usage)
    }

    fn stop(&mut self, reason: &str) {
        self.stop_reason.get_or_insert_with(|| reason.to_owned());
    }

    fn finish(self) -> Result<Completion, Failure> {
        let cut_off = stop_reason::is_cut_off(self.stop_reason.as_deref())?;
        // Without its content, a reasoning item refers to something that was not stored.
        self.blocks.finish(self.usage, cut_off, |item| {
            item["encrypted_content"].is_string()
        })
    }
}

impl Reply {
    fn start(&mut self, item: &Value) -> Result<(), Failure> {
        if self.ids.len() == MAX_STREAMED_CALLS {
            return Err(errors::too_many_calls());
        }
        if item["type"] == "function_call" {
            let call = Block::call(text(&item["call_id"]), text(&item["name"]));
            self.blocks.by_index.insert(self.ids.len() as u64, call);
        }
        self.ids.push(id_of(item).to_owned());
        Ok(())
    }

    /// The finished item has the last word on arguments and on encrypted reasoning.
    fn complete(&mut self, item: &Value) -> Result<String, Failure> {
        if !self.ids.iter().any(|id| id == id_of(item)) {
            self.start(item)?;
        }
        let index = self.index_of(&id_of(item).into());
        match (text(&item["type"]), self.blocks.by_index.get_mut(&index)) {
            ("reasoning", _) => drop(self.blocks.by_index.insert(index, Block::Own(item.clone()))),
            ("function_call", Some(Block::Call(call))) if item["arguments"].is_string() => {
                call.arguments = text(&item["arguments"]).to_owned();
            }
            ("message", Some(Block::Text { label, .. })) => {
                *label = item.get("phase").filter(|phase| phase.is_string()).cloned();
            }
            ("message", None) => {
                let parts = item["content"].as_array().into_iter().flatten();
                let whole: String = parts.map(|part| text(&part["text"])).collect();
                return Ok(self.blocks.say(index, &whole));
            }
            _ => {}
        }
        Ok(String::new())
    }

    fn index_of(&self, id: &Value) -> u64 {
        let named = self.ids.iter().rposition(|known| id == known);
        named.unwrap_or(self.ids.len().saturating_sub(1)) as u64
    }

    fn end(&mut self, response: &Value, reason: &str) {
        let usage = &response["usage"];
        self.stop_reason = Some(reason.to_owned());
        self.usage = usage["input_tokens"].as_u64().map(|input_tokens| Usage {
            input_tokens,
            output_tokens: count(&usage["output_tokens"]),
            cached_input_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_write_tokens: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            cost: None,
        });
    }
}

fn id_of(item: &Value) -> &str {
    item["id"].as_str().unwrap_or(text(&item["call_id"]))
}
