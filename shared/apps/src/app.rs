//! One app as one owner has it.

use std::sync::Arc;

use moratus_core::ids::Owner;
use moratus_core::json::digest;
use moratus_core::problem::Problem;
use moratus_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fields::Approval;
use crate::grant::Grant;
use crate::offered::Offered;
use crate::rows::AppRow;
use crate::vault::{Sealed, Vault};

/// What is stored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    /// `None` for an app at the operator's address.
    pub url: Option<String>,
    /// `None` leaves it to the operator, or to the default.
    pub approval: Option<Approval>,
    pub credential: Option<Sealed>,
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
}

impl App {
    /// `None` for a row of an app that the operator no longer offers.
    pub fn of(holder: &Owner, row: AppRow<Record>, offer: Option<&Arc<Offered>>) -> Option<App> {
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
        }
    }

    pub fn name(&self) -> &str {
        &self.record.name
    }

    pub fn is_shared(&self) -> bool {
        self.holder == Owner::operator()
    }

    pub fn approval(&self) -> Approval {
        let offered = self.offered.as_ref().map(|offered| offered.approval);
        self.record.approval.or(offered).unwrap_or_default()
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
