//! The client for services that the operator named in a setting. The guard does not apply.

use std::time::{Duration, SystemTime};

use reqwest::ClientBuilder;
use reqwest::redirect::Policy;
use url::{Host, Url};

use crate::USER_AGENT;

/// It follows no redirect, so a key goes only where the operator said.
pub fn operator_client(service: &Url) -> ClientBuilder {
    let builder = reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .redirect(Policy::none())
        .connect_timeout(Duration::from_secs(10));
    // Reading the system's certificates is most of a cold start, and plain HTTP needs none.
    match (is_on_this_machine(service), service.scheme()) {
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}

pub fn is_on_this_machine(service: &Url) -> bool {
    match service.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

/// The wait that a reply's `Retry-After` header asks for.
pub fn retry_after(response: &reqwest::Response) -> Duration {
    let header = response.headers().get(reqwest::header::RETRY_AFTER);
    wait_asked(header.and_then(|value| value.to_str().ok()))
}

/// Reads a `Retry-After` value, which is seconds or a date.
pub fn wait_asked(value: Option<&str>) -> Duration {
    let value = value.unwrap_or_default().trim();
    let seconds = value
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let until_date = || {
        httpdate::parse_http_date(value)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    seconds.or_else(until_date).unwrap_or_default()
}
