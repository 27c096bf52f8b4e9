//! The search services.

mod brave;
mod searxng;
mod tavily;
mod wikipedia;

use anyhow::bail;
use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::output::Hit;
use moratus_store::Settings;
use moratus_tools::WebSearch;
use serde::Deserialize;
use serde_json::Value;

use crate::hits;
use crate::language::Language;

pub struct Results {
    pub hits: Vec<Hit>,
    /// Of a service that asks several engines: those that did not answer.
    pub engines_down: Vec<String>,
}

impl FromIterator<Hit> for Results {
    fn from_iter<I: IntoIterator<Item = Hit>>(hits: I) -> Results {
        Results {
            hits: hits.into_iter().collect(),
            engines_down: Vec::new(),
        }
    }
}

#[async_trait]
pub trait Engine: Send + Sync {
    /// An empty list means that nothing matched. An outage is a failure.
    async fn search(&self, search: &WebSearch, language: &Language) -> Result<Results, Failure>;
}

pub fn from_settings(settings: &Settings) -> anyhow::Result<Box<dyn Engine>> {
    Ok(
        match settings.text("MORATUS_SEARCH").unwrap_or("wikipedia") {
            "brave" => Box::new(brave::Brave::new(settings)?),
            "tavily" => Box::new(tavily::Tavily::new(settings)?),
            "searxng" => Box::new(searxng::Searxng::new(settings)?),
            "wikipedia" => Box::new(wikipedia::Wikipedia::new(settings)?),
            _ => bail!("MORATUS_SEARCH must be brave, tavily, searxng or wikipedia"),
        },
    )
}

/// A result as SearXNG and Tavily spell it.
#[derive(Deserialize)]
struct Found {
    url: Option<String>,
    title: Option<String>,
    content: Option<String>,
    #[serde(default, alias = "publishedDate")]
    published_date: Value,
}

impl From<Found> for Hit {
    fn from(found: Found) -> Hit {
        Hit {
            title: found.title.unwrap_or_default(),
            url: found.url.unwrap_or_default(),
            snippet: found.content.unwrap_or_default(),
            published: found.published_date.as_str().and_then(hits::day_of),
            ..Hit::default()
        }
    }
}

/// What to add to a query, for engines that have no parameter for domains.
fn site_operators(search: &WebSearch) -> String {
    let sites = search
        .domains
        .iter()
        .flatten()
        .map(|host| format!(" site:{host}"));
    sites.collect::<Vec<_>>().join(" OR")
}
