//! `Idempotency-Key`: a repeated request gets the run that the first one started.

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;

use moratus_core::ids::{Owner, RunId};
use moratus_core::json::digest;
use moratus_core::run::Run;
use moratus_http::{ApiError, visible_run};
use moratus_store::{DAY, NewReceipt, Receipt, Store, clock};
use serde_json::{Map, Value, json};

use crate::key_conflict;

const MAX_KEY_BYTES: usize = 255;

pub struct Idempotency {
    key_digest: String,
    body_digest: String,
    life: Duration,
    /// It starts a run, whatever came before it.
    pub is_first_try: bool,
}

impl Idempotency {
    /// `body` is `None` when it could not be read, which differs from every body that could.
    pub fn of(
        headers: &HeaderMap,
        body: Option<&Map<String, Value>>,
    ) -> Result<Option<Idempotency>, ApiError> {
        let Some(key) = key(headers)? else {
            return Ok(None);
        };
        Ok(Some(Idempotency {
            key_digest: digest(&key.into()),
            body_digest: body.map(|body| digest(&json!(body))).unwrap_or_default(),
            life: DAY * 2,
            is_first_try: false,
        }))
    }

    /// For a client that sends no key, but says when it is trying again. The request is its own key.
    pub fn of_tries(request: &Value, is_first_try: bool, life: Duration) -> Idempotency {
        Idempotency {
            key_digest: digest(request),
            body_digest: String::new(),
            life,
            is_first_try,
        }
    }

    pub(crate) fn receipt(&self, run: &RunId) -> NewReceipt {
        NewReceipt {
            receipt: Receipt {
                key_digest: self.key_digest.clone(),
                body_digest: self.body_digest.clone(),
                run: run.clone(),
            },
            life: self.life,
            replaces: self.is_first_try,
        }
    }

    pub async fn first_run(
        &self,
        store: &Store,
        owner: &Owner,
    ) -> Result<Option<Arc<Run>>, ApiError> {
        match store.receipt(owner, &self.key_digest, clock::now()).await? {
            None => Ok(None),
            Some(first) if first.body_digest == self.body_digest => {
                Ok(Some(visible_run(store, &first.run).await?))
            }
            Some(_) => Err(key_conflict()),
        }
    }
}

pub fn key(headers: &HeaderMap) -> Result<Option<String>, ApiError> {
    match headers.get("idempotency-key").map(|key| key.to_str()) {
        None => Ok(None),
        Some(Ok(key)) if (1..=MAX_KEY_BYTES).contains(&key.len()) => Ok(Some(key.to_owned())),
        Some(_) => Err(ApiError::invalid(format!(
            "`Idempotency-Key` must have 1 to {MAX_KEY_BYTES} ASCII characters."
        ))),
    }
}
