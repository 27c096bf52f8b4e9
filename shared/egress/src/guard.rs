//! The policy: which URLs and resolved addresses may be opened. No I/O.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use url::{Host, Url};

use crate::origin::Origin;
use crate::{BadPair, Refusal, Verdict, classify};

/// Opens public addresses, and the `host:port` pairs that the operator listed (none by default).
#[derive(Clone, Debug, Default)]
pub struct Guard {
    allowed: Arc<[Origin]>,
}

impl FromStr for Guard {
    type Err = BadPair;

    /// Reads comma-separated `host:port` pairs that may be opened although they are not public.
    fn from_str(list: &str) -> Result<Self, BadPair> {
        let allowed = (1..)
            .zip(list.split(',').map(str::trim))
            .filter(|(_, pair)| !pair.is_empty())
            .map(|(position, pair)| Origin::from_pair(pair).ok_or(BadPair { position }))
            .collect::<Result<_, _>>()?;
        Ok(Self { allowed })
    }
}

impl Guard {
    /// Judges all that can be told from a URL's text. A name that passes may still be refused when
    /// [`Client`](crate::Client) resolves it.
    pub fn check(&self, url: &str) -> Result<Url, Refusal> {
        self.check_link(None, url)
    }

    /// Also opens the host and port of `url`, which the operator gave.
    pub fn trusting(&self, url: &Url) -> Guard {
        let allowed = self.allowed.iter().cloned().chain(Origin::of(url));
        Guard {
            allowed: allowed.collect(),
        }
    }

    /// Whether a secret may be sent there: over TLS, or to where the operator vouches for.
    pub fn is_confidential(&self, url: &Url) -> bool {
        url.scheme() == "https" || Origin::of(url).is_some_and(|at| self.allowed.contains(&at))
    }

    /// As [`Self::check`], for a link that may be relative to a `base` that has passed.
    pub(crate) fn check_link(&self, base: Option<&Url>, link: &str) -> Result<Url, Refusal> {
        let parsed = Url::options().base_url(base).parse(link);
        let url = parsed.map_err(|_| Refusal::Malformed)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Refusal::Scheme);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Refusal::Credentials);
        }
        let origin = Origin::of(&url).ok_or(Refusal::Malformed)?;
        if self.allowed.contains(&origin) {
            return Ok(url);
        }
        match &origin.host {
            Host::Domain(name) if is_localhost(name) => require_public(&origin, Verdict::Loopback)?,
            Host::Domain(_) => {}
            Host::Ipv6(ip) => self.check_address(&origin, (*ip).into())?,
            Host::Ipv4(ip) => {
                self.check_address(&origin, (*ip).into())?;
                // Parsers disagree on forms such as `010.0.0.1`, so what was meant is unknown.
                let inherited = base.is_some_and(|base| base.host() == url.host());
                if !inherited && written_host(link) != Some(&ip.to_string()) {
                    return Err(Refusal::NumericHost);
                }
            }
        }
        Ok(url)
    }

    /// Judges one address that `origin` leads to.
    pub(crate) fn check_address(&self, origin: &Origin, ip: IpAddr) -> Result<(), Refusal> {
        if self.allowed.contains(origin) {
            return Ok(());
        }
        require_public(origin, classify(ip))
    }
}

fn require_public(origin: &Origin, verdict: Verdict) -> Result<(), Refusal> {
    if verdict.is_public() {
        return Ok(());
    }
    let host = origin.host.to_string();
    Err(Refusal::NotPublic { host, verdict })
}

/// RFC 6761: `localhost` and every name under it are this machine.
fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

/// A link's host as it was typed, before the parser turned a number into dotted decimal.
fn written_host(link: &str) -> Option<&str> {
    let (_, rest) = link.trim().split_once("//")?;
    rest.split([':', '/', '\\', '?', '#']).next()
}
