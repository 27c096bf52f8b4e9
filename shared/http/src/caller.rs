//! From a credential to its owner.

use std::sync::Arc;

use axum::extract::{FromRef, FromRequestParts};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use moratus_core::ids::Owner;
use moratus_core::problem::Code;
use moratus_store::Store;
use moratus_store::{Services, Settings};

use crate::ApiError;
use crate::oidc::Oidc;

pub struct Caller(pub Owner);

/// The two kinds of credential: API keys, and tokens of the operator's OIDC issuers.
#[derive(Clone)]
pub struct Credentials {
    keys: Store,
    pub oidc: Arc<Oidc>,
}

impl Credentials {
    pub fn new(services: &Services, settings: &Settings) -> anyhow::Result<Credentials> {
        Ok(Credentials {
            keys: services.store.clone(),
            oidc: Arc::new(Oidc::from_settings(settings)?),
        })
    }

    pub async fn owner_of(&self, secret: &str) -> Result<Option<Owner>, ApiError> {
        Ok(match self.oidc.issuer_named_by(secret) {
            Some(issuer) => self.oidc.owner_of(secret, issuer).await?,
            None => self.keys.owner_of(secret).await?,
        })
    }
}

impl<S: Sync> FromRequestParts<S> for Caller
where
    Credentials: FromRef<S>,
{
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Caller, ApiError> {
        let refusal = || {
            let message = "Send a valid API key or OIDC token as `Authorization: Bearer SECRET`.";
            ApiError::new(Code::Unauthorized, message)
        };
        let secret = bearer(&parts.headers).ok_or_else(refusal)?;
        let owner = Credentials::from_ref(state).owner_of(secret).await?;
        owner.map(Caller).ok_or_else(refusal)
    }
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}
