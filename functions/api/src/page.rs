//! The chat page's files, which are built into the function.

use std::sync::LazyLock;

use anyhow::Context;
use axum::extract::{Request, State};
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Redirect, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_double_quoted_attribute;
use lambda_http::RequestExt;
use lambda_http::request::RequestContext;
use moratus_core::json::digest;
use moratus_http::{ApiError, Path};
use moratus_store::links::Links;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::Api;

const STYLES: &str = include_str!(concat!(env!("OUT_DIR"), "/app.css"));
const ASSETS: &[(&str, &str)] = &[
    ("app.js", include_str!(concat!(env!("OUT_DIR"), "/app.js"))),
    ("LICENSES.txt", include_str!("../page/vendor/LICENSES.txt")),
];

/// Part of every asset's address, so that a browser keeps them and never mixes two releases.
static VERSION: LazyLock<String> = LazyLock::new(|| digest(&json!(ASSETS)));

static STYLES_HASH: LazyLock<String> =
    LazyLock::new(|| BASE64_STANDARD.encode(Sha256::digest(STYLES)));

static INDEX: LazyLock<String> = LazyLock::new(|| {
    let icon = BASE64_STANDARD.encode(include_str!("../page/icon.svg"));
    include_str!("../page/index.html")
        .replace("ASSETS", &format!("page/{}", *VERSION))
        .replace("ICON", &format!("data:image/svg+xml;base64,{icon}"))
        .replace("/* STYLES */", STYLES)
});

pub async fn index(State(api): State<Api>, request: Request) -> Result<Response, ApiError> {
    if let Some(stage) = stage_without_slash(&request) {
        return Ok(Redirect::temporary(&format!("./{stage}/")).into_response());
    }
    let files = origin_of_files(&api.links).await?;
    // With the issuer down, the page still serves those who have a key.
    let sign_in = api.credentials.oidc.sign_in().await;
    let endpoints = sign_in
        .iter()
        .flatten()
        .flat_map(|it| it.revocation_endpoint.iter().chain([&it.token_endpoint]));
    let issuer =
        String::from_iter(endpoints.map(|url| format!(" {}", url.origin().ascii_serialization())));
    let styles = &*STYLES_HASH;
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'sha256-{styles}'; connect-src 'self' {files}{issuer}; \
         img-src data: {files}; media-src {files}; frame-src {files}; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'"
    );
    let headers = [
        (CONTENT_SECURITY_POLICY, policy.as_str()),
        (REFERRER_POLICY, "no-referrer"),
    ];
    let sign_in = sign_in.map_or(json!("down"), |it| json!(it)).to_string();
    let page = INDEX.replace("SIGN_IN", &encode_double_quoted_attribute(&sign_in));
    Ok((headers, Html(page)).into_response())
}

pub async fn asset(Path((version, path)): Path<(String, String)>) -> Result<Response, ApiError> {
    let found = ASSETS
        .iter()
        .find(|(known, _)| *known == path && version == *VERSION);
    let (_, text) = found.ok_or_else(|| ApiError::not_found("route"))?;
    let media_type = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (CONTENT_TYPE, media_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
    ];
    Ok((headers, *text).into_response())
}

/// The page's addresses are relative, so on AWS they need `/live/` and not `/live`.
fn stage_without_slash(request: &Request) -> Option<&str> {
    let Some(RequestContext::ApiGatewayV1(gateway)) = request.request_context_ref() else {
        return None;
    };
    let last = gateway.path.as_deref()?.rsplit('/').next();
    last.filter(|stage| !stage.is_empty())
}

/// Only the SDK knows the bucket's host, and signing a link makes no request.
async fn origin_of_files(links: &Links) -> anyhow::Result<String> {
    let link: Uri = links.page("any").await?.parse()?;
    let (scheme, host) = link
        .scheme()
        .zip(link.authority())
        .context("a signed link has no host")?;
    Ok(format!("{scheme}://{host}"))
}
