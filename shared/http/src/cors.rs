//! Which other sites' pages may call the API from a browser.

use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_RANGE, ETAG, LOCATION, RETRY_AFTER};
use axum::http::{HeaderValue, Method};
use moratus_store::Settings;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};
use url::Url;

pub const ORIGINS_SETTING: &str = "MORATUS_CORS_ORIGINS";

#[derive(Clone)]
pub struct Origins(Vec<String>);

impl Origins {
    pub fn from_settings(settings: &Settings) -> Result<Origins> {
        let origins = settings.list(ORIGINS_SETTING).map(as_browsers_send);
        let origins = origins.collect::<Option<_>>().with_context(|| {
            format!("{ORIGINS_SETTING} must be `*` or origins such as https://app.example.org")
        })?;
        Ok(Origins(origins))
    }

    pub fn allow(&self, origin: &HeaderValue) -> bool {
        self.0.iter().any(|named| named == "*" || named == origin)
    }

    /// With no origin named, `OPTIONS` stays an unknown method.
    pub fn applied_to(self, routes: Router) -> Router {
        if self.0.is_empty() {
            return routes;
        }
        let cors = CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| self.allow(origin)))
            .allow_methods([
                Method::GET,
                Method::POST,
                Method::PUT,
                Method::PATCH,
                Method::DELETE,
            ])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([
                CONTENT_DISPOSITION,
                CONTENT_RANGE,
                ETAG,
                LOCATION,
                RETRY_AFTER,
            ])
            .max_age(Duration::from_secs(2 * 60 * 60));
        routes.layer(cors)
    }
}

/// Any scheme will do, since a phone's web view has its own, such as `capacitor://localhost`.
fn as_browsers_send(origin: &str) -> Option<String> {
    if origin == "*" {
        return Some(origin.to_owned());
    }
    let url = Url::parse(origin).ok()?;
    let host = url.host_str().filter(|host| !host.contains('*'))?;
    let port = url.port().map(|port| format!(":{port}"));
    matches!(url.path(), "" | "/")
        .then(|| format!("{}://{host}{}", url.scheme(), port.unwrap_or_default()))
}
