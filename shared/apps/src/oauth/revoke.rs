//! Ends a sign-in at its issuer (RFC 7009).

use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::time::timeout;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::http::GuardedHttp;
use crate::Apps;
use crate::app::{App, Credential};
use crate::grant::Grant;

const TIME_LIMIT: Duration = Duration::from_secs(5);

impl Apps {
    /// Our copy of the tokens is gone whatever the issuer answers.
    pub(crate) async fn revoke(&self, app: &App) {
        let Some(Credential::Oauth(grant)) = app.credential(&self.vault) else {
            return;
        };
        // Not every issuer ends the access token with its refresh token.
        let [refresh, access] =
            ["refresh_token", "access_token"].map(|kind| self.revoke_token(app, &grant, kind));
        let both = async { refresh.await.and(access.await) };
        if !matches!(timeout(TIME_LIMIT, both).await, Ok(Ok(()))) {
            tracing::warn!("an issuer did not confirm that it revoked a removed app's token");
        }
    }

    async fn revoke_token(&self, app: &App, grant: &Grant, kind: &str) -> Result<()> {
        let (client, token) = (&grant.registration, grant.field(kind));
        let published = &client.metadata.additional_fields;
        let endpoint = published
            .get("revocation_endpoint")
            .and_then(|it| it.as_str());
        let (Some(endpoint), Some(token)) = (endpoint, token.as_str()) else {
            return Ok(());
        };
        let line = GuardedHttp::new(self.client_for(app)?).line(endpoint).await;
        let line = line.map_err(|_| anyhow!("the address cannot be opened"))?;
        let mut request = line.http.post(line.target);
        let mut form = vec![("token", token), ("token_type_hint", kind)];
        let methods = published.get("revocation_endpoint_auth_methods_supported");
        let methods = methods.or(published.get("token_endpoint_auth_methods_supported"));
        let takes_basic = methods.is_none_or(|it| it.to_string().contains("client_secret_basic"));
        match &client.client_secret {
            Some(secret) if takes_basic => {
                let encoded = |text: &str| String::from_iter(byte_serialize(text.as_bytes()));
                request = request.basic_auth(encoded(&client.client_id), Some(encoded(secret)));
            }
            secret => {
                form.push(("client_id", &client.client_id));
                form.extend(secret.as_deref().map(|secret| ("client_secret", secret)));
            }
        }
        let body = Serializer::new(String::new()).extend_pairs(form).finish();
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        request.body(body).send().await?.error_for_status()?;
        Ok(())
    }
}
