//! Secrets at rest: AES-256-GCM, bound to the owner, app and address that they are for.

use anyhow::{Result, anyhow, ensure};
use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use moratus_store::Settings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MIN_KEY_CHARS: usize = 32;

pub struct Vault(RandomizedNonceKey);

/// The nonce and then the ciphertext, in Base64.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sealed(String);

impl Vault {
    pub fn from_settings(settings: &Settings) -> Result<Vault> {
        let key = settings.required("MORATUS_VAULT_KEY")?;
        ensure!(
            key.len() >= MIN_KEY_CHARS,
            "MORATUS_VAULT_KEY must have at least {MIN_KEY_CHARS} random characters"
        );
        let key = RandomizedNonceKey::new(&AES_256_GCM, &Sha256::digest(key));
        Ok(Vault(
            key.map_err(|_| anyhow!("MORATUS_VAULT_KEY makes no key"))?,
        ))
    }

    pub fn seal(&self, purpose: &str, secret: &impl Serialize) -> Result<Sealed> {
        let mut bytes = serde_json::to_vec(secret)?;
        let nonce = self
            .0
            .seal_in_place_append_tag(Aad::from(purpose), &mut bytes);
        let nonce = nonce.map_err(|_| anyhow!("a secret could not be sealed"))?;
        let nonce: &[u8; NONCE_LEN] = nonce.as_ref();
        Ok(Sealed(BASE64_STANDARD.encode([nonce, &bytes[..]].concat())))
    }

    /// `None` if it was sealed with another key or for another purpose.
    pub fn open<T: DeserializeOwned>(&self, purpose: &str, sealed: &Sealed) -> Option<T> {
        let mut bytes = BASE64_STANDARD.decode(&sealed.0).ok()?;
        let (nonce, rest) = bytes.split_at_mut_checked(NONCE_LEN)?;
        let nonce = Nonce::try_assume_unique_for_key(nonce).ok()?;
        let plain = self.0.open_in_place(nonce, Aad::from(purpose), rest).ok()?;
        serde_json::from_slice(plain).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vault(key: &str) -> Vault {
        let mut settings = Settings::default();
        settings.set("MORATUS_VAULT_KEY", key.repeat(MIN_KEY_CHARS));
        Vault::from_settings(&settings).unwrap()
    }

    #[test]
    fn a_secret_opens_only_with_its_key_and_for_its_purpose() {
        let sealed = vault("a").seal("mail", &"secret").unwrap();
        let open = |key, purpose| vault(key).open::<String>(purpose, &sealed);
        assert_eq!(open("a", "mail").as_deref(), Some("secret"));
        assert_eq!(open("b", "mail"), None);
        assert_eq!(open("a", "notes"), None);
        assert!(sealed != vault("a").seal("mail", &"secret").unwrap());
    }
}
