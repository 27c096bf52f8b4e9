//! Keeps other sites' pages away from a server on loopback. Any page can send requests there, and
//! by pointing its own name at 127.0.0.1 it could read the replies too.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::middleware::map_request_with_state;
use moratus_core::problem::Code;
use moratus_http::{ApiError, Origins};

const OWN_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub struct Allowed {
    /// Names beside the machine's own, such as that of a proxy in front.
    pub hosts: Vec<String>,
    pub origins: Origins,
}

impl Allowed {
    pub fn applied_to(self, routes: Router) -> Router {
        let check = async |State(allowed): State<Arc<Allowed>>, request: Request| {
            // A load balancer asks by an address of its own choosing, and learns nothing.
            match request.uri().path() {
                "/health" => Ok(request),
                _ => allowed.check(request.headers()).map(|()| request),
            }
        };
        routes.layer(map_request_with_state(Arc::new(self), check))
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let host = headers.get(HOST).map(HeaderValue::as_bytes);
        let host = host.and_then(|host| Authority::try_from(host).ok());
        let is_own = |host: &Authority| OWN_NAMES.contains(&&*host.host().to_ascii_lowercase());
        let Some(host) = host.filter(|host| is_own(host) || self.is_named(host)) else {
            let message =
                "This server does not answer to that `Host`. See --public-url and --allow-host.";
            return Err(ApiError::new(Code::Forbidden, message));
        };
        let is_allowed = |origin: &HeaderValue| {
            let page = Uri::try_from(origin.as_bytes()).unwrap_or_default();
            let is_ours = |page: &Authority| *page == host || self.is_named(page);
            self.origins.allow(origin) || page.authority().is_some_and(is_ours)
        };
        if !headers.get_all(ORIGIN).iter().all(is_allowed) {
            let message = "Pages of that `Origin` may not call this server. See --allow-origin.";
            return Err(ApiError::new(Code::Forbidden, message));
        }
        Ok(())
    }

    /// A name given without a port holds for every port.
    fn is_named(&self, host: &Authority) -> bool {
        let mut names = self.hosts.iter();
        names.any(|name| name.eq_ignore_ascii_case(host.host()) || host == name)
    }
}
