//! `moratus keys`.

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use moratus_core::ids::Owner;
use moratus_store::ApiKey;
use moratus_store::random;

use crate::stack::StackArg;

const MAX_OWNER_BYTES: usize = 200;

#[derive(Args)]
pub struct Keys {
    #[command(flatten)]
    stack: StackArg,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a key and print it. It cannot be shown again
    Create {
        /// Keys of one owner share their chats and limits
        #[arg(value_parser = owner_name)]
        owner: String,
    },
    /// Print each key's id, time of making and owner
    List,
    /// Stop a key at once. Its owner's chats stay
    Revoke {
        /// Its id, or the key itself
        key: String,
    },
}

impl Keys {
    pub async fn run(self) -> Result<()> {
        let store = self.stack.open().await?.services.store;
        match self.action {
            Action::Create { owner } => {
                let secret = random::secret();
                let key = store.add_key(Owner::of_key(&owner), &secret).await?;
                eprintln!("Made {}", describe(&key));
                println!("{secret}");
            }
            Action::List => {
                for key in store.keys().await? {
                    println!("{}", describe(&key));
                }
            }
            Action::Revoke { key: given } => {
                let mut keys = store.keys().await?.into_iter();
                let key = keys.find(|key| key.id() == given || key.has_secret(&given));
                let key = key.context("there is no such key: see `moratus keys list`")?;
                store.revoke_key(&key).await?;
                println!("Revoked {}", describe(&key));
            }
        }
        Ok(())
    }
}

fn describe(key: &ApiKey) -> String {
    let owner = key.owner.key_name().unwrap_or_default();
    format!("{}  {}  {owner}", key.id(), key.created_at)
}

pub fn owner_name(name: &str) -> Result<String> {
    ensure!(
        (1..=MAX_OWNER_BYTES).contains(&name.len()) && !name.contains(char::is_control),
        "an owner's name must be one line of 1 to {MAX_OWNER_BYTES} bytes"
    );
    Ok(name.to_owned())
}
