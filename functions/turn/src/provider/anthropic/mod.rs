//! Anthropic's Messages API.

mod reply;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_store::Settings;
use serde_json::{Value, json};

use super::blocks::{Spelling, alternating};
use super::sse::{self, Endpoint};
use super::{Completion, Provider, Sink, Target};
use crate::prompt::{Prompt, Rules, is_plain_id};
pub use reply::Reply;

const VERSION: &str = "2026-10-21";

const SPELLING: Spelling = Spelling {
    text: |text| json!({"type": "text", "text": text}),
    image: |image| json!({"type": "image", "source": {"type": "base64", "media_type": image.stored.media_type, "data": image.data}}),
    call: |call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}),
    result: |call| json!({"type": "tool_result", "tool_use_id": call.id, "content": call.result, "is_error": call.failed}),
};

pub struct Anthropic {
    endpoint: Endpoint,
    target: Target,
}

impl Anthropic {
    pub(super) fn new(target: Target, settings: &Settings) -> Result<Anthropic> {
        let endpoint = Endpoint::new(settings, "v1/messages", Some("https://api.anthropic.com"))?;
        Ok(Anthropic { endpoint, target })
    }

    fn body(&self, prompt: &Prompt) -> Value {
        // One cache mark follows the chat's end. The other keeps the start that all chats share.
        let mut body = self.target.body(json!({
            "max_tokens": self.target.reply_tokens,
            "cache_control": {"type": "ephemeral"},
        }));
        body["model"] = self.target.model.as_str().into();
        body["stream"] = true.into();
        if !prompt.tools.is_empty() {
            let tools = prompt.tools.iter().map(|tool| {
                json!({"name": tool.name, "description": tool.description, "input_schema": tool.schema})
            });
            body["tools"] = tools.collect();
            if prompt.must_answer {
                body["tool_choice"] = json!({"type": "none"});
            }
        }
        body["system"] = json!([{"type": "text", "text": prompt.system}]);
        if let Some(mark) = body.get("cache_control").cloned() {
            body["system"][0]["cache_control"] = mark;
        }
        body["messages"] = alternating(&prompt.messages, &SPELLING).into();
        body
    }
}

#[async_trait]
impl Provider for Anthropic {
    fn rules(&self) -> Rules {
        Rules {
            is_valid_id: is_plain_id,
            calls_need_tools: true,
            when_history_changed: |_| None,
        }
    }

    async fn complete(&self, prompt: &Prompt, sink: &mut Sink) -> Result<Completion, Failure> {
        let mut request = self
            .endpoint
            .post(&self.body(prompt))
            .header("anthropic-version", VERSION);
        if let Some(key) = &self.endpoint.key {
            request = request.header("x-api-key", key);
        }
        sse::complete::<Reply>(request, sink).await
    }
}
