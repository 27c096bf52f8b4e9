//! API keys. Only a key's SHA-256 is stored.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::clock;
use crate::store::Store;
use crate::table::{Key, LISTING};
use crate::write::Write;

const ALL_KEYS: &str = "keys";
const PREFIX: &str = "key#";
const ID_CHARS: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct ApiKey {
    pk: String,
    pub owner: Owner,
    listed_under: String,
    #[serde(rename = "updated_at")]
    pub created_at: Time,
}

impl ApiKey {
    /// The start of the key's digest: it names the key, and opens nothing.
    pub fn id(&self) -> &str {
        &self.pk[PREFIX.len()..][..ID_CHARS]
    }

    pub fn has_secret(&self, secret: &str) -> bool {
        self.pk == partition(secret)
    }
}

pub(crate) fn partition(secret: &str) -> String {
    format!("{PREFIX}{}", hex::encode(Sha256::digest(secret)))
}

fn row(pk: String) -> Key {
    let sk = "key".into();
    Key { pk, sk }
}

impl Store {
    /// Read afresh for each request, so a revoked key stops at once.
    pub async fn owner_of(&self, secret: &str) -> Result<Option<Owner>> {
        self.owner_at(partition(secret)).await
    }

    pub(crate) async fn owner_at(&self, partition: String) -> Result<Option<Owner>> {
        let key: Option<ApiKey> = self.table.get(&row(partition)).await?;
        Ok(key.map(|key| key.owner))
    }

    pub async fn add_key(&self, owner: Owner, secret: &str) -> Result<ApiKey> {
        let key = ApiKey {
            pk: partition(secret),
            owner,
            listed_under: ALL_KEYS.into(),
            created_at: clock::now(),
        };
        let write = Write::put(&row(key.pk.clone()), &key)?;
        self.table.write(write).await?;
        Ok(key)
    }

    /// Oldest first.
    pub async fn keys(&self) -> Result<Vec<ApiKey>> {
        let query = self.table.indexed(&LISTING, ALL_KEYS, u64::MAX);
        self.table.all(query).await
    }

    pub async fn revoke_key(&self, key: &ApiKey) -> Result<()> {
        self.table.delete(&row(key.pk.clone())).await
    }

    /// Makes these the only keys that work.
    pub async fn replace_keys(&self, keys: &[(Owner, String)]) -> Result<()> {
        for old in self.keys().await? {
            self.revoke_key(&old).await?;
        }
        for (owner, secret) in keys {
            self.add_key(owner.clone(), secret).await?;
        }
        Ok(())
    }
}
