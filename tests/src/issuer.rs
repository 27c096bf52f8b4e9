//! An OIDC issuer that publishes its keys and signs whatever it is asked to.

use std::sync::{Arc, Mutex};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp};
use serde_json::{Value, json};

use crate::server::Server;

pub const AUDIENCE: &str = "phone-app";

pub struct SigningKey {
    pub id: &'static str,
    secret: EncodingKey,
}

impl SigningKey {
    pub fn new(id: &'static str) -> SigningKey {
        let curve = &ECDSA_P256_SHA256_FIXED_SIGNING;
        let pair = EcdsaKeyPair::generate_pkcs8(curve, &SystemRandom::new()).unwrap();
        let secret = EncodingKey::from_ec_der(pair.as_ref());
        SigningKey { id, secret }
    }

    pub fn public(&self) -> Value {
        let mut key = json!(Jwk::from_encoding_key(&self.secret, Algorithm::ES256).unwrap());
        key["kid"] = self.id.into();
        key
    }

    pub fn sign(&self, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(self.id.into());
        encode(&header, claims, &self.secret).unwrap()
    }
}

#[derive(Default)]
pub struct Published {
    pub keys: Vec<Value>,
    pub is_down: bool,
    pub fetches: usize,
}

type Shared = Arc<Mutex<Published>>;

pub struct MockIssuer {
    pub name: String,
    pub key: SigningKey,
    pub published: Shared,
    _server: Server,
}

impl MockIssuer {
    pub async fn start() -> MockIssuer {
        let (key, published) = (SigningKey::new("first"), Shared::default());
        published.lock().unwrap().keys = vec![json!({"kty": "future", "kid": 7}), key.public()];
        let routes = Router::new()
            .route("/pool/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(keys));
        let server = Server::start(routes.with_state(published.clone())).await;
        MockIssuer {
            name: server.url("/pool"),
            key,
            published,
            _server: server,
        }
    }

    /// A good token's claims, but for `changes`. A null takes a claim out.
    pub fn claims(&self, changes: Value) -> Value {
        let expiry = get_current_timestamp() + 600;
        let mut claims = json!({"iss": self.name, "sub": "one", "aud": AUDIENCE, "exp": expiry});
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        claims
    }

    pub fn token(&self, changes: Value) -> String {
        self.key.sign(&self.claims(changes))
    }
}

async fn discovery(headers: HeaderMap) -> Json<Value> {
    let base = format!("http://{}", headers["host"].to_str().unwrap());
    Json(json!({"issuer": format!("{base}/pool"), "jwks_uri": format!("{base}/keys")}))
}

async fn keys(State(published): State<Shared>) -> Result<Json<Value>, StatusCode> {
    let mut published = published.lock().unwrap();
    published.fetches += 1;
    match published.is_down {
        true => Err(StatusCode::BAD_GATEWAY),
        false => Ok(Json(json!({"keys": published.keys}))),
    }
}
