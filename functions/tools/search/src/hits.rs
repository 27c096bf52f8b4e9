//! Makes any engine's hits fit to show: web addresses only, each once, short and plain.

use std::collections::HashMap;

use jiff::civil::Date;
use jiff::fmt::rfc2822;
use moratus_core::output::Hit;
use moratus_core::text::{first_chars, one_line, whole_words};
use moratus_tools::WebSearch;
use scraper::Html;
use url::Url;

const TITLE_CHARS: usize = 200;
const SNIPPET_CHARS: usize = 400;
const MAX_URL_BYTES: usize = 2048;
/// Added by whoever shared a link. They never change the page.
const TRACKING: [&str; 5] = ["utm_", "gclid", "fbclid", "msclkid", "srsltid"];

pub fn tidy(found: Vec<Hit>, search: &WebSearch) -> Vec<Hit> {
    let domains = search.domains.as_deref().unwrap_or_default();
    let is_wanted =
        |host: &str| domains.is_empty() || domains.iter().any(|domain| is_within(host, domain));
    let (mut hits, mut places) = (Vec::<Hit>::new(), HashMap::new());
    for hit in found {
        let url = Url::parse(&hit.url).ok().filter(is_web_address);
        let Some(url) = url.filter(|url| url.host_str().is_some_and(is_wanted)) else {
            continue;
        };
        let place = *places.entry(identity(&url)).or_insert(hits.len());
        if place == hits.len() {
            let title = Some(hit.title.as_str()).filter(|title| !title.trim().is_empty());
            hits.push(Hit {
                title: short(title.or(url.host_str()).unwrap_or_default(), TITLE_CHARS),
                url: url.into(),
                ..Hit::default()
            });
        }
        let merged = &mut hits[place];
        merged.published = merged.published.take().or(hit.published);
        merged.updated = merged.updated.take().or(hit.updated);
        let snippet = &mut merged.snippet;
        if !snippet.contains(hit.snippet.trim()) {
            *snippet = short(&format!("{snippet} {}", hit.snippet), SNIPPET_CHARS);
        }
    }
    hits.truncate(search.max_results);
    hits
}

/// One line of at most `count` characters, which does not end inside a number.
fn short(text: &str, count: usize) -> String {
    let line = one_line(text, 2 * count);
    if line.chars().count() <= count {
        return line;
    }
    let room = first_chars(&line, count - 1).len();
    format!("{}…", whole_words(&line, room))
}

/// The day of an ISO 8601 or RFC 2822 time, as `YYYY-MM-DD`.
pub fn day_of(time: &str) -> Option<String> {
    let iso = first_chars(time, 10).parse::<Date>().ok();
    let day = iso.or_else(|| Some(rfc2822::parse(time).ok()?.date()))?;
    // Some engines give the start of Unix time for a date that they do not know.
    (day != Date::constant(1970, 1, 1)).then(|| day.to_string())
}

/// Equal for the spellings under which engines list one page.
fn identity(url: &Url) -> String {
    let site = url.authority().trim_start_matches("www.");
    let pairs = url.query().unwrap_or_default().split('&');
    let query: Vec<&str> = pairs
        .filter(|pair| !pair.is_empty() && !TRACKING.iter().any(|name| pair.starts_with(name)))
        .collect();
    format!(
        "{site}{}?{}",
        url.path().trim_end_matches('/'),
        query.join("&")
    )
}

fn is_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES
}

fn is_within(host: &str, domain: &str) -> bool {
    let subdomain = host.strip_suffix(domain.strip_prefix("www.").unwrap_or(domain));
    subdomain.is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

/// For engines that mark matches up in HTML.
pub fn text_of(html: &str) -> String {
    Html::parse_fragment(html).root_element().text().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_snippet_does_not_end_in_a_part_of_a_number() {
        assert_eq!(
            short("The total was 2,236,457 checks", 20),
            "The total was …"
        );
    }

    #[test]
    fn a_date_is_a_day_or_nothing() {
        for time in [
            "2025-03-11",
            "2025-03-11T23:30:00-05:00",
            "Tue, 11 Mar 2025 17:00:00 GMT",
        ] {
            assert_eq!(day_of(time).as_deref(), Some("2025-03-11"), "{time}");
        }
        for time in ["", "2 days ago", "2025-13-01", "1970-01-01T00:00:00"] {
            assert_eq!(day_of(time), None, "{time}");
        }
    }

    #[test]
    fn only_distinct_web_pages_of_the_wanted_domains_remain() {
        let urls = [
            "javascript:alert(1)",
            "https://a.org/1",
            "https://a.org/1#top",
            "http://www.a.org/1/?utm_source=x",
            "https://nota.org/",
            "https://news.a.org/2",
            "https://a.org/3",
        ];
        let found = urls.map(|url| Hit {
            url: url.into(),
            ..Hit::default()
        });
        let search = serde_json::json!({"query": "q", "domains": ["a.org"], "max_results": 2});
        let hits = tidy(found.into(), &serde_json::from_value(search).unwrap());
        let urls: Vec<_> = hits.iter().map(|hit| hit.url.as_str()).collect();
        assert_eq!(urls, ["https://a.org/1", "https://news.a.org/2"]);
    }
}
