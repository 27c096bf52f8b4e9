//! One request to a search service, and what its failures mean.

use std::time::Duration;

use anyhow::Context;
use moratus_core::decide::Failure;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::one_line;
use moratus_egress::{operator_client, retry_after, user_agent};
use moratus_store::Settings;
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

const TIME_LIMIT: Duration = Duration::from_secs(15);
const MAX_REASON_CHARS: usize = 200;

/// A hosted service, its address and its key.
pub fn hosted(
    settings: &Settings,
    usual_base: &str,
    path: &str,
) -> anyhow::Result<(Service, Url, String)> {
    let key = settings.key("MORATUS_SEARCH_KEY")?;
    let key = key.context("MORATUS_SEARCH_KEY is not set, and this search service needs it")?;
    let url = settings.endpoint("MORATUS_SEARCH_URL", path)?;
    let url = url.map_or_else(|| Url::parse(&format!("{usual_base}/{path}")), Ok)?;
    let advice = "Check MORATUS_SEARCH_KEY and its plan, and any MORATUS_SEARCH_URL";
    Ok((Service::new(settings, &url, advice)?, url, key))
}

pub struct Service {
    pub client: Client,
    key: Option<String>,
    /// What the operator should check when the service refuses the key or the address.
    advice: &'static str,
    /// Shorter than for a model, since the run can go on without a search.
    patience: Duration,
}

impl Service {
    pub fn new(settings: &Settings, url: &Url, advice: &'static str) -> anyhow::Result<Service> {
        let agent = user_agent(settings.key("MORATUS_CONTACT")?.as_deref());
        let client = operator_client(url).user_agent(agent).timeout(TIME_LIMIT);
        Ok(Service {
            client: client.build()?,
            key: settings.key("MORATUS_SEARCH_KEY")?,
            advice,
            patience: settings.patience()? / 3,
        })
    }

    pub async fn ask<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Failure> {
        let response = request.send().await.map_err(|error| {
            tracing::warn!(error = ?error.without_url(), "the search service did not answer");
            self.outage("it did not answer")
        })?;
        let (status, retry_after) = (response.status().as_u16(), retry_after(&response));
        let answered = format!("it answered HTTP {status}");
        let cause = match status {
            200..300 => {
                let unreadable = |_| Failure::retryable(unavailable("its reply could not be read"));
                return response.json().await.map_err(unreadable);
            }
            408 | 429 | 500.. if retry_after <= self.patience => {
                return Err(self.busy(&answered, retry_after));
            }
            408 | 429 | 500.. => {
                format!("{answered}, and asks for {} seconds", retry_after.as_secs())
            }
            _ => {
                let reason = self.reason(&response.json().await.unwrap_or_default());
                let reason = reason.map(|it| format!(" ({it})")).unwrap_or_default();
                match status {
                    400 | 422 if !reason.is_empty() => format!("{answered}{reason}"),
                    _ => format!("{answered}{reason}. {}", self.advice),
                }
            }
        };
        Err(Failure::Final(unavailable(&cause)))
    }

    pub fn outage(&self, cause: &str) -> Failure {
        self.busy(cause, Duration::ZERO)
    }

    fn busy(&self, cause: &str, retry_after: Duration) -> Failure {
        Failure::Busy {
            problem: unavailable(cause),
            retry_after,
            patience: self.patience,
        }
    }

    /// Each service has its own place for it.
    fn reason(&self, body: &Value) -> Option<String> {
        let places = [
            "/error/detail",
            "/detail/error",
            "/error/info",
            "/error/message",
            "/error",
            "/detail",
            "/message",
        ];
        let reason = places
            .iter()
            .find_map(|place| body.pointer(place)?.as_str())?;
        let reason = self
            .key
            .as_ref()
            .map_or(reason.to_owned(), |key| reason.replace(key, "[hidden]"));
        Some(one_line(&reason, MAX_REASON_CHARS))
    }
}

fn unavailable(cause: &str) -> Problem {
    let message = format!(
        "The search service failed, which does not mean that there are no results: {cause}."
    );
    Problem::new(Code::ProviderError, message)
}
