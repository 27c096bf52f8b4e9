//! What one issuer publishes, fetched at first use and kept.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use moratus_core::time::Time;
use moratus_egress::{is_on_this_machine, operator_client};
use moratus_store::clock;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{Mutex, RwLock};
use url::Url;

/// A key that the issuer withdraws stops working within this time.
const FRESH_FOR: Duration = Duration::from_secs(10 * 60);
/// While the issuer is down, its last keys go on working for this long.
const USABLE_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Anyone can send an unknown key id, and must not be able to flood the issuer through us.
const PAUSE_BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const FETCH_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_NAME_BYTES: usize = 500;

pub(crate) struct Issuer {
    /// Exactly as tokens spell it.
    pub name: String,
    discovery_url: Url,
    kept: RwLock<Option<Arc<Published>>>,
    /// Held through a fetch, so that requests that need one share it.
    last_fetch: Mutex<Time>,
}

pub(super) struct Published {
    pub discovery: Discovery,
    pub keys: Vec<Jwk>,
    at: Time,
}

#[derive(Deserialize)]
pub(super) struct Discovery {
    issuer: String,
    jwks_uri: Url,
    pub authorization_endpoint: Option<Url>,
    pub token_endpoint: Option<Url>,
    pub revocation_endpoint: Option<Url>,
    #[serde(default)]
    pub scopes_supported: Vec<String>,
}

impl Issuer {
    pub(super) fn new(name: &str) -> Result<Issuer> {
        let base = name.trim_end_matches('/');
        let url = Url::parse(&format!("{base}/.well-known/openid-configuration")).ok();
        let is_plain = name.len() <= MAX_NAME_BYTES && !name.contains(['?', '#']);
        Ok(Issuer {
            discovery_url: url.filter(|url| is_plain && is_safe(url)).context(
                "MORATUS_OIDC_ISSUER must hold https addresses, as tokens have in `iss`",
            )?,
            name: name.to_owned(),
            kept: RwLock::default(),
            last_fetch: Mutex::default(),
        })
    }

    /// The public keys that may have signed a token. An unknown id is taken for a rotation.
    pub(super) async fn keys_for(&self, header: &Header) -> Result<Vec<DecodingKey>> {
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Ok(Vec::new());
        }
        let fits = |Jwk { common, .. }: &Jwk| {
            (header.kid.is_none() || common.key_id == header.kid)
                && (common.key_algorithm).is_none_or(|only| only == header.alg.into())
                && common.public_key_use != Some(PublicKeyUse::Encryption)
        };
        let published = self.having(|keys| keys.iter().any(fits)).await?;
        let keys = published.keys.iter().filter(|key| fits(key));
        Ok(keys.flat_map(DecodingKey::from_jwk).collect())
    }

    pub(super) async fn published(&self) -> Result<Arc<Published>> {
        self.having(|_| true).await
    }

    async fn having(&self, is_enough: impl Fn(&[Jwk]) -> bool) -> Result<Arc<Published>> {
        if let Some(kept) = self.younger_than(FRESH_FOR).await
            && is_enough(&kept.keys)
        {
            return Ok(kept);
        }
        let mut last_fetch = self.last_fetch.lock().await;
        if clock::now().since(*last_fetch) >= PAUSE_BETWEEN_FETCHES {
            match self.fetch().await {
                Ok(published) => *self.kept.write().await = Some(Arc::new(published)),
                Err(error) => {
                    let (issuer, error) = (&self.name, format!("{error:#}"));
                    tracing::warn!(issuer, error, "an issuer's keys were not fetched");
                }
            }
            *last_fetch = clock::now();
        }
        let usable = self.younger_than(USABLE_FOR).await;
        usable.context("no keys could be had from MORATUS_OIDC_ISSUER")
    }

    async fn younger_than(&self, age: Duration) -> Option<Arc<Published>> {
        let kept = self.kept.read().await.clone();
        kept.filter(|kept| clock::now().since(kept.at) < age)
    }

    pub(super) async fn fetch(&self) -> Result<Published> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Value>,
        }
        let discovery: Discovery = get(&self.discovery_url).await?;
        let named = &discovery.issuer;
        ensure!(*named == self.name, "the issuer calls itself {named}");
        ensure!(is_safe(&discovery.jwks_uri), "its keys are not on https");
        let KeySet { keys } = get(&discovery.jwks_uri).await?;
        Ok(Published {
            // One key of an unknown kind does not spoil the others.
            keys: keys.into_iter().flat_map(serde_json::from_value).collect(),
            discovery,
            at: clock::now(),
        })
    }
}

/// Plain HTTP is for an issuer that is being tried out on the same machine.
pub(super) fn is_safe(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_on_this_machine(url)
}

async fn get<T: DeserializeOwned>(url: &Url) -> reqwest::Result<T> {
    let client = operator_client(url).timeout(FETCH_TIMEOUT).build()?;
    let reply = client.get(url.clone()).send().await?;
    reply.error_for_status()?.json().await
}
