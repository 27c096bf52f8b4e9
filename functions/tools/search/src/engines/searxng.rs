use anyhow::Context;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::output::Hit;
use moratus_core::text::one_line;
use moratus_store::Settings;
use moratus_tools::WebSearch;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Engine, Found, Results, site_operators};
use crate::language::Language;
use crate::service::Service;

const ADVICE: &str = "Check MORATUS_SEARCH_URL and any MORATUS_SEARCH_KEY, and that the instance allows the json format";
/// One or two of an instance's engines are often down.
const OUTAGE_FROM: usize = 3;
const MAX_ENGINES_NAMED: usize = 10;
const MAX_NAME_CHARS: usize = 40;

pub struct Searxng {
    service: Service,
    url: Url,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    results: Vec<Found>,
    #[serde(default)]
    unresponsive_engines: Vec<Value>,
}

impl Searxng {
    pub fn new(settings: &Settings) -> anyhow::Result<Searxng> {
        let url = settings.endpoint("MORATUS_SEARCH_URL", "search")?;
        let url = url.context("MORATUS_SEARCH_URL is not set, and searxng needs it")?;
        Ok(Searxng {
            service: Service::new(settings, &url, ADVICE)?,
            url,
            key: settings.key("MORATUS_SEARCH_KEY")?,
        })
    }
}

#[async_trait]
impl Engine for Searxng {
    async fn search(&self, search: &WebSearch, language: &Language) -> Result<Results, Failure> {
        let query = without_commands(&search.query) + &site_operators(search);
        let mut request = self.service.client.get(self.url.clone());
        request = request.query(&[
            ("q", query.as_str()),
            ("format", "json"),
            ("language", language.code()),
        ]);
        request = request.query(&[("time_range", search.freshness)]);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let reply: Reply = self.service.ask(request).await?;
        let down = reply.unresponsive_engines.iter().take(MAX_ENGINES_NAMED);
        let names = down.filter_map(|engine| engine.get(0).unwrap_or(engine).as_str());
        let engines_down = Vec::from_iter(names.map(|name| one_line(name, MAX_NAME_CHARS)));
        // SearXNG answers 200 even when every engine failed, and does not list those that worked.
        if reply.results.is_empty() && engines_down.len() >= OUTAGE_FROM {
            let cause = format!("its engines did not answer ({})", engines_down.join(", "));
            return Err(self.service.outage(&cause));
        }
        let hits = reply.results.into_iter().map(Hit::from).collect();
        Ok(Results { hits, engines_down })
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
