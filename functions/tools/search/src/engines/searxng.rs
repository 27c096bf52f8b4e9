use anyhow::Context;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::output::Hit;
use moratus_store::Settings;
use moratus_tools::WebSearch;
use reqwest::Client;
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::{Engine, Found, site_operators};
use crate::language::Language;
use crate::service;

const ADVICE: &str = "Check MORATUS_SEARCH_URL, and that the instance allows the json format";

pub struct Searxng {
    client: Client,
    url: Url,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    results: Vec<Found>,
    #[serde(default)]
    unresponsive_engines: Vec<IgnoredAny>,
}

impl Searxng {
    pub fn new(settings: &Settings) -> anyhow::Result<Searxng> {
        let url = settings.endpoint("MORATUS_SEARCH_URL", "search")?;
        let url = url.context("MORATUS_SEARCH_URL is not set, and searxng needs it")?;
        Ok(Searxng {
            client: service::client(&url)?,
            url,
            key: settings.key("MORATUS_SEARCH_KEY")?,
        })
    }
}

#[async_trait]
impl Engine for Searxng {
    async fn search(&self, search: &WebSearch, language: &Language) -> Result<Vec<Hit>, Failure> {
        let query = without_commands(&search.query) + &site_operators(search);
        let mut request = self.client.get(self.url.clone());
        request = request.query(&[
            ("q", query.as_str()),
            ("format", "json"),
            ("language", language.code()),
        ]);
        request = request.query(&[("time_range", search.freshness)]);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let reply: Reply = service::ask(request, ADVICE).await?;
        // SearXNG answers 200 even when every engine behind it failed.
        if reply.results.is_empty() && !reply.unresponsive_engines.is_empty() {
            return Err(service::outage("its engines did not answer"));
        }
        Ok(reply.results.into_iter().map(Hit::from).collect())
    }
}

/// SearXNG reads a word that starts with `!`, `:` or `<` as a command, such as a redirect.
fn without_commands(query: &str) -> String {
    let words = query
        .split_whitespace()
        .map(|word| word.trim_start_matches(['!', ':', '<']));
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_query_stays_text() {
        assert_eq!(
            super::without_commands("!!g :de <3 hi! a:b"),
            "g de 3 hi! a:b"
        );
    }
}
