//! Fetches a page through the guard, asking `robots.txt` before every hop.

mod robots;
#[cfg(test)]
mod tests;

use std::time::Duration;

use moratus_core::output::page_address;
use moratus_core::problem::{Code, Problem, Reason};
use moratus_egress::{Client, Cookies, FetchError, Hop, Response};
use moratus_extract::html::Refresh;
use moratus_extract::{Document, Input, SNIFFED_BYTES, byte_limit};
use tokio::time::{Instant, timeout_at};
use url::Url;

use robots::Robots;

/// For all of it: `robots.txt`, redirects, refreshes and the body.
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

    /// Reads the page that `url` leads to, and gives its address. The outer error is `parse`'s own.
    pub async fn read<Parsing>(
        &self,
        mut url: Url,
        parse: impl Fn(Input) -> Parsing,
    ) -> anyhow::Result<Result<(Document, Url), Problem>>
    where
        Parsing: Future<Output = anyhow::Result<Result<Document, Problem>>>,
    {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut cookies = Cookies::default();
        for _ in 0..=MAX_REDIRECTS {
            let before = cookies.clone();
            let (download, refresh) = match self.hop(&url, deadline, &mut cookies).await {
                Ok(Fetched::Body(download, refresh)) => (download, refresh),
                Ok(Fetched::Redirect(next)) => {
                    url = next;
                    continue;
                }
                Err(problem) => return Ok(Err(problem)),
            };
            let mut parsed = parse(*download).await?;
            let (text, in_page) = match &mut parsed {
                Ok(document) => (document.text.as_str(), document.redirect.take()),
                Err(problem) if problem.code == Code::NoText => ("", None),
                Err(problem) => return Ok(Err(problem.clone())),
            };
            let next = refresh
                .and_then(|refresh| refresh.redirect_from(text))
                .or(in_page);
            // Only a new cookie can make a page that reloads itself say something else.
            let leads_on = |next: &Url| {
                page_address(next.as_str()) != page_address(url.as_str()) || cookies != before
            };
            match (next.filter(leads_on), parsed) {
                (Some(next), _) => url = next,
                (None, Ok(document)) if document.text.is_empty() => {
                    return Ok(Err(Problem::new(
                        Code::NoText,
                        "The page has no text, and only reloads itself.",
                    )));
                }
                (None, parsed) => return Ok(parsed.map(|document| (document, url))),
            }
        }
        Ok(Err(problem(FetchError::TooManyRedirects)))
    }

    async fn hop(
        &self,
        url: &Url,
        deadline: Instant,
        cookies: &mut Cookies,
    ) -> Result<Fetched, Problem> {
        let permitted = timeout_at(deadline, self.robots.permit(self.client, url)).await;
        permitted.map_err(|_| problem(FetchError::Timeout))??;
        let hop = self.client.hop(url.as_str(), deadline, Some(cookies)).await;
        let response = match hop.map_err(problem)? {
            Hop::Redirect(next) => return Ok(Fetched::Redirect(next)),
            Hop::Response(response) => response.successful().map_err(problem)?,
        };
        let refresh = response
            .refresh()
            .and_then(|value| Refresh::parse(&value, url));
        let content_type = response.content_type().unwrap_or_default();
        let body = read_body(response, &content_type).await?.into();
        let download = Input {
            url: url.clone(),
            content_type,
            body,
        };
        Ok(Fetched::Body(Box::new(download), refresh))
    }
}

enum Fetched {
    Redirect(Url),
    Body(Box<Input>, Option<Refresh>),
}

/// Its first bytes say whether, and how far, it is worth reading.
async fn read_body(mut response: Response, content_type: &str) -> Result<Vec<u8>, Problem> {
    let (mut body, mut limit) = (Vec::new(), None);
    while let Some(piece) = response
        .piece(limit.unwrap_or(usize::MAX))
        .await
        .map_err(problem)?
    {
        body.extend_from_slice(&piece);
        if limit.is_none() && body.len() >= SNIFFED_BYTES {
            limit = Some(byte_limit(content_type, &body)?);
        }
    }
    Ok(body)
}

fn problem(error: FetchError) -> Problem {
    let code = match error {
        FetchError::Blocked(_) => Code::BlockedAddress,
        FetchError::Timeout => Code::Timeout,
        FetchError::TooLarge { .. } => Code::TooLarge,
        _ => Code::FetchFailed,
    };
    let problem = Problem::new(code, error.to_string());
    match error {
        FetchError::Status(408 | 429 | 500..) | FetchError::Failed(_) => {
            problem.because(Reason::SiteDown)
        }
        _ => problem,
    }
}
