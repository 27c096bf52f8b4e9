//! Fetches a page through the guard, asking `robots.txt` before every hop.

mod robots;
#[cfg(test)]
mod tests;

use std::time::Duration;

use moratus_core::problem::{Code, Problem};
use moratus_egress::{Client, FetchError, Hop};
use moratus_extract::{Input, byte_limit};
use tokio::time::{Instant, timeout_at};
use url::Url;

use robots::Robots;

/// For all of it: `robots.txt`, redirects and the body.
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MAX_REDIRECTS: usize = 5;

/// Lives for one call, whose pages share each site's `robots.txt`.
pub struct Fetcher<'a> {
    client: &'a Client,
    robots: Robots,
}

impl Fetcher<'_> {
    pub fn new(client: &Client) -> Fetcher<'_> {
        Fetcher {
            client,
            robots: Robots::default(),
        }
    }

    pub async fn fetch(&self, mut url: Url) -> Result<Input, Problem> {
        let deadline = Instant::now() + TIME_LIMIT;
        for _ in 0..=MAX_REDIRECTS {
            let permitted = timeout_at(deadline, self.robots.permit(self.client, &url)).await;
            permitted.map_err(|_| problem(FetchError::Timeout))??;
            match self
                .client
                .hop(url.as_str(), deadline)
                .await
                .map_err(problem)?
            {
                Hop::Redirect(next) => url = next,
                Hop::Response(response) => {
                    let response = response.successful().map_err(problem)?;
                    let content_type = response.content_type().unwrap_or_default();
                    let body = response
                        .read(byte_limit(&content_type)?)
                        .await
                        .map_err(problem)?;
                    return Ok(Input {
                        url,
                        content_type,
                        body,
                    });
                }
            }
        }
        Err(problem(FetchError::TooManyRedirects))
    }
}

fn problem(error: FetchError) -> Problem {
    let code = match error {
        FetchError::Blocked(_) => Code::BlockedAddress,
        FetchError::Timeout => Code::Timeout,
        FetchError::TooLarge { .. } => Code::TooLarge,
        _ => Code::FetchFailed,
    };
    Problem::new(code, error.to_string())
}
