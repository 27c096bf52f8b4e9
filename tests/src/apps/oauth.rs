//! The mock app's authorization server. It is strict: a code or refresh token works once, and a
//! second use revokes the grant.

use std::collections::HashMap;
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use url::Url;

use super::Shared;

type Fields = HashMap<String, String>;

#[derive(Default)]
pub struct Authority {
    /// Replace fields of its metadata.
    pub overrides: Vec<(&'static str, String)>,
    /// What its metadata names as the issuer, while it stays at its own address.
    pub alias: Option<&'static str>,
    pub declines: bool,
    pub registrations: Vec<Value>,
    /// The `grant_type` of each request for tokens.
    pub grants: Vec<String>,
    pub access_token: Option<String>,
    pub refresh_token: Option<String>,
    pub expires_in: Option<u64>,
    asked: Option<Fields>,
}

impl Authority {
    pub fn takes(&self, token: &str) -> bool {
        self.access_token.as_deref() == Some(token)
    }
}

pub fn routes() -> Router<Shared> {
    Router::new()
        .route("/resource", get(resource))
        .route("/.well-known/oauth-authorization-server", get(metadata))
        .route("/register", post(register))
        .route("/authorize", get(authorize))
        .route("/token", post(token))
        .route("/revoke", post(revoke))
}

async fn resource(State(state): State<Shared>) -> Json<Value> {
    let app = state.lock().unwrap();
    let overridden = app
        .authority
        .overrides
        .iter()
        .find(|(name, _)| *name == "issuer");
    let issuer = overridden.map_or(&app.base, |(_, issuer)| issuer);
    Json(json!({
        "resource": format!("{}/mcp", app.base), "authorization_servers": [issuer], "scopes_supported": ["mail"],
    }))
}

async fn metadata(State(state): State<Shared>) -> Json<Value> {
    let app = state.lock().unwrap();
    let at = |path| format!("{}/{path}", app.base);
    let mut metadata = json!({
        "issuer": app.authority.alias.unwrap_or(&app.base),
        "authorization_endpoint": at("authorize"),
        "token_endpoint": at("token"),
        "revocation_endpoint": at("revoke"),
        "registration_endpoint": at("register"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
    });
    for (name, value) in &app.authority.overrides {
        metadata[name] = json!(value);
    }
    Json(metadata)
}

async fn register(State(state): State<Shared>, Json(mut client): Json<Value>) -> Response {
    state
        .lock()
        .unwrap()
        .authority
        .registrations
        .push(client.clone());
    client["client_id"] = "registered".into();
    (StatusCode::CREATED, Json(client)).into_response()
}

async fn authorize(State(state): State<Shared>, Query(asked): Query<Fields>) -> Redirect {
    let authority = &mut state.lock().unwrap().authority;
    let outcome = match authority.declines {
        true => ("error", "access_denied"),
        false => ("code", "one-time-code"),
    };
    let back = Url::parse_with_params(
        &asked["redirect_uri"],
        [outcome, ("state", &asked["state"])],
    );
    authority.asked = Some(asked);
    Redirect::to(back.unwrap().as_str())
}

async fn revoke(State(state): State<Shared>, Form(form): Form<Fields>) {
    let authority = &mut state.lock().unwrap().authority;
    for kept in [&mut authority.access_token, &mut authority.refresh_token] {
        kept.take_if(|token| *token == form["token"] && form["client_id"] == "registered");
    }
}

async fn token(State(state): State<Shared>, Form(form): Form<Fields>) -> Response {
    // Long enough for two workers to meet here, if nothing keeps them apart.
    tokio::time::sleep(Duration::from_millis(300)).await;
    let mut app = state.lock().unwrap();
    let is_for_this_app = form["resource"] == format!("{}/mcp", app.base);
    let authority = &mut app.authority;
    authority.grants.push(form["grant_type"].clone());
    let is_good = match form.get("code_verifier") {
        Some(verifier) => authority.asked.take().is_some_and(|asked| {
            let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()));
            asked["code_challenge"] == challenge && asked["redirect_uri"] == form["redirect_uri"]
        }),
        None => authority.refresh_token.as_ref() == form.get("refresh_token"),
    };
    let fresh = |kind| format!("secret-{kind}-token-{}", authority.grants.len());
    let granted = (is_good && is_for_this_app).then(|| (fresh("access"), fresh("refresh")));
    (authority.access_token, authority.refresh_token) = granted.unzip();
    if authority.access_token.is_none() {
        return (
            StatusCode::BAD_REQUEST,
            Json(json!({"error": "invalid_grant"})),
        )
            .into_response();
    }
    Json(json!({
        "access_token": authority.access_token,
        "refresh_token": authority.refresh_token,
        "token_type": "Bearer",
        "expires_in": authority.expires_in.unwrap_or(3600),
    }))
    .into_response()
}
