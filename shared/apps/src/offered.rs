//! The apps that the operator offers to everyone.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use moratus_store::Settings;
use moratus_tools::is_app_name;
use serde::Deserialize;
use url::Url;

use crate::fields::{Approval, NAME_RULE, is_token};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offered {
    #[serde(skip)]
    pub name: String,
    pub url: Url,
    #[serde(default)]
    pub approval: Approval,
    /// For an app that registers no clients by itself.
    pub client_id: Option<String>,
    pub scopes: Option<Vec<String>>,
    pub issuer: Option<String>,
    /// The client's secret if there is a `client_id`, and otherwise a token for everyone.
    #[serde(skip)]
    pub key: Option<String>,
}

impl Offered {
    pub fn from_settings(settings: &Settings) -> Result<Vec<Arc<Offered>>> {
        let json = settings.text("MORATUS_APPS").unwrap_or("{}");
        let mut apps: BTreeMap<String, Offered> = serde_json::from_str(json).map_err(|error| {
            anyhow!(
                r#"MORATUS_APPS must be JSON such as {{"wiki": {{"url": "https://example.com/mcp"}}}}, with `approval`, `client_id`, `scopes` and `issuer` if needed; see line {}, column {}"#,
                error.line(),
                error.column()
            )
        })?;
        for (name, app) in &mut apps {
            ensure!(
                is_app_name(name),
                "MORATUS_APPS: the name {name:?} {NAME_RULE}"
            );
            ensure!(
                matches!(app.url.scheme(), "http" | "https") && !app.url.authority().contains('@'),
                "MORATUS_APPS: the `url` of {name} must be http or https, with no user name"
            );
            app.name.clone_from(name);
        }
        for pair in settings.list("MORATUS_APPS_KEY") {
            let found = pair.split_once('=').and_then(|(name, key)| {
                Some((apps.get_mut(name.trim())?, key.trim())).filter(|(_, key)| is_token(key))
            });
            let (app, key) = found
                .context("MORATUS_APPS_KEY must list `name=key` pairs for apps of MORATUS_APPS")?;
            app.key = Some(key.to_owned());
        }
        Ok(apps.into_values().map(Arc::new).collect())
    }

    pub fn token(&self) -> Option<&str> {
        self.key.as_deref().filter(|_| self.client_id.is_none())
    }
}
