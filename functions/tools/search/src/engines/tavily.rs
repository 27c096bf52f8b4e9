use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::output::Hit;
use moratus_store::Settings;
use moratus_tools::WebSearch;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Engine, Found, Results};
use crate::language::Language;
use crate::service::{self, Service};

pub struct Tavily {
    service: Service,
    url: Url,
    key: String,
}

#[derive(Deserialize)]
struct Reply {
    results: Vec<Found>,
}

impl Tavily {
    pub fn new(settings: &Settings) -> anyhow::Result<Tavily> {
        let (service, url, key) = service::hosted(settings, "https://api.tavily.com", "search")?;
        Ok(Tavily { service, url, key })
    }
}

#[async_trait]
impl Engine for Tavily {
    async fn search(&self, search: &WebSearch, language: &Language) -> Result<Results, Failure> {
        let mut body = json!({"query": search.query, "max_results": search.max_results, "search_depth": "basic"});
        for (name, value) in [
            ("time_range", json!(search.freshness)),
            ("include_domains", json!(search.domains)),
            // A country's sites rank higher, and pages in other languages are still found.
            ("country", json!(language.is_turkish().then_some("turkey"))),
            ("language", json!(language.code())),
            ("include_published_date", json!(true)),
        ] {
            if !value.is_null() {
                body[name] = value;
            }
        }
        let request = self
            .service
            .client
            .post(self.url.clone())
            .bearer_auth(&self.key)
            .json(&body);
        let reply: Reply = self.service.ask(request).await?;
        Ok(reply.results.into_iter().map(Hit::from).collect())
    }
}
