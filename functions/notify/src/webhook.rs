//! One try at a webhook, signed by the Standard Webhooks scheme.

use std::time::Duration;

use anyhow::Result;
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{HeaderMap, HeaderName};
use moratus_core::notice::Notice;
use moratus_egress::{Client, FetchError};
use moratus_store::webhook_key::WebhookKeys;
use moratus_store::{Settings, clock};

const TIME: Duration = Duration::from_secs(15);
const GONE: u16 = 410;

pub struct Webhooks {
    client: Client,
    keys: WebhookKeys,
}

impl Webhooks {
    pub fn new(settings: &Settings) -> Result<Webhooks> {
        Ok(Webhooks {
            client: Client::new(
                settings
                    .parsed("MORATUS_SERVICE_ALLOW")?
                    .unwrap_or_default(),
            )?,
            keys: WebhookKeys::new(settings.required("MORATUS_VAULT_KEY")?),
        })
    }

    /// Whether it needs no further try. The address is never logged, since it may hold a secret.
    pub async fn send(&self, notice: &Notice) -> bool {
        let Some(url) = &notice.url else {
            return true;
        };
        let (id, timestamp) = (notice.public_id(), clock::now().seconds());
        let key = self.keys.key_of(&notice.signer());
        let headers = [
            ("content-type", "application/json".to_owned()),
            (
                "webhook-signature",
                signature(&key, &id, timestamp, &notice.body),
            ),
            ("webhook-timestamp", timestamp.to_string()),
            ("webhook-id", id),
        ];
        let headers = headers.into_iter();
        let headers = headers
            .filter_map(|(name, value)| Some((HeaderName::from_static(name), value.parse().ok()?)));
        let sent = self
            .client
            .post(
                url,
                HeaderMap::from_iter(headers),
                notice.body.clone(),
                TIME,
            )
            .await;
        if !matches!(sent, Ok(200..300)) {
            let is_blocked = matches!(sent, Err(FetchError::Blocked(_)));
            tracing::info!(chat = %notice.id.home, status = sent.as_ref().ok(), is_blocked, "a webhook failed");
        }
        matches!(sent, Ok(200..300 | GONE) | Err(FetchError::Blocked(_)))
    }
}

fn signature(key: &[u8], id: &str, timestamp: u64, body: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, key);
    let tag = hmac::sign(&key, format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(tag))
}
