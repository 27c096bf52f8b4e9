//! Sends requests to given addresses and nowhere else. Knows nothing of the policy.

use std::future::ready;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{HOST, HeaderValue};
use reqwest::redirect::Policy;
use rustls::ClientConfig;
use rustls::crypto::aws_lc_rs;
use rustls_platform_verifier::BuilderVerifierExt;
use url::{Position, Url};

use crate::{FetchError, SetupError};

/// How Moratus names itself to the sites that it reads.
pub const USER_AGENT: &str = concat!("Moratus/", env!("CARGO_PKG_VERSION"));

/// With the operator's address, by which a site can reach them. Wikimedia allows such a client twenty
/// times the requests.
pub fn user_agent(contact: Option<&str>) -> String {
    contact.map_or(USER_AGENT.to_owned(), |it| format!("{USER_AGENT} ({it})"))
}

/// Each request gets an HTTP client of its own, so that no connection outlives the check that
/// allowed it. The costly part, the root certificates, is loaded once and shared.
#[derive(Clone)]
pub(crate) struct Transport {
    tls: Arc<ClientConfig>,
    pub user_agent: String,
}

impl Transport {
    pub fn new() -> Result<Self, SetupError> {
        let mut tls = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .and_then(BuilderVerifierExt::with_platform_verifier)
            .map_err(SetupError)?
            .with_no_client_auth();
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self {
            tls: Arc::new(tls),
            user_agent: user_agent(None),
        })
    }

    /// `connect_time` is shared out among `addresses`, so that a dead one leaves time for the next.
    pub fn line(
        &self,
        url: &Url,
        addresses: Vec<SocketAddr>,
        connect_time: Duration,
        redirects: Policy,
    ) -> Result<Line, FetchError> {
        let target = addresses
            .first()
            .and_then(|&address| aim(url, address))
            .ok_or_else(|| FetchError::UnknownHost(url.host_str().unwrap_or_default().into()))?;
        let host = HeaderValue::from_str(&url[Position::BeforeHost..Position::AfterPort]);
        let rerouted = host.ok().filter(|_| target != *url);
        let http = reqwest::Client::builder()
            // A proxy would resolve the name again, out of the guard's sight.
            .no_proxy()
            .redirect(redirects)
            .dns_resolver(Pinned(addresses))
            .connect_timeout(connect_time)
            .tls_backend_preconfigured(ClientConfig::clone(&self.tls))
            .default_headers(rerouted.map(|host| (HOST, host)).into_iter().collect())
            .user_agent(&self.user_agent)
            .build()
            .map_err(FetchError::from_http)?;
        Ok(Line { http, target })
    }
}

/// A way to one checked address, for requests of any kind. Send `http` to `target` alone.
pub struct Line {
    pub http: reqwest::Client,
    pub target: Url,
}

/// Follows only what keeps the method, the body and the checked origin, as `/mcp` to `/mcp/` does.
pub(crate) fn within_origin() -> Policy {
    Policy::custom(|attempt| {
        let keeps_request = matches!(attempt.status().as_u16(), 307 | 308);
        match attempt.previous() {
            [first] | [first, _] if keeps_request && first.origin() == attempt.url().origin() => {
                attempt.follow()
            }
            _ => attempt.stop(),
        }
    })
}

/// reqwest takes a port and a literal IP address from the URL without asking its resolver, so they
/// are pinned in the URL. This changes nothing unless the address was rerouted.
fn aim(url: &Url, address: SocketAddr) -> Option<Url> {
    let mut target = url.clone();
    if url.domain().is_none() {
        target.set_ip_host(address.ip()).ok()?;
    }
    target.set_port(Some(address.port())).ok()?;
    Some(target)
}

/// Gives the same answer for any name, so that there is no second lookup to poison.
struct Pinned(Vec<SocketAddr>);

impl Resolve for Pinned {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses: Addrs = Box::new(self.0.clone().into_iter());
        Box::pin(ready(Ok(addresses)))
    }
}
