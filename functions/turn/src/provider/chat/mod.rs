//! Any server that speaks OpenAI's Chat Completions.

mod calls;
mod reasoning;
mod reply;
mod request;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_store::Settings;

use super::sse::{self, Endpoint};
use super::{Completion, Provider, Sink, Target, errors};
use crate::prompt::{Prompt, Rules, is_short_id};
pub use reply::Reply;

pub struct Chat {
    endpoint: Endpoint,
    target: Target,
}

impl Chat {
    pub(super) fn new(target: Target, settings: &Settings) -> Result<Chat> {
        let endpoint = Endpoint::new(settings, "chat/completions", None)?;
        Ok(Chat { endpoint, target })
    }
}

#[async_trait]
impl Provider for Chat {
    /// Mistral, Ministral, Codestral and their kin take ids of one shape only.
    fn rules(&self) -> Rules {
        Rules {
            is_valid_id: match self.target.is_named(&["stral", "mixtral"]) {
                true => is_short_id,
                false => |_| true,
            },
            calls_need_tools: false,
            when_history_changed: reasoning::without_signed_blocks,
        }
    }

    async fn complete(&self, prompt: &Prompt, sink: &mut Sink) -> Result<Completion, Failure> {
        let request = |prompt| {
            self.endpoint
                .post_with_bearer(&request::body(&self.target, prompt))
        };
        let result = sse::complete::<Reply>(request(prompt), sink).await;
        let has_calls = prompt.messages.iter().any(|it| !it.calls().is_empty());
        let is_refused = |failure| {
            ["template", " role"]
                .iter()
                .any(|it| errors::is_rejected_for(failure, it))
        };
        if !has_calls || sink.was_taken || !result.as_ref().is_err_and(is_refused) {
            return result;
        }
        sse::complete::<Reply>(request(&request::with_calls_as_text(prompt)), sink).await
    }
}
