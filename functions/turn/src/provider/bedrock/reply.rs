//! Gathers a ConverseStream reply. Only a call's block has a start event.

use aws_sdk_bedrockruntime::types::{
    ContentBlockDelta as Delta, ContentBlockStart, ConverseStreamOutput as Event,
    ReasoningContentBlockDelta as Reasoning, TokenUsage,
};
use aws_smithy_types::base64;
use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use serde_json::json;

use crate::provider::blocks::{Block, Blocks};
use crate::provider::{Completion, stop_reason};

const SIGNATURE: &str = "/reasoningContent/reasoningText/signature";
const THOUGHT: &str = "/reasoningContent/reasoningText/text";

#[derive(Default)]
pub struct Reply {
    blocks: Blocks,
    usage: Option<Usage>,
    stop_reason: Option<String>,
}

impl Reply {
    /// Returns the event's text.
    pub fn add(&mut self, event: Event) -> String {
        match event {
            Event::ContentBlockStart(event) => {
                if let Some(ContentBlockStart::ToolUse(call)) = event.start {
                    let call = Block::call(&call.tool_use_id, &call.name);
                    self.blocks
                        .by_index
                        .insert(event.content_block_index as u64, call);
                }
            }
            Event::ContentBlockDelta(event) => {
                let index = event.content_block_index as u64;
                match event.delta {
                    Some(Delta::Text(text)) => return self.blocks.say(index, &text),
                    Some(Delta::ToolUse(call)) => self.blocks.add_arguments(index, &call.input),
                    Some(Delta::ReasoningContent(reasoning)) => self.reason(index, reasoning),
                    _ => {}
                }
            }
            Event::MessageStop(event) => {
                self.stop_reason = Some(event.stop_reason.as_str().to_owned())
            }
            Event::Metadata(event) => self.usage = event.usage.map(usage),
            _ => {}
        }
        String::new()
    }

    pub fn spent(&self) -> (usize, Option<Usage>) {
        (self.blocks.bytes, self.usage)
    }

    pub fn cut_off(&mut self) {
        self.stop_reason
            .get_or_insert_with(|| "max_tokens".to_owned());
    }

    pub fn finish(self) -> Result<Completion, Failure> {
        let cut_off = stop_reason::is_cut_off(self.stop_reason.as_deref())?;
        // Models that sign nothing do not want their reasoning back.
        self.blocks.finish(self.usage, cut_off, |block| {
            block.pointer(SIGNATURE).is_none_or(|text| text != "")
        })
    }

    fn reason(&mut self, index: u64, delta: Reasoning) {
        let (field, more) = match delta {
            Reasoning::Text(text) => (THOUGHT, text),
            Reasoning::Signature(signature) => (SIGNATURE, signature),
            Reasoning::RedactedContent(bytes) => {
                let block = json!({"reasoningContent": {"redactedContent": base64::encode(bytes)}});
                return drop(self.blocks.by_index.insert(index, Block::Own(block)));
            }
            _ => return,
        };
        let empty =
            || json!({"reasoningContent": {"reasoningText": {"text": "", "signature": ""}}});
        self.blocks
            .by_index
            .entry(index)
            .or_insert_with(|| Block::Own(empty()));
        self.blocks.extend_own(index, field, &more);
    }
}

/// Bedrock counts the cache apart from the rest of the input.
fn usage(tokens: TokenUsage) -> Usage {
    let count = |tokens: Option<i32>| tokens.unwrap_or(0).max(0) as u64;
    let cached_input_tokens = count(tokens.cache_read_input_tokens);
    let cache_write_tokens = count(tokens.cache_write_input_tokens);
    Usage {
        input_tokens: count(Some(tokens.input_tokens)) + cache_write_tokens + cached_input_tokens,
        output_tokens: count(Some(tokens.output_tokens)),
        cached_input_tokens,
        cache_write_tokens,
        cost: None,
    }
}
