//! OpenAI's images. They come in the reply to one long request, so there is no job to follow.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::{Fault, JobStatus, Provider, Service, Started, Ticket};

pub struct OpenAi {
    pub service: Service,
    pub model: String,
}

#[async_trait]
impl Provider for OpenAi {
    fn usual_inputs(&self) -> Value {
        json!({"prompt": "{prompt}", "size": "{width}x{height}"})
    }

    /// Hanging up is the only way to cancel.
    fn wait_for_ticket(&self) -> Duration {
        Duration::ZERO
    }

    async fn submit(&self, mut input: Map<String, Value>) -> Result<Started, Fault> {
        let service = &self.service;
        input.insert("model".into(), self.model.as_str().into());
        let request = service.request(Method::POST, &service.url("images/generations"))?;
        let request = request.timeout(service.kind.engine.tool.timeout);
        let reply = service.ask(request.json(&input)).await?;
        let images = reply["data"].as_array();
        let images = images.ok_or_else(|| service.unanswered("sent no image"))?;
        let urls = images
            .iter()
            .filter_map(|image| match image["b64_json"].as_str() {
                Some(encoded) => Some(format!("data:;base64,{encoded}")),
                None => image["url"].as_str().map(str::to_owned),
            });
        Ok(Started::Done(urls.collect()))
    }

    async fn look(&self, _: &Ticket) -> Result<JobStatus, Fault> {
        Err(self.service.moved())
    }

    async fn cancel(&self, _: &Ticket) -> Result<(), Fault> {
        Err(self.service.moved())
    }
}
