//! The cookies of one read, by RFC 6265.

use std::cmp::Reverse;

use cookie::Cookie;
use cookie::time::OffsetDateTime;
use reqwest::header::{HeaderMap, HeaderValue, SET_COOKIE};
use url::Url;

const MAX_COOKIES: usize = 50;
const MAX_COOKIE_BYTES: usize = 4096;
/// Servers refuse a longer header.
const MAX_TOTAL_BYTES: usize = 8000;

/// A read takes seconds, so a cookie that was alive when it came stays so.
#[derive(Clone, Default, PartialEq)]
pub struct Cookies(Vec<Stored>);

#[derive(Clone, PartialEq)]
struct Stored {
    name: String,
    value: String,
    host: String,
    for_subdomains: bool,
    path: String,
    secure: bool,
}

impl Cookies {
    pub(crate) fn keep(&mut self, url: &Url, headers: &HeaderMap) {
        let lines = headers.get_all(SET_COOKIE).iter();
        let lines = lines.filter(|line| line.len() <= MAX_COOKIE_BYTES);
        for cookie in
            lines.filter_map(|line| Cookie::parse(str::from_utf8(line.as_bytes()).ok()?).ok())
        {
            let Some(new) = Stored::new(&cookie, url) else {
                continue;
            };
            self.0.retain(|old| {
                (&old.name, &old.host, &old.path) != (&new.name, &new.host, &new.path)
            });
            let bytes = self
                .0
                .iter()
                .chain([&new])
                .map(|cookie| cookie.name.len() + cookie.value.len() + 3);
            if !is_expired(&cookie)
                && self.0.len() < MAX_COOKIES
                && bytes.sum::<usize>() <= MAX_TOTAL_BYTES
            {
                self.0.push(new);
            }
        }
    }

    pub(crate) fn header_for(&self, url: &Url) -> Option<HeaderValue> {
        let mut sent = Vec::from_iter(self.0.iter().filter(|cookie| cookie.is_for(url)));
        sent.sort_by_key(|cookie| Reverse(cookie.path.len()));
        let pairs = sent
            .iter()
            .map(|cookie| format!("{}={}", cookie.name, cookie.value));
        let header = HeaderValue::from_str(&Vec::from_iter(pairs).join("; ")).ok();
        header.filter(|header| !header.is_empty())
    }
}

impl Stored {
    /// `None` for a cookie that this address may not set.
    fn new(cookie: &Cookie, url: &Url) -> Option<Stored> {
        let host = url.host_str()?;
        let domain = cookie
            .domain()
            .filter(|domain| !domain.is_empty())
            .map(str::to_ascii_lowercase);
        // Neither an IP address nor a public suffix such as `co.uk` is a site with subdomains.
        let site = domain
            .as_ref()
            .filter(|domain| url.domain().is_some() && psl::domain_str(domain).is_some());
        let may_set = domain.as_ref().is_none_or(|domain| {
            domain == host
                || site.is_some()
                    && is_under(host, domain)
                    && psl::domain_str(domain) == psl::domain_str(host)
        });
        let secure = cookie.secure() == Some(true);
        let folder = url
            .path()
            .rsplit_once('/')
            .map(|(folder, _)| folder)
            .filter(|folder| !folder.is_empty());
        let path = cookie
            .path()
            .filter(|path| path.starts_with('/'))
            .or(folder);
        (may_set && (!secure || url.scheme() == "https")).then(|| Stored {
            name: cookie.name().to_owned(),
            value: cookie.value().to_owned(),
            host: site.map_or(host, String::as_str).to_owned(),
            for_subdomains: site.is_some(),
            path: path.unwrap_or("/").to_owned(),
            secure,
        })
    }

    fn is_for(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let below = url.path().strip_prefix(&self.path);
        (host == self.host || self.for_subdomains && is_under(host, &self.host))
            && below.is_some_and(|below| {
                below.is_empty() || below.starts_with('/') || self.path.ends_with('/')
            })
            && (!self.secure || url.scheme() == "https")
    }
}

fn is_under(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain)
        .is_some_and(|subdomain| subdomain.ends_with('.'))
}

fn is_expired(cookie: &Cookie) -> bool {
    match cookie.max_age() {
        Some(age) => !age.is_positive(),
        None => cookie
            .expires_datetime()
            .is_some_and(|end| end <= OffsetDateTime::now_utc()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(set_at: &str, lines: &[&str], to: &str) -> String {
        let headers = lines.iter().map(|line| (SET_COOKIE, line.parse().unwrap()));
        let mut cookies = Cookies::default();
        cookies.keep(&set_at.parse().unwrap(), &HeaderMap::from_iter(headers));
        let header = cookies.header_for(&to.parse().unwrap());
        header.map_or(String::new(), |header| header.to_str().unwrap().into())
    }

    #[test]
    fn a_cookie_goes_only_where_its_rules_allow() {
        for (rules, to, is_sent) in [
            ("", "http://www.shop.co.uk/a/c", true),
            ("", "https://www.shop.co.uk/ab", false),
            ("Path=/", "https://www.shop.co.uk/ab", true),
            ("Path=/", "https://x.www.shop.co.uk/", false),
            ("Domain=.Shop.co.uk", "https://pay.shop.co.uk/a", true),
            ("Domain=shop.co.uk", "https://myshop.co.uk/a", false),
            ("Domain=co.uk", "https://bank.co.uk/a", false),
            ("Domain=bank.co.uk", "https://bank.co.uk/a", false),
            ("Secure", "https://www.shop.co.uk/a", true),
            ("Secure", "http://www.shop.co.uk/a", false),
            ("Max-Age=0", "https://www.shop.co.uk/a", false),
            (
                "Expires=Thu, 01 Jan 1970 00:00:00 GMT",
                "https://www.shop.co.uk/a",
                false,
            ),
        ] {
            let header = sent(
                "https://www.shop.co.uk/a/b",
                &[&format!("n=1; {rules}")],
                to,
            );
            assert_eq!(header == "n=1", is_sent, "{rules} to {to}");
        }
        assert_eq!(
            sent("http://1.2.3.4/", &["n=1; Domain=3.4"], "http://9.9.3.4/"),
            ""
        );
    }

    #[test]
    fn cookies_are_replaced_and_bounded() {
        let site = "https://a.org/";
        assert_eq!(
            sent(site, &["a=1", "b=2", "a=3", "b=; Max-Age=0"], site),
            "a=3"
        );
        for (size, kept) in [(1, MAX_COOKIES), (3000, 2), (5000, 0)] {
            let lines = Vec::from_iter((0..80).map(|name| format!("c{name}={}", "x".repeat(size))));
            let header = sent(
                site,
                &Vec::from_iter(lines.iter().map(String::as_str)),
                site,
            );
            assert_eq!(header.matches('=').count(), kept);
        }
    }
}
