//! The chat page's files, which are built into the function.

use std::sync::LazyLock;

use anyhow::Context;
use axum::extract::{Request, State};
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Redirect, Response};
use html_escape::encode_double_quoted_attribute;
use lambda_http::RequestExt;
use lambda_http::request::RequestContext;
use moratus_core::json::digest;
use moratus_http::{ApiError, Path};
use moratus_store::Services;
use serde_json::json;

use crate::Api;

macro_rules! embed {
    ($($path:literal)*) => { &[$(($path, include_str!(concat!("../page/", $path)))),*] };
}

const ASSETS: &[(&str, &str)] = embed!(
    "css/apps.css" "css/base.css" "css/layout.css" "css/markdown.css" "css/turn.css" "icon.svg"
    "js/address.js" "js/api.js" "js/app.js" "js/app-sign-in.js" "js/apps.js" "js/chat.js" "js/composer.js" "js/conversation.js"
    "js/dialogs.js" "js/dom.js" "js/files.js" "js/follow.js" "js/json.js" "js/layout.js" "js/markdown.js"
    "js/dialect/citations.js" "js/dialect/emphasis.js" "js/dialect/lines.js" "js/dialect/lists.js"
    "js/dialect/masks.js" "js/dialect/meant.js" "js/dialect/signs.js" "js/dialect/tables.js"
    "js/oidc.js" "js/panel.js" "js/preferences.js" "js/row.js" "js/run.js" "js/sidebar.js" "js/sign-in.js"
    "js/sources.js" "js/tokens.js" "js/turn.js" "js/words.js" "vendor/LICENSES.txt" "vendor/markdown-it.js"
);

/// Part of every asset's address, so that a browser keeps them and never mixes two releases.
static VERSION: LazyLock<String> = LazyLock::new(|| digest(&json!(ASSETS)));

static INDEX: LazyLock<String> = LazyLock::new(|| {
    // Named up front, the modules load together rather than import by import.
    let modules = ASSETS.iter().filter(|(path, _)| path.ends_with(".js"));
    let links =
        modules.map(|(path, _)| format!(r#"<link rel="modulepreload" href="ASSETS/{path}">"#));
    include_str!("../page/index.html")
        .replace("<!-- MODULES -->", &Vec::from_iter(links).join("\n"))
        .replace("ASSETS", &format!("page/{}", *VERSION))
});

pub async fn index(State(api): State<Api>, request: Request) -> Result<Response, ApiError> {
    if let Some(stage) = stage_without_slash(&request) {
        return Ok(Redirect::temporary(&format!("./{stage}/")).into_response());
    }
    let files = origin_of_files(&api.services).await?;
    // With the issuer down, the page still serves those who have a key.
    let sign_in = api.credentials.oidc.sign_in().await.unwrap_or_default();
    let issuer = sign_in.as_ref().map_or_else(String::new, |sign_in| {
        format!(" {}", sign_in.token_endpoint.origin().ascii_serialization())
    });
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'{issuer}; \
         img-src 'self' {files}; media-src {files}; frame-src {files}; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'"
    );
    let headers = [
        (CONTENT_SECURITY_POLICY, policy.as_str()),
        (REFERRER_POLICY, "no-referrer"),
    ];
    let sign_in = json!(sign_in).to_string();
    let page = INDEX.replace("SIGN_IN", &encode_double_quoted_attribute(&sign_in));
    Ok((headers, Html(page)).into_response())
}

pub async fn asset(Path((version, path)): Path<(String, String)>) -> Result<Response, ApiError> {
    let found = ASSETS
        .iter()
        .find(|(known, _)| *known == path && version == *VERSION);
    let (_, text) = found.ok_or_else(|| ApiError::not_found("route"))?;
    let media_type = match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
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
async fn origin_of_files(services: &Services) -> anyhow::Result<String> {
    let link: Uri = services.bucket.page_url("any").await?.parse()?;
    let (scheme, host) = link
        .scheme()
        .zip(link.authority())
        .context("a signed link has no host")?;
    Ok(format!("{scheme}://{host}"))
}
