//! One request to a search service, and what its failures mean.

use std::time::Duration;

use anyhow::Context;
use moratus_core::decide::Failure;
use moratus_core::problem::{Code, Problem};
use moratus_egress::{operator_client, retry_after};
use moratus_store::Settings;
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;
use url::Url;

const TIME_LIMIT: Duration = Duration::from_secs(15);
/// A user is waiting, so a longer pause is an outage to report and not to sit out.
const MAX_PAUSE: Duration = Duration::from_secs(20);

/// The address of a hosted service, and its key.
pub fn hosted(settings: &Settings, usual_base: &str, path: &str) -> anyhow::Result<(Url, String)> {
    let key = settings.key("MORATUS_SEARCH_KEY")?;
    let key = key.context("MORATUS_SEARCH_KEY is not set, and this search service needs it")?;
    let url = settings.endpoint("MORATUS_SEARCH_URL", path)?;
    Ok((
        url.map_or_else(|| Url::parse(&format!("{usual_base}/{path}")), Ok)?,
        key,
    ))
}

pub fn client(url: &Url) -> reqwest::Result<Client> {
    operator_client(url).timeout(TIME_LIMIT).build()
}

/// `advice` tells the operator what to check when the service refuses.
pub async fn ask<T: DeserializeOwned>(request: RequestBuilder, advice: &str) -> Result<T, Failure> {
    let response = request.send().await.map_err(|error| {
        tracing::warn!(error = ?error.without_url(), "the search service did not answer");
        outage("it did not answer")
    })?;
    let (status, retry_after) = (response.status().as_u16(), retry_after(&response));
    match status {
        200..300 => response
            .json()
            .await
            .map_err(|_| outage("its reply could not be read")),
        408 | 429 | 500.. if retry_after <= MAX_PAUSE => Err(Failure::Retryable {
            problem: unavailable(&format!("it answered HTTP {status}")),
            retry_after,
        }),
        _ => Err(Failure::Final(unavailable(&format!(
            "it answered HTTP {status}. {advice}"
        )))),
    }
}

pub fn outage(cause: &str) -> Failure {
    Failure::retryable(unavailable(cause))
}

fn unavailable(cause: &str) -> Problem {
    let message = format!(
        "The search service failed, which does not mean that there are no results: {cause}."
    );
    Problem::new(Code::ProviderError, message)
}
