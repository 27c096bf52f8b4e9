use async_trait::async_trait;
use moratus_core::decide::Failure;
use moratus_core::output::Hit;
use moratus_core::text::first_chars;
use moratus_store::Settings;
use moratus_tools::{Freshness, WebSearch};
use reqwest::header::ACCEPT;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Engine, Results, site_operators};
use crate::hits;
use crate::language::Language;
use crate::service::{self, Service};

const MAX_QUERY_CHARS: usize = 400;
const MAX_QUERY_WORDS: usize = 50;
/// A search costs the same at any size, and duplicates are merged afterwards.
const COUNT: &str = "20";
const LANGUAGES: &str = "ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv \
    ml mr ms nb nl pa pl ro ru sk sl sr sv ta te th tr uk vi";

pub struct Brave {
    service: Service,
    url: Url,
    key: String,
}

#[derive(Deserialize)]
struct Reply {
    /// Absent when nothing matches.
    web: Option<Web>,
}

#[derive(Deserialize)]
struct Web {
    #[serde(default)]
    results: Vec<Found>,
}

#[derive(Deserialize)]
struct Found {
    url: Option<String>,
    title: Option<String>,
    description: Option<String>,
    /// A date, in spite of its name.
    #[serde(default)]
    page_age: Value,
}

impl Brave {
    pub fn new(settings: &Settings) -> anyhow::Result<Brave> {
        let (service, url, key) = service::hosted(
            settings,
            "https://api.search.brave.com",
            "res/v1/web/search",
        )?;
        Ok(Brave { service, url, key })
    }
}

#[async_trait]
impl Engine for Brave {
    async fn search(&self, search: &WebSearch, language: &Language) -> Result<Results, Failure> {
        let freshness = search.freshness.map(|freshness| match freshness {
            Freshness::Day => "pd",
            Freshness::Week => "pw",
            Freshness::Month => "pm",
            Freshness::Year => "py",
        });
        let request = self
            .service
            .client
            .get(self.url.clone())
            .header("x-subscription-token", &self.key)
            .header(ACCEPT, "application/json")
            .query(&[("q", query(search).as_str()), ("count", COUNT)])
            .query(&[("search_lang", search_lang(language))])
            .query(&[("text_decorations", "false"), ("result_filter", "web")])
            .query(&[
                ("country", language.is_turkish().then_some("TR")),
                ("freshness", freshness),
            ]);
        let reply: Reply = self.service.ask(request).await?;
        let found = reply.web.into_iter().flat_map(|web| web.results);
        // Entities stay escaped even with decorations off.
        let hits = found.map(|found| Hit {
            title: hits::text_of(&found.title.unwrap_or_default()),
            url: found.url.unwrap_or_default(),
            snippet: hits::text_of(&found.description.unwrap_or_default()),
            published: found.page_age.as_str().and_then(hits::day_of),
            ..Hit::default()
        });
        Ok(hits.collect())
    }
}

/// Brave has codes of its own for a few languages, and refuses one that it does not know.
fn search_lang(language: &Language) -> Option<&str> {
    match language.code() {
        "ja" => Some("jp"),
        "no" => Some("nb"),
        "pt" => Some("pt-br"),
        "zh" => Some("zh-hans"),
        code => LANGUAGES.split(' ').find(|known| *known == code),
    }
}

/// Brave refuses a longer query. Operators that do not fit are left to the filter on the results.
fn query(search: &WebSearch) -> String {
    let words: Vec<&str> = search
        .query
        .split_whitespace()
        .take(MAX_QUERY_WORDS)
        .collect();
    let plain = first_chars(&words.join(" "), MAX_QUERY_CHARS).to_owned();
    let whole = format!("{plain}{}", site_operators(search));
    let fits =
        whole.chars().count() <= MAX_QUERY_CHARS && whole.split(' ').count() <= MAX_QUERY_WORDS;
    if fits { whole } else { plain }
}
