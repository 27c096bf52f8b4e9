//! Looks for given addresses in text.
//!
//! The match is exact but for the scheme, `www.`, a closing slash and a fragment left off. Any
//! more latitude would be room to spell a secret in.

use std::collections::HashSet;

use linkify::{LinkFinder, LinkKind};
use moratus_core::output::page_address;
use moratus_tools::with_scheme;
use url::{Position, Url};

const MAX_URL_BYTES: usize = 4096;

/// The addresses that have not been seen yet.
pub struct Sought(HashSet<String>);

impl Sought {
    pub fn new(urls: &[&str]) -> Sought {
        Sought(urls.iter().map(|url| identity(url)).collect())
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lacks(&self, url: &str) -> bool {
        self.0.contains(&identity(url))
    }

    pub fn see(&mut self, url: &str) {
        if !self.is_done() && url.len() <= MAX_URL_BYTES {
            let identity = identity(url);
            self.0.remove(page_address(&identity));
            self.0.remove(&identity);
        }
    }

    /// For Markdown and prose.
    pub fn scan(&mut self, text: &str) {
        if self.is_done() {
            return;
        }
        let mut finder = LinkFinder::new();
        finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false);
        finder.links(text).for_each(|link| self.see(link.as_str()));
        // A link's destination may end in punctuation that prose would not count as part of it.
        text.split("](")
            .skip(1)
            .filter_map(destination)
            .for_each(|url| self.see(url));
    }

    /// For what a person typed, where a Turkish suffix follows an apostrophe: `togg.com.tr'yi`.
    pub fn scan_typed(&mut self, text: &str) {
        self.scan(text);
        let parted = text.replace(",http", ", http").replace(";http", "; http");
        for word in parted.split_whitespace().filter(|word| word.contains('.')) {
            self.see(word);
            let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
            let stem = word.split(['\'', '’']).next().unwrap_or(word);
            self.see(stem.trim_end_matches(|c: char| !c.is_alphanumeric()));
        }
    }
}

/// The web addresses that a text gives in full.
pub fn links_in(text: &str) -> impl Iterator<Item = &str> {
    let links = LinkFinder::new().kinds(&[LinkKind::Url]).links(text);
    links
        .map(|it| it.as_str())
        .filter(|it| it.starts_with("http"))
}

/// The text up to the bracket that closes a Markdown link.
fn destination(rest: &str) -> Option<&str> {
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })?;
    Some(&rest[..end])
}

fn identity(address: &str) -> String {
    let Ok(url) = Url::parse(&with_scheme(address)) else {
        return address.to_owned();
    };
    let (site, path) = (url.authority(), url.path());
    let site = site.strip_prefix("www.").unwrap_or(site);
    let path = path.strip_suffix('/').unwrap_or(path);
    format!("{site}{path}{}", &url[Position::AfterPath..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_found(url: &str, typed: &str) -> bool {
        let mut sought = Sought::new(&[url]);
        sought.scan_typed(typed);
        sought.is_done()
    }

    #[test]
    fn an_address_is_found_as_people_and_pages_write_it() {
        for (url, text) in [
            ("https://www.togg.com.tr/", "Togg.com.tr'yi oku"),
            ("http://togg.com.tr/t10x", "“togg.com.tr/t10x’i” aç."),
            ("https://a.org/x", "https://a.org/x,https://b.org/y"),
            ("http://127.0.0.1:8080/a", "Bak: 127.0.0.1:8080/a, lütfen"),
            ("https://a.org/x?b=1&c=2", "(https://a.org/x?b=1&c=2#top)."),
            (
                "https://a.org/I%C4%9Fd%C4%B1r_(il)",
                "[şehir](https://a.org/Iğdır_(il)).",
            ),
            (
                "https://a.org/Apple_Inc.",
                "x[Apple](https://a.org/Apple_Inc.)y",
            ),
            ("https://a.org/x", r#"{"next":"https://a.org/x"}"#),
        ] {
            assert!(is_found(url, text), "{url} in {text}");
        }
    }

    #[test]
    fn nothing_can_be_added_to_one() {
        for url in [
            "https://a.org/x?q=secret",
            "https://a.org/x#secret",
            "https://a.org/x/secret",
            "https://secret.a.org/x",
            "https://secret@a.org/x",
            "https://a.org:1234/x",
            "https://a.org/%78",
            "https://a.org/X",
            "https://a.org/x//",
            "https://a.org/x.,.",
            "https://www.www.a.org/x",
            "https://a.org/",
        ] {
            assert!(!is_found(url, "See https://a.org/x now"), "{url}");
        }
    }
}
