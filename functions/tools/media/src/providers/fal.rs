//! fal's queue.

use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::{Fault, JobStatus, Provider, Service, Started, Ticket, addresses};
use crate::kinds::Sort;

/// fal's copy is public to anyone with its address. A day allows for our being down.
const FILE_LIFE: (&str, &str) = (
    "x-fal-object-lifecycle-preference",
    r#"{"expiration_duration_seconds":86400}"#,
);

pub struct Fal {
    pub service: Service,
    pub model: String,
}

#[async_trait]
impl Provider for Fal {
    fn usual_inputs(&self) -> Value {
        match self.service.kind.sort {
            Sort::Image => json!({
                "prompt": "{prompt}",
                "image_size": {"width": "{width}", "height": "{height}"},
                "output_format": "png",
            }),
            Sort::Video => json!({
                "prompt": "{prompt}",
                "aspect_ratio": "{aspect_ratio}",
                "duration": "{seconds_as_text}",
            }),
            Sort::Music => json!({
                "prompt": "{prompt}",
                "music_length_ms": "{milliseconds}",
                "force_instrumental": "{instrumental}",
            }),
        }
    }

    async fn submit(&self, input: Map<String, Value>) -> Result<Started, Fault> {
        let service = &self.service;
        let request = service.request(Method::POST, &service.url(&self.model))?;
        let request = request.header(FILE_LIFE.0, FILE_LIFE.1).json(&input);
        let reply = service.ask(request).await?;
        let url = |field: &str| {
            let url = service.own_url(&reply[field]);
            url.ok_or_else(|| service.unanswered("named no job"))
        };
        let ticket = Ticket {
            status_url: url("status_url")?,
            result_url: url("response_url")?,
            cancel_url: url("cancel_url")?,
        };
        Ok(Started::Queued(
            ticket.into(),
            reply["queue_position"].as_u64(),
        ))
    }

    async fn look(&self, ticket: &Ticket) -> Result<JobStatus, Fault> {
        let service = &self.service;
        let request = service.request(Method::GET, &ticket.status_url)?;
        let report = service.ask(request).await?;
        match report["status"].as_str() {
            Some("IN_QUEUE") => Ok(JobStatus::Queued(report["queue_position"].as_u64())),
            Some("IN_PROGRESS") => Ok(JobStatus::Running(None)),
            // A failed job is completed too.
            Some("COMPLETED") if report["error"].is_null() => self.result(ticket).await,
            Some("COMPLETED") => Err(service.failed_job(&report)),
            _ => Err(service.unanswered("gave no known status")),
        }
    }

    async fn cancel(&self, ticket: &Ticket) -> Result<(), Fault> {
        let request = self.service.request(Method::PUT, &ticket.cancel_url)?;
        self.service.ask(request.body("")).await.map(drop)
    }
}

impl Fal {
    async fn result(&self, ticket: &Ticket) -> Result<JobStatus, Fault> {
        let service = &self.service;
        let request = service.request(Method::GET, &ticket.result_url)?;
        let reply = service.send(request).await?;
        // This is the model's own reply, replayed: its error would be the same next time.
        if reply.status >= 500 && !reply.body["detail"].is_null() {
            return Err(service.failed_job(&reply.body));
        }
        let result = service.judge(reply)?;
        // A filtered image comes back black, and as a success.
        let mut flags = result["has_nsfw_concepts"].as_array().into_iter().flatten();
        if flags.any(|flag| *flag == true) {
            return Err(service.failed_job(&json!({"error_type": "nsfw"})));
        }
        Ok(JobStatus::Done(addresses(&result, service.kind)))
    }
}
