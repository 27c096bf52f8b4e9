//! Gathers a Messages stream. Events and blocks of unknown types are passed over.

use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use serde_json::{Map, Value, json};

use crate::provider::blocks::{Block, Blocks};
use crate::provider::sse::Assembler;
use crate::provider::{Completion, count, errors, stop_reason, text};

#[derive(Default)]
pub struct Reply {
    blocks: Blocks,
    /// Counts are cumulative, and each event may give only some of them.
    counts: Map<String, Value>,
    stop_reason: Option<String>,
}

impl Assembler for Reply {
    fn add(&mut self, event: &Value) -> Result<String, Failure> {
        let (index, delta) = (count(&event["index"]), &event["delta"]);
        match text(&event["type"]) {
            "error" => return Err(errors::in_stream(&event["error"])),
            "message_start" => self.note_counts(&event["message"]["usage"]),
            "content_block_start" => return Ok(self.start(index, &event["content_block"])),
            "content_block_delta" => match text(&delta["type"]) {
                "text_delta" => return Ok(self.blocks.say(index, text(&delta["text"]))),
                "input_json_delta" => self
                    .blocks
                    .add_arguments(index, text(&delta["partial_json"])),
                "thinking_delta" => {
                    self.blocks
                        .extend_own(index, "/thinking", text(&delta["thinking"]))
                }
                "signature_delta" => {
                    self.blocks
                        .extend_own(index, "/signature", text(&delta["signature"]))
                }
                _ => {}
            },
            "message_delta" => {
                self.note_counts(&event["usage"]);
                let reason = delta["stop_reason"].as_str().map(str::to_owned);
                self.stop_reason = reason.or(self.stop_reason.take());
            }
            _ => {}
        }
        Ok(String::new())
    }

    fn spent(&self) -> (usize, Option<Usage>) {
        let counted = |name: &str| self.counts.get(name).and_then(Value::as_u64);
        let [read, written, output_tokens] = [
            "cache_read_input_tokens",
            "cache_creation_input_tokens",
            "output_tokens",
        ]
        .map(|name| counted(name).unwrap_or(0));
        let usage = counted("input_tokens").map(|uncached| Usage {
            input_tokens: uncached.saturating_add(read).saturating_add(written),
            output_tokens,
            cached_input_tokens: read,
            cache_write_tokens: written,
            cost: None,
        });
        (self.blocks.bytes, usage)
    }

    fn stop(&mut self, reason: &str) {
        self.stop_reason.get_or_insert_with(|| reason.to_owned());
    }

    fn finish(self) -> Result<Completion, Failure> {
        let cut_off = stop_reason::is_cut_off(self.stop_reason.as_deref())?;
        let (_, usage) = self.spent();
        self.blocks
            .finish(usage, cut_off, |block| block["signature"] != "")
    }
}

impl Reply {
    fn start(&mut self, index: u64, block: &Value) -> String {
        let started = match text(&block["type"]) {
            "text" => return self.blocks.say(index, text(&block["text"])),
            "tool_use" => Block::call(text(&block["id"]), text(&block["name"])),
            "thinking" => Block::Own(json!({
                "type": "thinking", "thinking": text(&block["thinking"]), "signature": text(&block["signature"])
            })),
            "redacted_thinking" => Block::Own(block.clone()),
            _ => return String::new(),
        };
        self.blocks.by_index.insert(index, started);
        // Some compatible servers give the whole input here.
        if block["input"]
            .as_object()
            .is_some_and(|input| !input.is_empty())
        {
            self.blocks
                .add_arguments(index, &block["input"].to_string());
        }
        String::new()
    }

    fn note_counts(&mut self, usage: &Value) {
        let counts = usage
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, count)| count.is_u64());
        self.counts
            .extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }
}
