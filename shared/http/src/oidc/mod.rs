//! Checks OIDC tokens: their signature, issuer, audience and expiry.

mod issuer;

use anyhow::{Result, ensure};
use jsonwebtoken::dangerous::insecure_decode_claims;
use jsonwebtoken::{Validation, decode, decode_header};
use moratus_core::ids::Owner;
use moratus_store::Settings;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use issuer::Issuer;

const MAX_TOKEN_BYTES: usize = 16 * 1024;
/// The limit that OpenID Connect sets.
const MAX_SUBJECT_BYTES: usize = 255;
/// For an issuer whose clock is ahead of ours. An expiry gets no such grace.
const CLOCK_SKEW_SECONDS: u64 = 60;

pub struct Oidc {
    issuers: Vec<Issuer>,
    audiences: Vec<String>,
    /// The chat page's own client, at the first issuer.
    page_client: Option<String>,
}

/// What a browser needs for the authorization code flow.
#[derive(Serialize)]
pub struct SignIn {
    pub authorization_endpoint: Url,
    pub token_endpoint: Url,
    pub revocation_endpoint: Option<Url>,
    pub client_id: String,
    pub scope: &'static str,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: Option<Value>,
    client_id: Option<String>,
}

impl Oidc {
    pub fn from_settings(settings: &Settings) -> Result<Oidc> {
        let issuers = settings.list("MORATUS_OIDC_ISSUER").map(Issuer::new);
        let page_client = settings.text("MORATUS_OIDC_CLIENT_ID");
        let audiences = settings.list("MORATUS_OIDC_AUDIENCE").chain(page_client);
        let oidc = Oidc {
            issuers: issuers.collect::<Result<_>>()?,
            audiences: audiences.map(str::to_owned).collect(),
            page_client: page_client.map(str::to_owned),
        };
        ensure!(
            oidc.issuers.is_empty() == oidc.audiences.is_empty(),
            "MORATUS_OIDC_ISSUER must be set together with MORATUS_OIDC_AUDIENCE or MORATUS_OIDC_CLIENT_ID"
        );
        Ok(oidc)
    }

    /// Asks each issuer now, and gives its name and how many signing keys it has.
    pub async fn probe(&self) -> Vec<(&str, Result<usize>)> {
        let mut found = Vec::new();
        for issuer in &self.issuers {
            let published = issuer.fetch().await;
            found.push((issuer.name.as_str(), published.map(|it| it.keys.len())));
        }
        found
    }

    /// Nothing is verified yet: this only chooses whose keys will judge the token.
    pub(crate) fn issuer_named_by(&self, token: &str) -> Option<&Issuer> {
        let token = (token.len() <= MAX_TOKEN_BYTES).then_some(token)?;
        let claims: Claims = insecure_decode_claims(token).ok()?;
        self.issuers.iter().find(|issuer| issuer.name == claims.iss)
    }

    /// An issuer that cannot be reached is an error and no refusal, which would sign a user out.
    pub(crate) async fn owner_of(&self, token: &str, issuer: &Issuer) -> Result<Option<Owner>> {
        let header = decode_header(token).ok();
        let Some(header) = header.filter(|header| header.crit.is_none()) else {
            return Ok(None);
        };
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&issuer.name]);
        rules.set_required_spec_claims(&["exp", "iss", "sub"]);
        (rules.validate_nbf, rules.validate_aud) = (true, false);
        rules.leeway = CLOCK_SKEW_SECONDS;
        rules.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;
        let keys = issuer.keys_for(&header).await?;
        let verified = keys.iter().find_map(|key| decode(token, key, &rules).ok());
        let claims = verified.map(|token| token.claims);
        let claims = claims.filter(|claims| self.is_for_us(claims) && names_someone(claims));
        Ok(claims.map(|claims| Owner::of_token(&issuer.name, &claims.sub)))
    }

    fn is_for_us(&self, claims: &Claims) -> bool {
        self.audiences.iter().any(|ours| match &claims.aud {
            Some(Value::Array(several)) => several.iter().any(|each| each == ours),
            Some(one) => one == ours,
            // Cognito's access tokens name their client and no audience.
            None => claims.client_id.as_ref() == Some(ours),
        })
    }

    /// `None` unless the operator has given the chat page a client.
    pub async fn sign_in(&self) -> Result<Option<SignIn>> {
        let Some((issuer, client_id)) = self.issuers.first().zip(self.page_client.clone()) else {
            return Ok(None);
        };
        let published = issuer.published().await?;
        let found = &published.discovery;
        // Most issuers give a refresh token only for this scope, and Cognito refuses it.
        let scope = match found.scopes_supported.contains(&"offline_access".into()) {
            true => "openid offline_access",
            false => "openid",
        };
        let endpoints = Option::zip(
            found.authorization_endpoint.clone().filter(issuer::is_safe),
            found.token_endpoint.clone().filter(issuer::is_safe),
        );
        Ok(
            endpoints.map(|(authorization_endpoint, token_endpoint)| SignIn {
                authorization_endpoint,
                token_endpoint,
                revocation_endpoint: found.revocation_endpoint.clone().filter(issuer::is_safe),
                client_id,
                scope,
            }),
        )
    }
}

fn names_someone(claims: &Claims) -> bool {
    let is_visible = |byte: u8| byte == b' ' || byte.is_ascii_graphic();
    (1..=MAX_SUBJECT_BYTES).contains(&claims.sub.len()) && claims.sub.bytes().all(is_visible)
}
