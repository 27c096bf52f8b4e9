//! Gives each request a token that works, renewing an OAuth token when it must.

use anyhow::Context;
use rmcp::transport::auth::{AuthError, CredentialStore};

use super::http::GuardedHttp;
use crate::app::{App, Credential, Record};
use crate::grant::Grant;
use crate::{AppError, Apps};

impl Apps {
    /// Does `work`, and once more with a new token if the app turned the first one away.
    pub(crate) async fn with_token<T, F: Future<Output = Result<T, AppError>>>(
        &self,
        app: &App,
        work: impl Fn(Option<String>) -> F,
    ) -> Result<T, AppError> {
        let grant = match app.credential(&self.vault) {
            None => return work(None).await,
            Some(Credential::Token(token)) => return work(Some(token)).await,
            Some(Credential::Oauth(grant)) => grant,
        };
        let token = grant.access_token();
        // Should this fail, the old token may still be good.
        if grant.is_stale()
            && let Ok(Some(renewed)) = self.renewed(app, &token).await
        {
            return work(Some(renewed)).await;
        }
        match work(Some(token.clone())).await {
            Err(AppError::Unauthorized(challenge)) if !challenge.contains("insufficient_scope") => {
                match self.renewed(app, &token).await? {
                    Some(renewed) => work(Some(renewed)).await,
                    None => Err(AppError::Unauthorized(challenge)),
                }
            }
            outcome => outcome,
        }
    }

    /// A token other than `spent`, whether this function or another one gets it.
    async fn renewed(&self, app: &App, spent: &str) -> Result<Option<String>, AppError> {
        loop {
            let app = self.again(app).await?;
            let grant = match app.credential(&self.vault) {
                None => return Ok(None),
                Some(Credential::Token(token)) => return Ok(Some(token)),
                Some(Credential::Oauth(grant)) => grant,
            };
            if grant.access_token() != spent {
                return Ok(Some(grant.access_token()));
            }
            if !grant.can_refresh() {
                return Ok(None);
            }
            if self.take_turn(&app).await? {
                // A task of its own: a caller that gives up must not drop the new refresh token.
                let refreshing = tokio::spawn(self.clone().refresh(app, *grant));
                return refreshing.await.context("renewing a token")?;
            }
        }
    }

    async fn refresh(self, app: App, mut grant: Grant) -> Result<Option<String>, AppError> {
        let http = GuardedHttp::new(self.client_for(&app)?);
        let refreshed = async {
            let (manager, tokens) = grant.registration.manager(http.clone()).await?;
            tokens.save(grant.tokens.clone()).await?;
            manager.refresh_token().await?;
            tokens.load().await?.ok_or(AuthError::AuthorizationRequired)
        };
        let spent = &app.record.credential;
        let (credential, outcome) = match refreshed.await {
            Ok(tokens) => {
                grant.tokens = tokens;
                let token = grant.access_token();
                let sealed = self
                    .vault
                    .seal(&app.purpose(), &Credential::Oauth(grant.into()))?;
                (Some(sealed), Ok(Some(token)))
            }
            Err(error) if is_for_good(&error) => (None, Ok(None)),
            Err(_) => {
                let failed = AppError::Unreachable("its token could not be renewed".into());
                (spent.clone(), Err(http.refusal().unwrap_or(failed)))
            }
        };
        let settle = |record: &mut Record| {
            record.exchanging_until = None;
            if record.credential == *spent {
                record.credential.clone_from(&credential);
            }
        };
        self.change(&app, None, settle).await?;
        outcome
    }
}

/// Only a new sign-in helps: the grant, or the client that it was made to, is gone.
fn is_for_good(error: &AuthError) -> bool {
    match error {
        AuthError::TokenRefreshRejected(_) | AuthError::AuthorizationRequired => true,
        AuthError::TokenRefreshFailed(said) => {
            said.contains("invalid_client") || said.contains("unauthorized_client")
        }
        _ => false,
    }
}
