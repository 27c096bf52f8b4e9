//! The model, behind one interface for every provider.

mod anthropic;
mod bedrock;
mod blocks;
mod chat;
mod errors;
mod openai;
#[cfg(test)]
mod recordings;
mod sse;

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use moratus_store::Settings;
use serde_json::{Map, Value};
use tokio::sync::mpsc::UnboundedSender;

use crate::prompt::{Prompt, Rules};

pub use errors::overflow;

/// A reply with more is a model caught in a loop, and is not read to its end.
const MAX_STREAMED_CALLS: usize = 4096;
/// Anthropic's models must be given a cap on one reply. All current ones accept this much.
const MAX_REPLY_TOKENS: usize = 32_000;
const SMALL_CONTEXT_TOKENS: usize = 16_384;

pub struct Model {
    /// `PROVIDER/MODEL`.
    pub name: String,
    pub context_tokens: usize,
    pub provider: Box<dyn Provider>,
}

impl Model {
    pub fn from_settings(settings: &Settings) -> Result<Option<Model>> {
        let context_tokens =
            settings.number("MORATUS_MODEL_CONTEXT", 128_000, 1024..=100_000_000)? as usize;
        let Some(name) = settings.text("MORATUS_MODEL") else {
            return Ok(None);
        };
        let parts = name.split_once('/').filter(|(_, model)| !model.is_empty());
        let (provider, model) =
            parts.context("MORATUS_MODEL must be PROVIDER/MODEL, such as chat/llama3.3")?;
        let target = Target {
            model: model.to_owned(),
            reply_tokens: MAX_REPLY_TOKENS.min(context_tokens / 4),
            options: settings
                .parsed("MORATUS_MODEL_OPTIONS")?
                .unwrap_or_default(),
        };
        let provider: Box<dyn Provider> = match provider {
            "anthropic" => Box::new(anthropic::Anthropic::new(target, settings)?),
            "bedrock" => Box::new(bedrock::Bedrock::new(target, settings)?),
            "chat" => Box::new(chat::Chat::new(target, settings)?),
            "openai" => Box::new(openai::OpenAi::new(target, settings)?),
            other => bail!(
                "MORATUS_MODEL names the provider `{other}`, which is not anthropic, bedrock, chat, openai or, under `moratus` only, local"
            ),
        };
        let name = name.to_owned();
        Ok(Some(Model {
            name,
            context_tokens,
            provider,
        }))
    }

    /// A small model does better with a short prompt and few choices.
    pub fn is_small(&self) -> bool {
        self.context_tokens <= SMALL_CONTEXT_TOKENS
    }

    /// What a window found by overflowing holds for.
    pub fn with_window(&self) -> String {
        format!("{}@{}", self.name, self.context_tokens)
    }
}

/// What the operator chose.
struct Target {
    model: String,
    reply_tokens: usize,
    /// Additions to every request, since models differ in what they take.
    options: Map<String, Value>,
}

impl Target {
    /// A request's body so far: the provider's defaults, overridden by the operator's options.
    fn body(&self, mut defaults: Value) -> Value {
        for (name, value) in &self.options {
            defaults[name] = value.clone();
        }
        defaults
    }
}

#[async_trait]
pub trait Provider: Send + Sync {
    fn rules(&self) -> Rules;

    /// Sends each piece of text to `deltas` as it arrives.
    async fn complete(
        &self,
        prompt: &Prompt,
        deltas: UnboundedSender<String>,
    ) -> Result<Completion, Failure>;
}

#[derive(Debug, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<RawCall>,
    pub opaque: Option<Value>,
    pub usage: Option<Usage>,
    /// The model stopped at its cap on one reply.
    pub cut_off: bool,
}

impl Completion {
    /// A server may report none, and the token limits must still hold.
    pub(crate) fn usage_for(&self, prompt: &Prompt) -> Usage {
        let calls: usize = self.calls.iter().map(|call| call.arguments.len()).sum();
        let estimate = || Usage::estimate(prompt.bytes(), self.text.len() + calls);
        self.usage.unwrap_or_else(estimate)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct RawCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
    pub opaque: Option<Value>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}
