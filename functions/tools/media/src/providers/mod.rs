//! The services that make media.

mod complaint;
mod fal;
mod openai;
mod replicate;
mod service;

use std::time::Duration;

use anyhow::{Result, bail};
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::problem::Problem;
use moratus_store::Settings;
use moratus_worker::WorkError;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::kinds::{Kind, Sort};
use service::{REQUEST_TIME, Service};

#[async_trait]
pub trait Provider: Send + Sync {
    /// The template of inputs for its recommended model of this kind.
    fn usual_inputs(&self) -> Value;

    fn wait_for_ticket(&self) -> Duration {
        REQUEST_TIME
    }

    async fn submit(&self, input: Map<String, Value>) -> Result<Started, Fault>;

    async fn look(&self, ticket: &Ticket) -> Result<JobStatus, Fault>;

    async fn cancel(&self, ticket: &Ticket) -> Result<(), Fault>;
}

/// Stored in the log, so a change to it is a change to the stored format.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    status_url: Url,
    result_url: Url,
    cancel_url: Url,
}

pub enum Started {
    /// With how many jobs are ahead, if the provider says.
    Queued(Box<Ticket>, Option<u64>),
    Done(Vec<String>),
}

pub enum JobStatus {
    Queued(Option<u64>),
    Running(Option<f64>),
    /// The addresses of the files, which may be `data:` URLs.
    Done(Vec<String>),
}

/// Sorted by whether the request may have been acted on. Two carry the wait that was asked for.
pub enum Fault {
    Untaken(Problem, Duration),
    Unanswered(Problem, Duration),
    Final(Problem),
}

impl From<Fault> for WorkError {
    fn from(fault: Fault) -> WorkError {
        match fault {
            Fault::Untaken(problem, _) | Fault::Unanswered(problem, _) => {
                Failure::retryable(problem).into()
            }
            Fault::Final(problem) => problem.into(),
        }
    }
}

pub fn from_settings(
    settings: &Settings,
    kind: &'static Kind,
    job_time: Duration,
) -> Result<Option<Box<dyn Provider>>> {
    let setting = kind.engine.setting;
    let Some(choice) = settings.text(setting) else {
        return Ok(None);
    };
    let service = |usual_base, scheme| Service::new(settings, kind, usual_base, scheme);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._:-".contains(c);
    let choice = choice.split_once('/');
    Ok(Some(
        match choice.filter(|(_, model)| model.chars().all(is_plain)) {
            Some(("fal", model)) if model.contains('/') => Box::new(fal::Fal {
                service: service("https://queue.fal.run", "Key")?,
                model: model.to_owned(),
            }),
            Some(("replicate", model)) if model.contains('/') => Box::new(replicate::Replicate {
                service: service("https://api.replicate.com", "Bearer")?,
                model: model.to_owned(),
                job_time,
            }),
            Some(("openai", model)) if kind.sort == Sort::Image && !model.is_empty() => {
                Box::new(openai::OpenAi {
                    service: service("https://api.openai.com/v1", "Bearer")?,
                    model: model.to_owned(),
                })
            }
            _ => bail!(
                "{setting} must be fal/OWNER/MODEL, replicate/OWNER/MODEL or, for images, openai/MODEL"
            ),
        },
    ))
}

/// A model's result may be an address, a list, or an object with the file in a field.
fn addresses(result: &Value, kind: &Kind) -> Vec<String> {
    match result {
        Value::String(text) if text.starts_with("http") || text.starts_with("data:") => {
            vec![text.clone()]
        }
        Value::Array(items) => items
            .iter()
            .flat_map(|item| addresses(item, kind))
            .collect(),
        Value::Object(_) => {
            let fields = kind.fields.iter().chain(&["url"]);
            let mut found = fields.map(|field| addresses(&result[field], kind));
            found.find(|urls| !urls.is_empty()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use moratus_tools::GenerateMusic;
    use serde_json::json;

    use super::*;
    use crate::Medium;

    #[test]
    fn the_file_is_found_in_each_usual_shape_of_result() {
        let url = "https://cdn.example/a";
        for result in [
            json!(url),
            json!(["Some lyrics", url]),
            json!({"audio": url}),
            json!({"image": {"url": "https://cdn.example/cover"}, "audio_file": {"url": url}}),
            json!({"audio": [{"url": url}], "audio_url": url}),
        ] {
            assert_eq!(addresses(&result, GenerateMusic::KIND), [url], "{result}");
        }
    }
}
