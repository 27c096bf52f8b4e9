//! The authorization-code flow. The browser returns to the page or phone app that began it, which
//! hands the address over with its own credentials. So no one can finish a sign-in for another.

use std::sync::Arc;
use std::time::Duration;

use moratus_core::ids::Owner;
use moratus_core::problem::Code;
use moratus_core::text::one_line;
use moratus_core::time::Time;
use moratus_egress::is_on_this_machine;
use moratus_store::clock;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, CredentialStore, InMemoryStateStore, OAuthClientConfig,
    StateStore, StoredAuthorizationState, StoredCredentials,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use url::Url;

use super::http::GuardedHttp;
use crate::app::{App, Credential, Record};
use crate::grant::{Grant, Registration};
use crate::registry::{invalid, no_such_app};
use crate::session::{Session, require_confidential, too_slow};
use crate::sharing::not_theirs;
use crate::{AppError, Apps, View};

const SIGN_IN_TIME: Duration = Duration::from_secs(30 * 60);
/// API Gateway ends a request at 29 seconds.
const DISCOVERY_TIME: Duration = Duration::from_secs(22);
const MAX_FIELD_BYTES: usize = 2048;
const MAX_SAID_CHARS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignInRequest {
    /// The page or phone app that the browser returns to.
    redirect_uri: String,
    /// For an app that registers no clients by itself.
    client_id: Option<String>,
    client_secret: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SignIn {
    #[schemars(url)]
    authorization_url: String,
    #[schemars(extend("format" = "date-time"))]
    expires_at: String,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    registration: Registration,
    state: StoredAuthorizationState,
    until: Time,
}

impl Apps {
    pub async fn begin_sign_in(
        &self,
        owner: &Owner,
        name: &str,
        mut request: SignInRequest,
    ) -> Result<SignIn, AppError> {
        let redirect = request.check()?;
        if self.shared_with(owner, name).await?.is_some() {
            return Err(not_theirs());
        }
        let app = self.held_by(owner, name).await?.ok_or_else(no_such_app)?;
        if let (None, Some(offered)) = (&request.client_id, &app.offered) {
            request.client_id.clone_from(&offered.client_id);
            request.client_secret = offered.client_id.as_ref().and(offered.key.clone());
        }
        let prepared = timeout(DISCOVERY_TIME, self.prepare(&app, request, &redirect)).await;
        let (url, pending) = prepared
            .unwrap_or_else(|_| Err(too_slow()))
            .map_err(as_failure)?;
        let sealed = self.vault.seal(&app.purpose(), &pending)?;
        let note = |record: &mut Record| record.signing_in = Some(sealed.clone());
        self.change(&app, None, note).await.map_err(as_failure)?;
        Ok(SignIn {
            authorization_url: url,
            expires_at: pending.until.to_string(),
        })
    }

    async fn prepare(
        &self,
        app: &App,
        request: SignInRequest,
        redirect: &Url,
    ) -> Result<(String, Pending), AppError> {
        let client = self.client_for(app)?;
        require_confidential(&client, &app.url)?;
        let challenge = match app.record.wanted.clone().filter(|said| !said.is_empty()) {
            Some(challenge) => Some(challenge),
            None => self.challenge(app).await?,
        };
        let http = GuardedHttp::new(client);
        let failure = |error| of_auth(error, &http);
        let manager = AuthorizationManager::new_with_oauth_http_client(&app.url, http.clone());
        let mut manager = manager.await.map_err(failure)?;
        let found = manager
            .resolve_metadata_from_challenge(challenge.as_deref())
            .await;
        let metadata = match (app.issuer(), found) {
            (Some(issuer), _) => {
                let other =
                    || failed("The app's sign-in does not name the `issuer` that was given.");
                let named = http.metadata_of(issuer).await;
                named.ok_or_else(|| http.refusal().unwrap_or_else(other))?
            }
            (
                None,
                Err(AuthError::AuthorizationServerMismatch {
                    received_issuer, ..
                }),
            ) => {
                let named = one_line(&received_issuer, MAX_SAID_CHARS);
                return Err(failed(format!(
                    "The app's sign-in names the issuer {named}, which is not its own address. If that is right, give it as the app's `issuer`."
                )));
            }
            (None, found) => {
                let found = found.map_err(failure)?;
                if let Some(refusal) = http.refusal().filter(|_| !found.source.is_discovered()) {
                    return Err(refusal);
                }
                found.metadata
            }
        };
        // The owner's browser is sent to the first, and should not be led inward either.
        http.line(&metadata.authorization_endpoint).await?;
        http.line(&metadata.token_endpoint).await?;
        manager.set_metadata(metadata.clone());

        let scopes = self.scopes_to_ask(app, manager.select_initial_scopes(&[]).await);
        let scopes = Vec::from_iter(scopes.iter().map(String::as_str));
        let is_web = redirect.scheme() == "https" && !is_on_this_machine(redirect);
        let client_id = request.client_id.as_deref().unwrap_or_default();
        let mut config = OAuthClientConfig::new(client_id, &request.redirect_uri)
            .with_application_type(if is_web { "web" } else { "native" });
        config.client_secret = request.client_secret;
        manager.configure_client(config.clone()).map_err(failure)?;
        if request.client_id.is_none() {
            let registered = manager.register_client("Moratus", &request.redirect_uri, &scopes);
            config = registered.await.map_err(failure)?;
        }

        let states = InMemoryStateStore::new();
        manager.set_state_store(states.clone());
        let url = manager
            .get_authorization_url(&scopes)
            .await
            .map_err(failure)?;
        let url = asking_for_refresh(&url).ok_or_else(|| failed("Its address is malformed."))?;
        let state = states
            .load(&parameter(&url, "state").unwrap_or_default())
            .await;
        let pending = Pending {
            registration: Registration {
                resource: parameter(&url, "resource").unwrap_or_else(|| app.url.clone()),
                metadata,
                client_id: config.client_id,
                client_secret: config.client_secret,
                redirect_uri: request.redirect_uri,
            },
            state: state
                .map_err(failure)?
                .ok_or_else(|| failed("Its address is malformed."))?,
            until: clock::now() + SIGN_IN_TIME,
        };
        Ok((url, pending))
    }

    fn scopes_to_ask(&self, app: &App, mut offered: Vec<String>) -> Vec<String> {
        let mut kept = Vec::new();
        if let Some(named) = app.scopes() {
            offered.retain(|scope| scope == "offline_access");
            kept.clone_from(named);
        } else if let (Some(_), Some(Credential::Oauth(old))) =
            (&app.record.wanted, app.credential(&self.vault))
        {
            kept = old.tokens.granted_scopes;
        }
        kept.retain(|scope| !offered.contains(scope));
        [offered, kept].concat()
    }

    /// What the app says to a stranger, which names its authorization server and scopes.
    async fn challenge(&self, app: &App) -> Result<Option<String>, AppError> {
        let client = self.client_for(app)?;
        let asked = async {
            let session = Session::open(&client, &app.url, None, None).await?;
            let tools = session.tools().await;
            session.close().await;
            tools
        };
        match asked.await {
            Ok(_) => Ok(None),
            Err(AppError::Unauthorized(said)) => Ok(Some(said).filter(|said| !said.is_empty())),
            Err(failure) => Err(failure),
        }
    }

    /// `returned_to` is the address that the browser came back to. Repeating it is harmless.
    pub async fn finish_sign_in(
        &self,
        owner: &Owner,
        name: &str,
        returned_to: &str,
    ) -> Result<View, AppError> {
        let state = parameter(returned_to, "state");
        let state =
            state.ok_or_else(|| invalid("/returned_to", "must be an address with a `state`"))?;
        loop {
            let app = self.held_by(owner, name).await?.ok_or_else(no_such_app)?;
            if matches!(app.credential(&self.vault), Some(Credential::Oauth(it)) if it.state == state)
            {
                return self.view(owner, name).await;
            }
            let sealed = app.record.signing_in.as_ref();
            let pending = sealed.and_then(|it| self.vault.open::<Pending>(&app.purpose(), it));
            let pending = pending
                .filter(|it| it.state.csrf_token == state && it.until > clock::now())
                .ok_or_else(|| failed("This sign-in is unknown, or has expired. Begin again."))?;
            let Some(code) = parameter(returned_to, "code") else {
                let said = parameter(returned_to, "error").unwrap_or_else(|| "no code".into());
                let said = one_line(&said, MAX_SAID_CHARS);
                return Err(failed(format!("The app did not grant access ({said}).")));
            };
            if self.take_turn(&app).await? {
                let issuer = parameter(returned_to, "iss");
                let exchange = tokio::spawn(self.clone().exchange(app, pending, code, issuer));
                exchange
                    .await
                    .map_err(anyhow::Error::from)?
                    .map_err(as_failure)?;
                return self.view(owner, name).await;
            }
        }
    }

    async fn exchange(
        self,
        app: App,
        pending: Pending,
        code: String,
        issuer: Option<String>,
    ) -> Result<(), AppError> {
        let http = GuardedHttp::new(self.client_for(&app)?);
        let granted = match pending
            .tokens_for(&code, issuer.as_deref(), http.clone())
            .await
        {
            Ok(tokens) => {
                let grant = Grant {
                    registration: pending.registration,
                    tokens,
                    state: pending.state.csrf_token,
                };
                Ok(self
                    .vault
                    .seal(&app.purpose(), &Credential::Oauth(grant.into()))?)
            }
            Err(error) => Err(of_auth(error, &http)),
        };
        let settle = |record: &mut Record| {
            record.exchanging_until = None;
            record
                .signing_in
                .take_if(|it| Some(&*it) == app.record.signing_in.as_ref());
            if let Ok(credential) = &granted {
                (record.credential, record.wanted) = (Some(credential.clone()), None);
                (record.listed, record.account_since) = (None, Some(clock::now()));
            }
        };
        self.change(&app, None, settle).await?;
        granted.map(drop)
    }
}

impl Pending {
    async fn tokens_for(
        &self,
        code: &str,
        issuer: Option<&str>,
        http: Arc<GuardedHttp>,
    ) -> Result<StoredCredentials, AuthError> {
        let (mut manager, tokens) = self.registration.manager(http).await?;
        let (states, state) = (InMemoryStateStore::new(), &self.state.csrf_token);
        states.save(state, self.state.clone()).await?;
        manager.set_state_store(states);
        manager
            .exchange_code_for_token_with_issuer(code, state, issuer)
            .await?;
        tokens.load().await?.ok_or(AuthError::AuthorizationRequired)
    }
}

impl SignInRequest {
    fn check(&self) -> Result<Url, AppError> {
        for (path, field) in [
            ("/redirect_uri", Some(&self.redirect_uri)),
            ("/client_id", self.client_id.as_ref()),
            ("/client_secret", self.client_secret.as_ref()),
        ] {
            if field.is_some_and(|text| !(1..=MAX_FIELD_BYTES).contains(&text.len())) {
                return Err(invalid(
                    path,
                    &format!("must have 1 to {MAX_FIELD_BYTES} bytes"),
                ));
            }
        }
        if self.client_secret.is_some() && self.client_id.is_none() {
            return Err(invalid("/client_id", "is required with `client_secret`"));
        }
        let url = Url::parse(&self.redirect_uri).ok();
        url.filter(|url| url.fragment().is_none())
            .ok_or_else(|| invalid("/redirect_uri", "must be a whole address, with no `#`"))
    }
}

/// Google gives a refresh token only when asked in its own way, and only with a fresh consent.
/// Other issuers must ignore a parameter that they do not know.
fn asking_for_refresh(url: &str) -> Option<String> {
    let is_google = parameter(url, "scope").is_some_and(|it| it.contains("googleapis.com"));
    let mut url = Url::parse(url).ok()?;
    url.query_pairs_mut().append_pair("access_type", "offline");
    if is_google || url.host_str() == Some("accounts.google.com") {
        url.query_pairs_mut().append_pair("prompt", "consent");
    }
    Some(url.into())
}

/// The last of that name, since ours follow any that the endpoint's own address has.
fn parameter(url: &str, name: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let (_, value) = url.query_pairs().filter(|(key, _)| key == name).last()?;
    Some(value.into_owned())
}

fn failed(message: impl Into<String>) -> AppError {
    AppError::refused(Code::SignInFailed, message)
}

fn as_failure(failure: AppError) -> AppError {
    match failure {
        AppError::Storage(_) => failure,
        AppError::Refused(ref problem) if problem.code == Code::BlockedAddress => failure,
        other => failed(other.into_problem().message),
    }
}

fn of_auth(error: AuthError, http: &GuardedHttp) -> AppError {
    http.refusal().unwrap_or_else(|| {
        failed(match error {
            AuthError::RegistrationFailed(_) => {
                "The app registered no client for us. Give a `client_id` that it knows, or a token."
            }
            AuthError::TokenExchangeFailed(_) => "The app gave no token for the code. Begin again.",
            AuthError::PkceUnsupported => "The app's sign-in lacks PKCE, so it is not safe to use.",
            AuthError::AuthorizationServerMismatch { .. }
            | AuthError::AuthorizationServerMissingIssuer { .. } => {
                "The answer did not come from the server that the app names."
            }
            AuthError::ProtectedResourceMetadataInvalid { .. } => {
                "What the app publishes about its sign-in is malformed, or is for another address."
            }
            _ => "No way to sign in to this app was found. It may take a token instead.",
        })
    })
}
