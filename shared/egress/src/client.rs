//! Fetching: check, resolve, check again, connect, and the same for each redirect.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{COOKIE, HeaderMap};
use reqwest::redirect::Policy;
use tokio::time::{Instant, timeout, timeout_at};
use url::{Host, Url};

use crate::network::System;
use crate::origin::Origin;
use crate::transport::{Line, Transport, within_origin};
use crate::{Cookies, FetchError, Guard, Network, Refusal, Response, SetupError};

/// What one fetch may cost.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For the whole fetch: lookups, redirects and the body.
    pub time: Duration,
    /// Of the body, after decompression.
    pub bytes: usize,
    /// How many redirects are followed.
    pub redirects: usize,
}

/// A 2xx reply, read to its end.
#[derive(Clone, Debug)]
pub struct Fetched {
    /// Where the last redirect led.
    pub url: Url,
    pub content_type: Option<String>,
    pub body: Bytes,
}

/// The outcome of one request.
#[derive(Debug)]
pub enum Hop {
    /// An absolute URL that has passed [`Guard::check`]; its name is not yet resolved.
    Redirect(Url),
    Response(Response),
}

/// An HTTP client that connects only where its [`Guard`] allows. Build it once; clones are cheap.
#[derive(Clone)]
pub struct Client {
    guard: Guard,
    network: Arc<dyn Network>,
    transport: Transport,
}

impl Client {
    pub fn new(guard: Guard) -> Result<Self, SetupError> {
        Self::with_network(guard, Arc::new(System))
    }

    /// A client whose lookups and sockets go through `network`, for tests.
    pub fn with_network(guard: Guard, network: Arc<dyn Network>) -> Result<Self, SetupError> {
        Ok(Self {
            guard,
            network,
            transport: Transport::new()?,
        })
    }

    pub fn with_contact(mut self, contact: Option<&str>) -> Self {
        self.transport.user_agent = crate::user_agent(contact);
        self
    }

    /// Fetches `url`, following redirects.
    pub async fn get(&self, url: &str, limits: Limits) -> Result<Fetched, FetchError> {
        let (url, response) = self.open(url, limits).await?;
        Ok(Fetched {
            url,
            content_type: response.content_type(),
            body: response.read(limits.bytes).await?,
        })
    }

    /// Follows redirects to a 2xx reply, and leaves its body unread. Gives where they led.
    pub async fn open(&self, url: &str, limits: Limits) -> Result<(Url, Response), FetchError> {
        let deadline = Instant::now() + limits.time;
        let mut url = self.guard.check(url)?;
        for _ in 0..=limits.redirects {
            match self.hop(url.as_str(), deadline, None).await? {
                Hop::Redirect(next) => url = next,
                Hop::Response(response) => return Ok((url, response.successful()?)),
            }
        }
        Err(FetchError::TooManyRedirects)
    }

    /// Makes one checked GET request and follows no redirect, for a caller with work to do between
    /// hops. `deadline` also bounds [`Response::read`].
    pub async fn hop(
        &self,
        url: &str,
        deadline: Instant,
        cookies: Option<&mut Cookies>,
    ) -> Result<Hop, FetchError> {
        let url = self.guard.check(url)?;
        let cookie = cookies
            .as_ref()
            .and_then(|cookies| cookies.header_for(&url));
        let sending = async {
            let addresses = self.checked_addresses(&url).await?;
            let time_left = deadline.saturating_duration_since(Instant::now());
            let line = self
                .transport
                .line(&url, addresses, time_left, Policy::none())?;
            let headers = HeaderMap::from_iter(cookie.map(|cookie| (COOKIE, cookie)));
            let sent = line.http.get(line.target).headers(headers).send().await;
            sent.map_err(FetchError::from_http)
        };
        let reply = timeout_at(deadline, sending)
            .await
            .map_err(|_| FetchError::Timeout)??;
        if let Some(cookies) = cookies {
            cookies.keep(&url, reply.headers());
        }
        let response = Response::new(reply, deadline);
        Ok(match response.redirect() {
            Some(link) => Hop::Redirect(self.guard.check_link(Some(&url), &link)?),
            None => Hop::Response(response),
        })
    }

    /// Checks and resolves `url` once, for a caller that speaks a protocol of its own there.
    pub async fn line(&self, url: &str, connect_time: Duration) -> Result<Line, FetchError> {
        self.line_with(url, connect_time, within_origin()).await
    }

    /// Makes one checked POST request, follows no redirect, and gives the reply's status.
    pub async fn post(
        &self,
        url: &str,
        headers: HeaderMap,
        body: String,
        time: Duration,
    ) -> Result<u16, FetchError> {
        let sending = async {
            let line = self.line_with(url, time, Policy::none()).await?;
            let sent = line
                .http
                .post(line.target)
                .headers(headers)
                .body(body)
                .send()
                .await;
            Ok(sent.map_err(FetchError::from_http)?.status().as_u16())
        };
        timeout(time, sending)
            .await
            .map_err(|_| FetchError::Timeout)?
    }

    async fn line_with(
        &self,
        url: &str,
        connect_time: Duration,
        redirects: Policy,
    ) -> Result<Line, FetchError> {
        let url = self.guard.check(url)?;
        let addresses = timeout(connect_time, self.checked_addresses(&url)).await;
        let addresses = addresses.map_err(|_| FetchError::Timeout)??;
        self.transport
            .line(&url, addresses, connect_time, redirects)
    }

    pub fn guard(&self) -> &Guard {
        &self.guard
    }

    /// The same client under another policy.
    pub fn guarded_by(&self, guard: Guard) -> Client {
        Client {
            guard,
            ..self.clone()
        }
    }

    /// One bad address refuses the name: a site that lists a private one is not to be trusted with
    /// the rest.
    async fn checked_addresses(&self, url: &Url) -> Result<Vec<SocketAddr>, FetchError> {
        let origin = Origin::of(url).ok_or(Refusal::Malformed)?;
        let ips = match &origin.host {
            Host::Ipv4(ip) => vec![(*ip).into()],
            Host::Ipv6(ip) => vec![(*ip).into()],
            Host::Domain(name) => self.network.resolve(name).await.map_err(|error| {
                tracing::info!(host = name, %error, "lookup failed");
                FetchError::UnknownHost(name.clone())
            })?,
        };
        for &ip in &ips {
            self.guard.check_address(&origin, ip).inspect_err(|_| {
                tracing::warn!(host = %origin.host, %ip, "refused a name that is not public");
            })?;
        }
        let route = |ip| self.network.route(SocketAddr::new(ip, origin.port));
        Ok(ips.into_iter().map(route).collect())
    }
}
