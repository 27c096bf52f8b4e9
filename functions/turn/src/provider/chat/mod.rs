//! Any server that speaks OpenAI's Chat Completions.

mod calls;
mod reply;
mod request;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_store::Settings;
use tokio::sync::mpsc::UnboundedSender;

use super::sse::{self, Endpoint};
use super::{Completion, Provider, Target};
use crate::prompt::{Prompt, Rules};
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
    /// Gemini and DeepSeek refuse a call without its signature or reasoning, after a compaction too.
    fn rules(&self) -> Rules {
        Rules::default()
    }

    async fn complete(
        &self,
        prompt: &Prompt,
        deltas: UnboundedSender<String>,
    ) -> Result<Completion, Failure> {
        let request = self
            .endpoint
            .post_with_bearer(&request::body(&self.target, prompt));
        sse::complete::<Reply>(request, deltas).await
    }
}
