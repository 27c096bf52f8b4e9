//! The key of each owner's webhooks. It is derived, so the table holds none.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use moratus_core::ids::Owner;

#[derive(Clone)]
pub struct WebhookKeys(hmac::Key);

impl WebhookKeys {
    pub fn new(vault_key: &str) -> WebhookKeys {
        WebhookKeys(hmac::Key::new(hmac::HMAC_SHA256, vault_key.as_bytes()))
    }

    pub fn key_of(&self, owner: &Owner) -> Vec<u8> {
        hmac::sign(&self.0, format!("webhooks of {owner}").as_bytes())
            .as_ref()
            .to_vec()
    }

    /// As the Standard Webhooks libraries take it.
    pub fn secret_of(&self, owner: &Owner) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(self.key_of(owner)))
    }
}
