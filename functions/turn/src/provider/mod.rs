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
mod stop_reason;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::fact::ModelUsed;
use moratus_core::limits::Usage;
use moratus_store::Settings;
use serde_json::{Map, Value};

use crate::markup::Filter;
use crate::prompt::{Prompt, Rules};

pub use errors::{malformed, overflow, refusal_of_images};

/// A reply with more is a model caught in a loop, and is not read to its end.
const MAX_STREAMED_CALLS: usize = 4096;
/// Anthropic's models must be given a cap on one reply. All current ones accept this much.
const MAX_REPLY_TOKENS: usize = 32_000;
/// A small machine can take minutes over a long prompt before the first token.
const MAX_SILENCE: Duration = Duration::from_secs(600);
const SMALL_CONTEXT_TOKENS: usize = 16_384;

pub struct Model {
    /// Its name and price in a run's log.
    pub used: ModelUsed,
    /// `PROVIDER/MODEL`.
    pub name: String,
    pub context_tokens: usize,
    /// Whether it is sent images.
    pub sees: bool,
    pub provider: Box<dyn Provider>,
    /// How long a step waits while it is rate-limited or down.
    pub patience: Duration,
    /// Whether its latest answer began inside reasoning that no tag had opened.
    pub reasons_unmarked: AtomicBool,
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
            // `moratus` serves the built-in model, and gives its address.
            "local" if settings.text("MORATUS_MODEL_URL").is_some() => {
                Box::new(chat::Chat::new(target, settings)?)
            }
            "openai" => Box::new(openai::OpenAi::new(target, settings)?),
            other => bail!(
                "MORATUS_MODEL names the provider `{other}`, which is not anthropic, bedrock, chat, openai or, under `moratus` only, local"
            ),
        };
        let name = name.to_owned();
        Ok(Some(Model {
            used: ModelUsed::default(),
            sees: settings.parsed("MORATUS_MODEL_VISION")?.unwrap_or(true)
                && !name.starts_with("local/"),
            name,
            context_tokens,
            provider,
            patience: settings.patience()?,
            reasons_unmarked: AtomicBool::new(false),
        }))
    }

    /// A small model does better with a short prompt and few choices.
    pub fn is_small(&self) -> bool {
        self.context_tokens <= SMALL_CONTEXT_TOKENS
    }

    /// Its decoder holds a string to its length and pattern, which keeps a small model on track.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with("local/")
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
    fn is_named(&self, parts: &[&str]) -> bool {
        let name = self.model.to_lowercase();
        parts.iter().any(|part| name.contains(part))
    }

    /// A request's body so far: the provider's defaults, overridden by the operator's options.
    fn body(&self, mut defaults: Value) -> Value {
        patch(&mut defaults, &self.options);
        defaults
    }
}

/// As JSON Merge Patch does: objects are merged, and `null` removes a field.
fn patch(body: &mut Value, options: &Map<String, Value>) {
    for (name, option) in options {
        match (option, &mut body[name]) {
            (Value::Object(fields), own @ Value::Object(_)) => patch(own, fields),
            (_, own) => own.clone_from(option),
        }
    }
    if let Value::Object(fields) = body {
        fields.retain(|_, value| !value.is_null());
    }
}

/// Takes a reply as it arrives, and so knows what one that fails has cost.
#[derive(Default)]
pub struct Sink {
    pub text: Filter,
    /// Past this, the reply is cut off.
    pub max_bytes: usize,
    /// Of text, reasoning and arguments.
    pub bytes: usize,
    pub usage: Option<Usage>,
    /// The model began to work on the prompt.
    pub was_taken: bool,
}

impl Sink {
    pub fn is_full(&self) -> bool {
        self.bytes > self.max_bytes
    }
}

#[async_trait]
pub trait Provider: Send + Sync {
    fn rules(&self) -> Rules;

    async fn complete(&self, prompt: &Prompt, sink: &mut Sink) -> Result<Completion, Failure>;
}

#[derive(Debug, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<RawCall>,
    pub opaque: Option<Value>,
    pub usage: Option<Usage>,
    /// It stopped at the model's cap on one reply, or at ours.
    pub cut_off: bool,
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
