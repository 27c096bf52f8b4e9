//! The end users of a key's owner, and their tokens. Only a token's SHA-256 is stored.

use anyhow::{Context, Result};
use moratus_core::ids::Owner;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::table::{self, Key, text};
use crate::write::Write;
use crate::{Store, clock, keys, random};

const TOKEN_PREFIX: &str = "mut_";

/// It is there while the user may have data, so that the account's erasure finds them.
#[derive(Serialize, Deserialize)]
struct UserRow {
    owner: Owner,
    /// Only tokens that were made with this one work.
    generation: String,
}

#[derive(Serialize, Deserialize)]
pub struct Token {
    pub owner: Owner,
    /// The only one that it may use.
    pub assistant: Option<String>,
    key_partition: String,
    generation: String,
    ends_at: Time,
    expires_at: u64,
}

impl Token {
    pub fn is_shaped_like(secret: &str) -> bool {
        secret.starts_with(TOKEN_PREFIX)
    }
}

fn user_key(user: &Owner) -> Key {
    Key {
        pk: format!("users#{}", user.account()),
        sk: format!("user#{}", user.user_id().unwrap_or_default()),
    }
}

fn token_key(secret: &str) -> Key {
    Key {
        pk: format!("token#{}", hex::encode(Sha256::digest(secret))),
        sk: "token".into(),
    }
}

fn new_row(user: &Owner) -> Result<Write> {
    let row = UserRow {
        owner: user.clone(),
        generation: random::token(),
    };
    Write::put(&user_key(user), &row)
}

impl Store {
    /// Before anything is stored for them.
    pub async fn register_user(&self, user: &Owner) -> Result<()> {
        if self.generation(user).await?.is_none() {
            self.table.write(new_row(user)?.only_if_absent()).await?;
        }
        Ok(())
    }

    async fn generation(&self, user: &Owner) -> Result<Option<String>> {
        let row: Option<UserRow> = self.table.get(&user_key(user)).await?;
        Ok(row.map(|row| row.generation))
    }

    pub async fn users(&self, account: &Owner, count: usize) -> Result<Vec<Owner>> {
        let all = self.table.between(&user_key(account), "user$");
        let rows: Vec<UserRow> = table::first(all, count).await?;
        Ok(rows.into_iter().map(|row| row.owner).collect())
    }

    pub async fn end_tokens(&self, user: &Owner) -> Result<()> {
        let write = Write::update(&user_key(user), "generation = :new")
            .only_if("attribute_exists(pk)")
            .value(":new", text(random::token()));
        self.table.write(write).await.map(drop)
    }

    /// After all else of theirs is gone.
    pub async fn forget_user(&self, user: &Owner) -> Result<()> {
        self.table.delete(&user_key(user)).await
    }

    /// Gives its secret. `key` is the secret of the API key that it dies with.
    pub async fn add_token(
        &self,
        key: &str,
        user: Owner,
        assistant: Option<String>,
        ends_at: Time,
    ) -> Result<String> {
        self.register_user(&user).await?;
        let generation = self.generation(&user).await?;
        let token = Token {
            generation: generation.context("the user has just been erased")?,
            owner: user,
            assistant,
            key_partition: keys::partition(key),
            ends_at,
            expires_at: ends_at.seconds() + 1,
        };
        let secret = format!("{TOKEN_PREFIX}{}", random::secret());
        self.table
            .write(Write::put(&token_key(&secret), &token)?)
            .await?;
        Ok(secret)
    }

    /// `None` once it has expired, its key is revoked or its user is erased.
    pub async fn token(&self, secret: &str) -> Result<Option<Token>> {
        let token: Option<Token> = self.table.get(&token_key(secret)).await?;
        let Some(token) = token.filter(|it| clock::now() < it.ends_at) else {
            return Ok(None);
        };
        let (account, generation) = tokio::try_join!(
            self.owner_at(token.key_partition.clone()),
            self.generation(&token.owner)
        )?;
        let is_alive = account == Some(token.owner.account())
            && generation.as_ref() == Some(&token.generation);
        Ok(is_alive.then_some(token))
    }
}
