//! From a credential to its owner.

use std::sync::Arc;

use axum::extract::{FromRef, FromRequestParts};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use moratus_core::ids::Owner;
use moratus_core::problem::Code;
use moratus_store::{Services, Settings, Store, Token};

use crate::ApiError;
use crate::oidc::Oidc;

const USER_HEADER: &str = "moratus-user";
pub const MAX_USER_BYTES: usize = 128;
pub const USER_RULE: &str = "must have 1 to 128 visible ASCII characters";

/// Whose data a request acts on.
pub struct Caller(pub Owner);

/// The same, with what opened it.
pub struct Identity {
    pub owner: Owner,
    pub credential: Credential,
}

#[derive(PartialEq)]
pub enum Credential {
    Key,
    Oidc,
    /// An end user's, which may be bound to one assistant.
    Token {
        assistant: Option<String>,
    },
}

impl Identity {
    /// A token may be bound to one assistant.
    pub fn may_use(&self, assistant: &str) -> bool {
        self.bound_assistant().is_none_or(|it| it == assistant)
    }

    /// A key with no `Moratus-User`.
    pub fn is_key_owner(&self) -> bool {
        self.credential == Credential::Key && self.owner.user_id().is_none()
    }

    pub fn ensure_key_owner(&self) -> Result<(), ApiError> {
        let message = "Only an API key with no `Moratus-User` may do this.";
        self.is_key_owner()
            .then_some(())
            .ok_or_else(|| ApiError::forbidden(message))
    }

    pub fn is_token(&self) -> bool {
        matches!(self.credential, Credential::Token { .. })
    }

    pub fn bound_assistant(&self) -> Option<&str> {
        match &self.credential {
            Credential::Token { assistant } => assistant.as_deref(),
            Credential::Key | Credential::Oidc => None,
        }
    }
}

/// The three kinds of credential: API keys, their users' tokens, and tokens of the operator's OIDC issuers.
#[derive(Clone)]
pub struct Credentials {
    store: Store,
    pub oidc: Arc<Oidc>,
}

impl Credentials {
    pub fn new(services: &Services, settings: &Settings) -> anyhow::Result<Credentials> {
        Ok(Credentials {
            store: services.store.clone(),
            oidc: Arc::new(Oidc::from_settings(settings)?),
        })
    }

    pub async fn identify(&self, secret: &str) -> Result<Option<Identity>, ApiError> {
        if Token::is_shaped_like(secret)
            && let Some(Token {
                owner, assistant, ..
            }) = self.store.token(secret).await?
        {
            let credential = Credential::Token { assistant };
            return Ok(Some(Identity { owner, credential }));
        }
        let (owner, credential) = match self.oidc.issuer_named_by(secret) {
            Some(issuer) => (self.oidc.owner_of(secret, issuer).await?, Credential::Oidc),
            None => (self.store.owner_of(secret).await?, Credential::Key),
        };
        Ok(owner.map(|owner| Identity { owner, credential }))
    }
}

impl<S: Sync> FromRequestParts<S> for Identity
where
    Credentials: FromRef<S>,
{
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Identity, ApiError> {
        let refusal = || {
            let message = "Send a valid API key or token as `Authorization: Bearer SECRET`.";
            ApiError::new(Code::Unauthorized, message)
        };
        let (secret, credentials) = (
            bearer(&parts.headers).ok_or_else(refusal)?,
            Credentials::from_ref(state),
        );
        let mut identity = credentials.identify(secret).await?.ok_or_else(refusal)?;
        if identity.is_token() && !is_open_to_tokens(&parts.method, parts.uri.path()) {
            return Err(ApiError::forbidden(
                "A user's token may not use this route.",
            ));
        }
        if parts.headers.contains_key(USER_HEADER) {
            if identity.credential != Credential::Key {
                return Err(ApiError::forbidden("`Moratus-User` needs an API key."));
            }
            identity.owner = identity.owner.user(user_in(&parts.headers)?);
            if !parts.method.is_safe() {
                credentials.store.register_user(&identity.owner).await?;
            }
        }
        Ok(identity)
    }
}

impl<S: Sync> FromRequestParts<S> for Caller
where
    Credentials: FromRef<S>,
{
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Caller, ApiError> {
        Ok(Caller(
            Identity::from_request_parts(parts, state).await?.owner,
        ))
    }
}

/// A new route is closed to tokens until it is listed here.
fn is_open_to_tokens(method: &Method, path: &str) -> bool {
    let segments = Vec::from_iter(path.split('/').skip(1));
    match segments[..] {
        ["v1", "conversations" | "files" | "apps", ..] | ["openai", "v1", ..] => true,
        ["v1", "runs" | "assistants" | "me", ..] if method.is_safe() => true,
        ["v1", "runs"]
        | ["v1", "runs", _, "cancel"]
        | ["v1", "runs", _, "calls", _, "approval"] => true,
        _ => false,
    }
}

/// An empty or doubled header is refused: acting as someone else would be worse.
fn user_in(headers: &HeaderMap) -> Result<&str, ApiError> {
    let values = Vec::from_iter(headers.get_all(USER_HEADER));
    let id = values[0]
        .to_str()
        .ok()
        .filter(|id| values.len() == 1 && is_user_id(id));
    id.ok_or_else(|| ApiError::invalid(format!("`Moratus-User` {USER_RULE}, and come once.")))
}

pub fn is_user_id(id: &str) -> bool {
    (1..=MAX_USER_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}
