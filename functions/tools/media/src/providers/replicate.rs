//! Replicate's predictions.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::{Fault, JobStatus, Provider, Service, Started, Ticket, addresses};
use crate::kinds::Sort;

pub struct Replicate {
    pub service: Service,
    /// `OWNER/NAME`, with `:VERSION` unless it is an official model.
    pub model: String,
    pub job_time: Duration,
}

#[async_trait]
impl Provider for Replicate {
    fn usual_inputs(&self) -> Value {
        match self.service.kind.sort {
            Sort::Image => json!({
                "prompt": "{prompt}",
                "aspect_ratio": "{aspect_ratio}",
                "output_format": "png",
            }),
            Sort::Video => json!({
                "prompt": "{prompt}",
                "aspect_ratio": "{aspect_ratio}",
                "duration": "{seconds}",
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
        let (path, body) = match self.model.split_once(':') {
            Some((_, version)) => (
                "v1/predictions".to_owned(),
                json!({"version": version, "input": input}),
            ),
            None => (
                format!("v1/models/{}/predictions", self.model),
                json!({"input": input}),
            ),
        };
        // So that even a job whose id never reached us comes to an end.
        let limit = format!("{}m", self.job_time.as_secs().div_ceil(60));
        let request = service.request(Method::POST, &service.url(&path))?;
        let request = request.header("cancel-after", limit).json(&body);
        let reply = service.ask(request).await?;
        let id = reply["id"].as_str();
        let id = id.ok_or_else(|| service.unanswered("named no job"))?;
        let url = service.url(&format!("v1/predictions/{id}"));
        let ticket = Ticket {
            status_url: url.clone(),
            result_url: url,
            cancel_url: service.url(&format!("v1/predictions/{id}/cancel")),
        };
        Ok(Started::Queued(ticket.into(), None))
    }

    async fn look(&self, ticket: &Ticket) -> Result<JobStatus, Fault> {
        let service = &self.service;
        let request = service.request(Method::GET, &ticket.status_url)?;
        let report = service.ask(request).await?;
        match report["status"].as_str() {
            Some("starting") => Ok(JobStatus::Queued(None)),
            Some("processing") => Ok(JobStatus::Running(
                report["logs"].as_str().and_then(progress),
            )),
            Some("succeeded") => Ok(JobStatus::Done(addresses(&report["output"], service.kind))),
            Some("failed") => Err(service.failed_job(&report)),
            Some(status @ ("canceled" | "aborted")) => {
                Err(service.failed_job(&json!({"error": status})))
            }
            _ => Err(service.unanswered("gave no known status")),
        }
    }

    async fn cancel(&self, ticket: &Ticket) -> Result<(), Fault> {
        let request = self.service.request(Method::POST, &ticket.cancel_url)?;
        self.service.ask(request.body("")).await.map(drop)
    }
}

/// The last progress bar in a model's log, such as ` 40%|████      | 4/10`.
fn progress(logs: &str) -> Option<f64> {
    logs.rsplit(['\n', '\r']).find_map(|line| {
        let (percent, bar) = line.split_once('%')?;
        let percent: u8 = percent.trim().parse().ok()?;
        bar.trim_start()
            .starts_with('|')
            .then_some(f64::from(percent) / 100.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_progress_bar_gives_a_percentage() {
        let bars = "Using seed 7\n 10%|#   | 1/10\r 40%|##  | 4/10 [00:02<00:03]\nDecoding\n";
        assert_eq!(progress(bars), Some(0.4));
        assert_eq!(progress("50% off, as a poster\nLoading: 30%"), None);
    }
}
