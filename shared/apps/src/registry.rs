//! Finding, changing and removing an owner's apps.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use futures::future::try_join_all;
use moratus_core::ids::Owner;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_egress::FetchError;
use moratus_store::clock;
use moratus_tools::is_app_name;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::app::{App, Credential, Record};
use crate::fields::{Approval, NAME_RULE, is_token};
use crate::offered::Offered;
use crate::rows::AppRow;
use crate::session::{CONNECT_TIME, require_confidential};
use crate::sharing::not_theirs;
use crate::{AppError, Apps, View};

const MAX_APPS: usize = 20;
const MAX_URL_BYTES: usize = 2048;
const MAX_SCOPES: usize = 50;
const MAX_SCOPE_BYTES: usize = 256;
const MAX_RACES: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AppRequest {
    /// Its MCP endpoint. It may be left out for an app that is already listed.
    #[schemars(length(max = 2048))]
    url: Option<String>,
    /// A bearer token, never shown again. Left out, it is kept unless `url` changes.
    token: Option<String>,
    /// At first `writes`, or what the operator set for an offered app. It is kept as `token` is.
    approval: Option<Approval>,
    /// What a sign-in asks for, in place of all that the app offers. It is kept as `token` is.
    #[schemars(length(max = MAX_SCOPES))]
    scopes: Option<Vec<String>>,
    /// The issuer to expect, where the app's sign-in names another than its own address. It is kept
    /// as `token` is.
    #[schemars(length(max = 2048))]
    issuer: Option<String>,
    /// Offers it, with its credential, to every end user of the key's owner. It is kept as `token` is.
    shared: Option<bool>,
}

impl AppRequest {
    /// `None` if it asks for anything else too.
    fn approval_alone(&self) -> Option<Approval> {
        let texts = [&self.url, &self.token, &self.issuer];
        let is_alone =
            texts.iter().all(|it| it.is_none()) && self.scopes.is_none() && self.shared.is_none();
        self.approval.filter(|_| is_alone)
    }
}

impl Apps {
    /// By name. An owner's own app hides an offered one of its name, and a shared one hides both.
    pub(crate) async fn all(&self, owner: &Owner) -> Result<Vec<App>> {
        let operator = Owner::operator();
        let mut apps = BTreeMap::new();
        let mut add = |app: App| apps.insert(app.name().to_owned(), app);
        for offer in self.offered.iter() {
            add(App::unsaved(&operator, offer));
        }
        let holders = (!self.offered.is_empty()).then_some(&operator);
        for holder in holders.into_iter().chain([owner]) {
            for row in self.rows.apps(holder).await? {
                self.app_of(holder, row).map(&mut add);
            }
        }
        for app in self.all_shared_with(owner).await? {
            add(app);
        }
        Ok(apps.into_values().collect())
    }

    pub(crate) async fn find(&self, owner: &Owner, name: &str) -> Result<Option<App>> {
        if let Some(shared) = self.shared_with(owner, name).await? {
            return Ok(Some(shared));
        }
        match self.held_by(owner, name).await? {
            Some(app) if app.version.is_none() => self.held_by(&Owner::operator(), name).await,
            own => Ok(own),
        }
    }

    /// An offered app counts as held, with a row that is yet to be written.
    pub(crate) async fn held_by(&self, holder: &Owner, name: &str) -> Result<Option<App>> {
        if !is_app_name(name) {
            return Ok(None);
        }
        Ok(match self.rows.app(holder, name).await? {
            Some(row) => self.app_of(holder, row),
            None => self.offer(name).map(|offer| App::unsaved(holder, offer)),
        })
    }

    /// The same app as it is stored now.
    pub(crate) async fn again(&self, app: &App) -> Result<App, AppError> {
        let now = self.held_by(&app.holder, app.name()).await?;
        now.filter(|now| now.url == app.url && (now.version.is_some() || app.version.is_none()))
            .map(|now| App {
                borrowed: app.borrowed,
                ..now
            })
            .ok_or_else(AppError::disconnected)
    }

    /// Applies `edit` to the latest record, and gives the result.
    pub(crate) async fn change(
        &self,
        app: &App,
        tools: Option<&str>,
        edit: impl Fn(&mut Record),
    ) -> Result<App, AppError> {
        let mut app = app.clone();
        for _ in 0..MAX_RACES {
            edit(&mut app.record);
            if self.save(&app, tools).await? {
                return Ok(app);
            }
            app = self.again(&app).await?;
        }
        Err(anyhow::anyhow!("an app's record kept changing").into())
    }

    /// Whether the row was still as it had been read.
    pub(crate) async fn save(&self, app: &App, tools: Option<&str>) -> Result<bool> {
        let (over, tools) = (app.version.as_deref(), tools.map(str::to_owned));
        self.rows
            .save_app(
                &app.holder,
                app.name(),
                over,
                &app.sealed(&self.vault)?,
                tools,
            )
            .await
    }

    pub async fn put(
        &self,
        owner: &Owner,
        name: &str,
        mut request: AppRequest,
    ) -> Result<View, AppError> {
        if !is_app_name(name) {
            let message = format!("An app's name {NAME_RULE}.");
            return Err(AppError::refused(Code::InvalidRequest, message));
        }
        if request.shared == Some(true) && owner.is_user() {
            return Err(AppError::refused(
                Code::Forbidden,
                "Only a key's owner can share an app.",
            ));
        }
        if let Some(shared) = self.shared_with(owner, name).await? {
            if !self
                .tighten(owner, &shared, request.approval_alone())
                .await?
            {
                return Err(anyhow::anyhow!("an app's record changed meanwhile").into());
            }
            return self.view(owner, name).await;
        }
        let is_scope = |scope: &String| is_token(scope) && scope.len() <= MAX_SCOPE_BYTES;
        if request
            .scopes
            .as_ref()
            .is_some_and(|all| all.len() > MAX_SCOPES || !all.iter().all(is_scope))
        {
            return Err(invalid(
                "/scopes",
                &format!("must be at most {MAX_SCOPES} names with no spaces"),
            ));
        }
        if request
            .issuer
            .as_ref()
            .is_some_and(|it| it.len() > MAX_URL_BYTES || Url::parse(it).is_err())
        {
            return Err(invalid("/issuer", "must be a whole address"));
        }
        request.token = request.token.as_deref().map(plain_token).transpose()?;
        if let Some(url) = &mut request.url {
            *url = self.allowed(url).await?;
        }
        if let Some(replaced) = self.write(owner, name, &request).await?? {
            self.revoke(&replaced).await;
        }
        self.view(owner, name).await
    }

    /// Gives the app as it was, if its credential is gone now.
    async fn write(
        &self,
        owner: &Owner,
        name: &str,
        request: &AppRequest,
    ) -> Result<Result<Option<App>, AppError>> {
        for _ in 0..MAX_RACES {
            let rows = self.rows.apps::<Record>(owner).await?;
            let count = rows.len();
            let row = rows.into_iter().find(|row| row.app.name == name);
            if row.is_none() && count >= MAX_APPS {
                let message =
                    format!("An owner may connect at most {MAX_APPS} apps. Remove one first.");
                return Ok(Err(AppError::refused(Code::InvalidRequest, message)));
            }
            let version = row.as_ref().map(|row| row.version.clone());
            let old = row.and_then(|row| self.app_of(owner, row));
            let app = match self.wished(owner, name, request, old.as_ref()) {
                Ok(app) => App { version, ..app },
                Err(failure) => return Ok(Err(failure)),
            };
            if self.save(&app, None).await? {
                return Ok(Ok(
                    old.filter(|old| old.record.credential != app.record.credential)
                ));
            }
        }
        bail!("an app's record kept changing")
    }

    fn wished(
        &self,
        owner: &Owner,
        name: &str,
        request: &AppRequest,
        old: Option<&App>,
    ) -> Result<App, AppError> {
        let kept = old.map(|old| old.record.clone());
        let kept = kept.filter(|old| request.url.is_none() || request.url == old.url);
        let record = kept.unwrap_or_else(|| Record {
            name: name.to_owned(),
            url: request.url.clone(),
            account_since: request.url.as_ref().map(|_| clock::now()),
            ..Record::default()
        });
        let row = AppRow {
            version: String::new(),
            app: record,
        };
        let mut app = self
            .app_of(owner, row)
            .ok_or_else(|| invalid("/url", "is required"))?;
        let record = &mut app.record;
        record.approval = request.approval.or(record.approval);
        record.shared = request.shared.unwrap_or(record.shared);
        record.scopes = request.scopes.clone().or(record.scopes.take());
        record.issuer = request.issuer.clone().or(record.issuer.take());
        if let Some(listed) = &mut app.record.listed {
            listed.until = Default::default();
        }
        if let Some(token) = &request.token {
            require_confidential(&self.client_for(&app)?, &app.url)?;
            if !matches!(app.credential(&self.vault), Some(Credential::Token(old)) if old == *token)
            {
                app.record.account_since = Some(clock::now());
            }
            let credential = Credential::Token(token.clone());
            app.record.credential = Some(self.vault.seal(&app.purpose(), &credential)?);
            app.record.wanted = None;
        }
        Ok(app)
    }

    /// The address in its usual spelling. One that is merely down may be connected.
    async fn allowed(&self, url: &str) -> Result<String, AppError> {
        if url.len() > MAX_URL_BYTES {
            return Err(invalid(
                "/url",
                &format!("may be at most {MAX_URL_BYTES} bytes"),
            ));
        }
        let url = self.guard.check(url).map_err(FetchError::from)?;
        match self.client()?.line(url.as_str(), CONNECT_TIME).await {
            Err(blocked @ FetchError::Blocked(_)) => Err(blocked.into()),
            _ => Ok(url.into()),
        }
    }

    pub async fn remove(&self, owner: &Owner, name: &str) -> Result<(), AppError> {
        if is_app_name(name)
            && let Some(row) = self.rows.app(owner, name).await?
        {
            return Ok(self.delete(owner, row).await?);
        }
        if self.shared_with(owner, name).await?.is_some() {
            return Err(not_theirs());
        }
        Err(match self.offer(name) {
            Some(_) => AppError::refused(
                Code::Forbidden,
                "This app is offered to everyone, so it cannot be removed.",
            ),
            None => no_such_app(),
        })
    }

    pub async fn remove_all(&self, owner: &Owner) -> Result<()> {
        let rows = self.rows.apps(owner).await?.into_iter();
        try_join_all(rows.map(|row| self.delete(owner, row)))
            .await
            .map(drop)
    }

    /// The row goes first, so that an issuer that is slow or down keeps no access alive here.
    async fn delete(&self, owner: &Owner, row: AppRow<Record>) -> Result<()> {
        self.rows.delete_app(owner, &row.app.name).await?;
        if let Some(app) = self.app_of(owner, row) {
            self.revoke(&app).await;
        }
        Ok(())
    }

    fn offer(&self, name: &str) -> Option<&Arc<Offered>> {
        self.offered.iter().find(|offer| offer.name == name)
    }

    pub(crate) fn app_of(&self, holder: &Owner, row: AppRow<Record>) -> Option<App> {
        let offer = self.offer(&row.app.name);
        App::of(holder, row, offer, &self.vault)
    }
}

/// As people paste it: with space around it, or with the header's own word in front.
fn plain_token(pasted: &str) -> Result<String, AppError> {
    let token = match pasted.trim().split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
        _ => pasted.trim(),
    };
    let rule = "must have 1 to 8192 visible ASCII characters";
    is_token(token)
        .then(|| token.to_owned())
        .ok_or_else(|| invalid("/token", rule))
}

pub(crate) fn no_such_app() -> AppError {
    AppError::refused(Code::NotFound, "There is no such app.")
}

pub(crate) fn invalid(path: &str, why: &str) -> AppError {
    let problem = Problem::new(
        Code::InvalidRequest,
        "The request is not valid: see the details.",
    );
    AppError::Refused(problem.with_details(vec![Detail::new(path, why)]))
}
