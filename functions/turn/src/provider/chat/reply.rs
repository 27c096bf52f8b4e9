//! Gathers a stream's chunks into one reply.

use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use serde_json::{Map, Value};

use super::calls::Calls;
use crate::provider::sse::Assembler;
use crate::provider::{Completion, count, errors};

/// Where servers put reasoning and signatures that they want back.
const OPAQUE_FIELDS: [&str; 4] = [
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "extra_content",
];

#[derive(Default)]
pub struct Reply {
    text: String,
    calls: Calls,
    opaque: Map<String, Value>,
    usage: Option<Usage>,
    finish_reason: Option<String>,
}

impl Assembler for Reply {
    fn add(&mut self, chunk: &Value) -> Result<String, Failure> {
        if !chunk["error"].is_null() {
            return Err(errors::in_stream(&chunk["error"]));
        }
        let usage = &chunk["usage"];
        if let Some(input_tokens) = usage["prompt_tokens"].as_u64() {
            self.usage = Some(Usage {
                input_tokens,
                output_tokens: count(&usage["completion_tokens"]),
                cached_input_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
            });
        }
        let choice = &chunk["choices"][0];
        if let Some(reason) = choice["finish_reason"]
            .as_str()
            .filter(|reason| !reason.is_empty())
        {
            self.finish_reason = Some(reason.to_owned());
        }
        let delta = &choice["delta"];
        for call in delta["tool_calls"].as_array().into_iter().flatten() {
            self.calls.add(call)?;
        }
        for field in OPAQUE_FIELDS {
            self.add_opaque(field, &delta[field]);
        }
        // Some servers send the content as a list of parts.
        let parts = delta["content"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|part| &part["text"]);
        let pieces = [&delta["content"], &delta["refusal"]]
            .into_iter()
            .chain(parts);
        let text: String = pieces.filter_map(Value::as_str).collect();
        self.text.push_str(&text);
        Ok(text)
    }

    fn finish(self) -> Result<Completion, Failure> {
        Ok(Completion {
            cut_off: errors::is_cut_off(self.finish_reason.as_deref())?,
            text: self.text,
            calls: self.calls.finish(),
            opaque: (!self.opaque.is_empty()).then_some(self.opaque.into()),
            usage: self.usage,
        })
    }
}

impl Reply {
    fn add_opaque(&mut self, field: &str, piece: &Value) {
        match (self.opaque.get_mut(field), piece) {
            (_, Value::Null) => {}
            (Some(Value::String(text)), Value::String(more)) => text.push_str(more),
            (Some(Value::Array(items)), Value::Array(more)) => items.extend_from_slice(more),
            _ => drop(self.opaque.insert(field.to_owned(), piece.clone())),
        }
    }
}
