//! Connected apps: what an owner has connected, the secrets that open it, and MCP sessions with it.
//!
//! No address of an app and no error text of a library is logged or shown: either may hold a secret.

mod app;
mod calling;
mod error;
mod fields;
mod grant;
mod listing;
mod oauth;
mod offered;
mod probe;
mod registry;
mod rows;
mod session;
mod sharing;
mod tools;
mod transport;
mod vault;
mod view;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use moratus_egress::{Client, Guard};
use moratus_store::{Services, Settings};
use quick_cache::sync::Cache;

pub use error::AppError;
pub use oauth::{SignIn, SignInRequest};
pub use probe::probe;
pub use registry::AppRequest;
pub use session::Progress;
pub use view::View;

use app::App;
use offered::Offered;
use rows::AppRows;
use tools::Listing;
use vault::Vault;

const CACHED_LISTINGS: usize = 64;

#[derive(Clone)]
pub struct Apps {
    rows: AppRows,
    vault: Arc<Vault>,
    offered: Arc<[Arc<Offered>]>,
    guard: Guard,
    /// Made on first use, since it loads the root certificates.
    client: Arc<OnceLock<Client>>,
    /// By their digests.
    listings: Arc<Cache<String, Arc<Listing>>>,
}

impl Apps {
    pub fn new(services: &Services, settings: &Settings) -> Result<Apps> {
        Ok(Apps {
            rows: AppRows(services.store.table.clone()),
            vault: Arc::new(Vault::from_settings(settings)?),
            offered: Offered::from_settings(settings)?.into(),
            guard: settings
                .parsed("MORATUS_SERVICE_ALLOW")?
                .unwrap_or_default(),
            client: Arc::default(),
            listings: Arc::new(Cache::new(CACHED_LISTINGS)),
        })
    }

    fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = Client::new(self.guard.clone())?;
        Ok(self.client.get_or_init(|| client))
    }

    /// The operator's own address needs no entry in the allow list.
    fn client_for(&self, app: &App) -> Result<Client> {
        let client = self.client()?;
        Ok(match &app.offered {
            Some(offered) => client.guarded_by(self.guard.trusting(&offered.url)),
            None => client.clone(),
        })
    }
}
