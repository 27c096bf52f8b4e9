use async_trait::async_trait;
use jiff::Timestamp;
use moratus_core::decide::Failure;
use moratus_core::locale::Locale;
use moratus_core::output::Hit;
use moratus_core::text::first_chars;
use moratus_store::DAY;
use moratus_store::{Settings, clock};
use moratus_tools::{Freshness, WebSearch};
use serde::Deserialize;
use url::Url;

use super::{Engine, Results};
use crate::hits;
use crate::language::Language;
use crate::service::Service;

const MAX_QUERY_CHARS: usize = 300;
/// MediaWiki cannot filter by date, so more are asked for and the old ones dropped.
const HITS_TO_FILTER: usize = 50;

pub struct Wikipedia {
    service: Service,
    /// Another MediaWiki site, in place of every edition.
    site: Option<Url>,
}

#[derive(Deserialize)]
struct Reply {
    /// Absent when the reply is an error, which MediaWiki sends with status 200.
    query: Option<Query>,
}

#[derive(Deserialize)]
struct Query {
    search: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    title: String,
    #[serde(default)]
    snippet: String,
    #[serde(default)]
    timestamp: String,
}

impl Wikipedia {
    pub fn new(settings: &Settings) -> anyhow::Result<Wikipedia> {
        let site = settings.endpoint("MORATUS_SEARCH_URL", "")?;
        let english = edition(&Language::new(None, Locale::En));
        Ok(Wikipedia {
            service: Service::new(
                settings,
                site.as_ref().unwrap_or(&english),
                "Check MORATUS_SEARCH_URL",
            )?,
            site,
        })
    }
}

#[async_trait]
impl Engine for Wikipedia {
    async fn search(&self, search: &WebSearch, language: &Language) -> Result<Results, Failure> {
        let site = &self.site.clone().unwrap_or_else(|| edition(language));
        let count = search
            .freshness
            .map_or(search.max_results, |_| HITS_TO_FILTER);
        let request = self
            .service
            .client
            .get(under(site, ["w", "api.php"]))
            .query(&[
                ("action", "query"),
                ("list", "search"),
                ("srsearch", first_chars(&search.query, MAX_QUERY_CHARS)),
                ("srlimit", &count.to_string()),
                ("format", "json"),
                ("formatversion", "2"),
            ]);
        let reply: Reply = self.service.ask(request).await?;
        let articles = reply
            .query
            .ok_or_else(|| self.service.outage("it reported an error"))?
            .search;
        let fresh = articles.into_iter().filter(|article| {
            search
                .freshness
                .is_none_or(|period| was_edited_within(article, period))
        });
        let hits = fresh.map(|article| Hit {
            url: under(
                site,
                format!("wiki/{}", article.title.replace(' ', "_")).split('/'),
            )
            .into(),
            snippet: hits::text_of(&article.snippet),
            updated: hits::day_of(&article.timestamp),
            title: article.title,
            ..Hit::default()
        });
        Ok(hits.collect())
    }
}

fn edition(language: &Language) -> Url {
    let address = format!("https://{}.wikipedia.org/", language.code());
    Url::parse(&address).expect("a language is a few letters")
}

fn under<'a>(site: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = site.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

fn was_edited_within(article: &Article, period: Freshness) -> bool {
    let days = match period {
        Freshness::Day => 1,
        Freshness::Week => 7,
        Freshness::Month => 31,
        Freshness::Year => 366,
    };
    let since = (clock::now() - DAY * days).seconds() as i64;
    article
        .timestamp
        .parse::<Timestamp>()
        .is_ok_and(|edited| edited.as_second() >= since)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_language_picks_an_edition_and_never_another_host() {
        for (tag, host) in [
            (None, "tr.wikipedia.org"),
            (Some("EN-gb"), "en.wikipedia.org"),
            (Some("ceb"), "ceb.wikipedia.org"),
            (Some("a.b/"), "tr.wikipedia.org"),
            (Some("x#"), "tr.wikipedia.org"),
        ] {
            let site = edition(&Language::new(tag, Locale::Tr));
            assert_eq!(site.host_str(), Some(host));
        }
    }
}
