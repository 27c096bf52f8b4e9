//! One app as one owner has it.

use std::sync::Arc;

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::json::digest;
use moratus_core::problem::Problem;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::fields::Approval;
use crate::grant::Grant;
use crate::offered::Offered;
use crate::rows::AppRow;
use crate::vault::{Sealed, Vault};

/// What is stored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    /// `None` for an app at the operator's address. With `sealed_url` it is only that one's origin.
    pub url: Option<String>,
    /// The whole address, which may hold a key. Format 2 kept that in `url`.
    pub sealed_url: Option<Sealed>,
    /// What a sign-in asks for, in place of all that the app offers.
    pub scopes: Option<Vec<String>>,
    /// The issuer to expect, where it is not the address of its own metadata.
    pub issuer: Option<String>,
    /// `None` leaves it to the operator, or to the default.
    pub approval: Option<Approval>,
    /// Whether its holder's end users are offered it too.
    #[serde(default)]
    pub shared: bool,
    pub credential: Option<Sealed>,
    /// When it was last connected, given a token or signed in to, which may be to another account.
    pub account_since: Option<Time>,
    pub signing_in: Option<Sealed>,
    /// Until then, one function alone may use the token endpoint.
    pub exchanging_until: Option<Time>,
    /// The challenge with which the app refused its latest call.
    pub wanted: Option<String>,
    pub listed: Option<Listed>,
}

/// How the latest attempt to list the tools went.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub connection: String,
    /// Of the latest list that was got, which outlasts a failure.
    pub digest: Option<String>,
    pub error: Option<Problem>,
    pub until: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    Token(String),
    Oauth(Box<Grant>),
}

#[derive(Clone)]
pub struct App {
    /// Whose row it is: the operator's, until an owner changes or signs in to an offered app.
    pub holder: Owner,
    /// `None` while there is no row.
    pub version: Option<String>,
    pub record: Record,
    pub url: String,
    pub offered: Option<Arc<Offered>>,
    /// Set where an end user has it from their key's owner.
    pub borrowed: Option<Borrowed>,
}

#[derive(Clone, Copy)]
pub struct Borrowed {
    /// The user's own wish, which counts where it is stricter.
    pub approval: Option<Approval>,
}

impl App {
    /// `None` for a row of an app that the operator no longer offers.
    pub fn of(
        holder: &Owner,
        mut row: AppRow<Record>,
        offer: Option<&Arc<Offered>>,
        vault: &Vault,
    ) -> Option<App> {
        let purpose = url_purpose(holder, &row.app.name);
        let opened = row
            .app
            .sealed_url
            .as_ref()
            .and_then(|url| vault.open(&purpose, url));
        row.app.url = opened.or(row.app.url);
        let (url, offered) = match &row.app.url {
            Some(url) => (url.clone(), None),
            None => (offer?.url.to_string(), offer.cloned()),
        };
        Some(App {
            holder: holder.clone(),
            version: Some(row.version),
            record: row.app,
            url,
            offered,
            borrowed: None,
        })
    }

    pub fn unsaved(holder: &Owner, offer: &Arc<Offered>) -> App {
        App {
            holder: holder.clone(),
            version: None,
            record: Record {
                name: offer.name.clone(),
                ..Record::default()
            },
            url: offer.url.to_string(),
            offered: Some(offer.clone()),
            borrowed: None,
        }
    }

    /// Its record as it is stored.
    pub fn sealed(&self, vault: &Vault) -> Result<Record> {
        let mut record = self.record.clone();
        if let Some(url) = &mut record.url {
            if record.sealed_url.is_none() {
                record.sealed_url = Some(vault.seal(&url_purpose(&self.holder, self.name()), url)?);
            }
            *url = Url::parse(url)?.origin().ascii_serialization();
        }
        Ok(record)
    }

    pub fn name(&self) -> &str {
        &self.record.name
    }

    pub fn is_operators(&self) -> bool {
        self.holder == Owner::operator()
    }

    pub fn approval(&self) -> Approval {
        let offered = self.offered.as_ref().map(|offered| offered.approval);
        let set = self.record.approval.or(offered).unwrap_or_default();
        self.borrowed
            .and_then(|it| it.approval)
            .map_or(set, |own| own.min(set))
    }

    pub fn needs_approval(&self, is_read_only: bool) -> bool {
        match self.approval() {
            Approval::Always => true,
            Approval::Writes => !is_read_only,
            Approval::Never => false,
        }
    }

    pub fn scopes(&self) -> Option<&Vec<String>> {
        let offered = self.offered.as_ref().and_then(|it| it.scopes.as_ref());
        self.record.scopes.as_ref().or(offered)
    }

    /// An offered app's client secret goes only to the issuer that the operator expects.
    pub fn issuer(&self) -> Option<&String> {
        self.offered
            .as_ref()
            .map_or(self.record.issuer.as_ref(), |it| it.issuer.as_ref())
    }

    pub fn connection(&self) -> String {
        digest(&self.url.as_str().into())
    }

    pub fn listed(&self) -> Option<&Listed> {
        let listed = self.record.listed.as_ref();
        listed.filter(|listed| listed.connection == self.connection())
    }

    /// What its secrets are sealed for, so that none opens in another row or for another address.
    pub fn purpose(&self) -> String {
        json!([self.holder, self.name(), self.url]).to_string()
    }

    pub fn credential(&self, vault: &Vault) -> Option<Credential> {
        let sealed = self.record.credential.as_ref();
        let own = sealed.and_then(|sealed| vault.open(&self.purpose(), sealed));
        own.or_else(|| {
            Some(Credential::Token(
                self.offered.as_ref()?.token()?.to_owned(),
            ))
        })
    }
}

fn url_purpose(holder: &Owner, name: &str) -> String {
    json!([holder, name]).to_string()
}
