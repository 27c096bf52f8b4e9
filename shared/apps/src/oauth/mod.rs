//! OAuth with an app's authorization server. `rmcp` speaks it; the state between steps is ours.

mod http;
mod refresh;
mod revoke;
mod sign_in;

use std::sync::Arc;
use std::time::Duration;

use moratus_store::clock;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, InMemoryCredentialStore, OAuthClientConfig,
};
use serde_json::{Value, json};
use tokio::time::sleep;

pub use sign_in::{SignIn, SignInRequest};

use crate::Apps;
use crate::app::App;
use crate::grant::{Grant, Registration};
use http::GuardedHttp;

/// Longer than a request to the token endpoint may take.
const TURN: Duration = Duration::from_secs(12);
const TURN_POLL: Duration = Duration::from_millis(100);
/// A token is renewed this long before it expires, or half its life if that is less.
const EARLY_SECONDS: u64 = 60;

impl Registration {
    fn config(&self) -> OAuthClientConfig {
        let mut config = OAuthClientConfig::new(&self.client_id, &self.redirect_uri);
        config.client_secret.clone_from(&self.client_secret);
        config
    }

    /// With the store in which it finds and leaves the tokens.
    async fn manager(
        &self,
        http: Arc<GuardedHttp>,
    ) -> Result<(AuthorizationManager, InMemoryCredentialStore), AuthError> {
        let resource = self.resource.as_str();
        let mut manager = AuthorizationManager::new_with_oauth_http_client(resource, http).await?;
        let tokens = InMemoryCredentialStore::new();
        manager.set_metadata(self.metadata.clone());
        manager.set_credential_store(tokens.clone());
        manager.configure_client(self.config())?;
        Ok((manager, tokens))
    }
}

impl Grant {
    fn field(&self, name: &str) -> Value {
        json!(self.tokens.token_response)[name].clone()
    }

    fn access_token(&self) -> String {
        self.field("access_token")
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    fn can_refresh(&self) -> bool {
        self.field("refresh_token").is_string()
    }

    fn is_stale(&self) -> bool {
        let life = self.field("expires_in").as_u64();
        life.zip(self.tokens.token_received_at)
            .is_some_and(|(life, received)| {
                let age = clock::now().seconds().saturating_sub(received);
                age >= life - EARLY_SECONDS.min(life / 2)
            })
    }
}

impl Apps {
    /// Codes and refresh tokens are good once, and a second use can revoke the whole grant. So one
    /// function at a time has the token endpoint. After `false`, read the app again and retry.
    async fn take_turn(&self, app: &App) -> anyhow::Result<bool> {
        if app.record.exchanging_until > Some(clock::now()) {
            sleep(TURN_POLL).await;
            return Ok(false);
        }
        let mut app = app.clone();
        app.record.exchanging_until = Some(clock::now() + TURN);
        self.save(&app, None).await
    }
}
