//! OpenAI's Responses API, with nothing stored on their side.

mod reply;

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_store::Settings;
use serde_json::{Value, json};

use super::blocks::{Said, replay};
use super::sse::{self, Endpoint};
use super::{Completion, Provider, Sink, Target, errors};
use crate::message::{Content, Image, Message};
use crate::prompt::{Prompt, Rules, is_plain_id};
pub use reply::Reply;

pub struct OpenAi {
    endpoint: Endpoint,
    target: Target,
    /// Until the server says otherwise. A model's name does not tell.
    may_reason: AtomicBool,
}

impl OpenAi {
    pub(super) fn new(target: Target, settings: &Settings) -> Result<OpenAi> {
        let endpoint = Endpoint::new(settings, "responses", Some("https://api.openai.com/v1"))?;
        Ok(OpenAi {
            endpoint,
            target,
            may_reason: AtomicBool::new(true),
        })
    }

    fn body(&self, prompt: &Prompt) -> Value {
        let mut defaults = json!({"store": false});
        if self.may_reason.load(Ordering::Relaxed) {
            defaults["include"] = json!(["reasoning.encrypted_content"]);
        }
        if !prompt.cache_key.is_empty() {
            defaults["prompt_cache_key"] = prompt.cache_key.as_str().into();
        }
        let mut body = self.target.body(defaults);
        body["model"] = self.target.model.as_str().into();
        body["stream"] = true.into();
        if !prompt.tools.is_empty() {
            // Strict mode would refuse optional arguments, and the gate checks every call anyway.
            let tools = prompt.tools.iter().map(|tool| {
                json!({
                    "type": "function", "name": tool.name, "description": tool.description,
                    "parameters": tool.schema, "strict": false,
                })
            });
            body["tools"] = tools.collect();
            if let Some(choice) = prompt.tool_choice() {
                body["tool_choice"] = choice.into();
            }
        }
        body["instructions"] = prompt.system.as_str().into();
        body["input"] = prompt.messages.iter().flat_map(items).collect();
        body
    }
}

#[async_trait]
impl Provider for OpenAi {
    fn rules(&self) -> Rules {
        Rules {
            is_valid_id: is_plain_id,
            calls_need_tools: false,
            when_history_changed: |_| None,
        }
    }

    async fn complete(&self, prompt: &Prompt, sink: &mut Sink) -> Result<Completion, Failure> {
        let request = || self.endpoint.post_with_bearer(&self.body(prompt));
        let result = sse::complete::<Reply>(request(), sink).await;
        let is_refused =
            |failure| errors::is_rejected_for(failure, "encrypted content is not supported");
        if !result.as_ref().is_err_and(is_refused) {
            return result;
        }
        self.may_reason.store(false, Ordering::Relaxed);
        sse::complete::<Reply>(request(), sink).await
    }
}

fn items(message: &Message) -> Vec<Value> {
    let (said, calls) = match message {
        Message::User(text) => return vec![json!({"role": "user", "content": text})],
        Message::Notice(text) => return vec![json!({"role": "user", "content": text})],
        Message::Images(images) => {
            let parts = Image::contents(images).map(|content| match content {
                Content::Text(text) => json!({"type": "input_text", "text": text}),
                Content::Image(image) => {
                    json!({"type": "input_image", "image_url": image.data_url(), "detail": "auto"})
                }
            });
            return vec![json!({"role": "user", "content": Value::from_iter(parts)})];
        }
        Message::Assistant {
            text,
            calls,
            opaque,
        } => (replay(text, calls, opaque.value.as_ref()), calls),
    };
    let said = said.into_iter().map(|block| match block {
        Said::Text { text, label: None } => json!({"role": "assistant", "content": text}),
        Said::Text { text, label } => json!({"role": "assistant", "content": text, "phase": label}),
        Said::Call(call) => json!({
            "type": "function_call", "call_id": call.id, "name": call.name,
            "arguments": call.arguments.to_string(),
        }),
        Said::Own(item) => item,
    });
    let results = calls.iter().map(
        |call| json!({"type": "function_call_output", "call_id": call.id, "output": call.result}),
    );
    said.chain(results).collect()
}
