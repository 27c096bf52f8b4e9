//! Gathers a stream's chunks into one reply.

use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use serde_json::Value;

use super::calls::Calls;
use super::reasoning::Reasoning;
use crate::provider::sse::Assembler;
use crate::provider::{Completion, count, errors, stop_reason, text};

#[derive(Default)]
pub struct Reply {
    text: String,
    calls: Calls,
    reasoning: Reasoning,
    bytes: usize,
    usage: Option<Usage>,
    finish_reason: Option<String>,
}

impl Assembler for Reply {
    fn add(&mut self, chunk: &Value) -> Result<String, Failure> {
        let usage = &chunk["usage"];
        if let Some(input_tokens) = usage["prompt_tokens"].as_u64() {
            self.usage = Some(Usage {
                input_tokens,
                // Gemini counts its thinking only in the total.
                output_tokens: count(&usage["completion_tokens"])
                    .max(count(&usage["total_tokens"]).saturating_sub(input_tokens)),
                cached_input_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
                cache_write_tokens: count(&usage["prompt_tokens_details"]["cache_write_tokens"]),
                cost: None,
            });
        }
        let choice = &chunk["choices"][0];
        if let Some(error) = [&chunk["error"], &choice["error"]]
            .into_iter()
            .find(|it| !it.is_null())
        {
            return Err(errors::in_stream(error));
        }
        let reason = match text(&choice["native_finish_reason"]) {
            native if stop_reason::is_failure(native) => native,
            _ => text(&choice["finish_reason"]),
        };
        // Some servers follow the real reason with a `stop` in their last chunk.
        if !reason.is_empty()
            && self
                .finish_reason
                .as_deref()
                .is_none_or(|_| reason != "stop")
        {
            self.finish_reason = Some(reason.to_owned());
        }
        let delta = &choice["delta"];
        for call in delta["tool_calls"].as_array().into_iter().flatten() {
            self.bytes += text(&call["function"]["arguments"]).len();
            self.calls.add(call)?;
        }
        self.bytes += self.reasoning.add(delta);
        // Some servers send the content as a list of parts.
        let parts = delta["content"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|part| !["thinking", "reasoning"].contains(&text(&part["type"])))
            .map(|part| &part["text"]);
        let pieces = [&delta["content"], &delta["refusal"]]
            .into_iter()
            .chain(parts);
        let text: String = pieces.filter_map(Value::as_str).collect();
        self.text.push_str(&text);
        Ok(text)
    }

    fn spent(&self) -> (usize, Option<Usage>) {
        (self.bytes + self.text.len(), self.usage)
    }

    fn stop(&mut self, reason: &str) {
        self.finish_reason.get_or_insert_with(|| reason.to_owned());
    }

    fn finish(self) -> Result<Completion, Failure> {
        let Reasoning(opaque) = self.reasoning;
        Ok(Completion {
            cut_off: stop_reason::is_cut_off(self.finish_reason.as_deref())?,
            text: self.text,
            calls: self.calls.finish(),
            opaque: (!opaque.is_empty()).then_some(opaque.into()),
            usage: self.usage,
        })
    }
}
