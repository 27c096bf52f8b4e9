//! An app as its owner sees it, with no secret.

use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;
use moratus_core::ids::Owner;
use moratus_core::locale::Locale;
use moratus_core::problem::{Code, Problem};
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::{App, Credential};
use crate::fields::Approval;
use crate::listing::is_due;
use crate::registry::no_such_app;
use crate::tools::Skipped;
use crate::{AppError, Apps};

/// Whoever looks at an app wants its state now, and will wait for that.
const WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "App")]
pub struct View {
    pub name: String,
    /// Null for an offered or a borrowed app: its address is someone else's, and may hold a key.
    url: Option<String>,
    approval: Approval,
    /// The operator offers it to everyone.
    offered: bool,
    /// The key's owner offers it to their end users.
    shared: bool,
    /// The caller is one of those, and can only make its `approval` stricter.
    borrowed: bool,
    removable: bool,
    auth: Auth,
    status: Status,
    /// False with `check=false`, where `status` and `tools` may be old, or not known yet.
    checked: bool,
    error: Option<Problem>,
    tools: Vec<ToolView>,
    /// The app's tools that cannot be offered.
    skipped: Vec<Skipped>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct ToolView {
    name: String,
    read_only: bool,
    needs_approval: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Auth {
    None,
    Token,
    Oauth,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Status {
    Connected,
    SignInNeeded,
    Unreachable,
}

impl View {
    pub fn for_user(mut self, locale: Option<Locale>) -> View {
        self.error = self.error.map(|it| it.for_user(locale.unwrap_or_default()));
        self
    }
}

impl Apps {
    /// Up to `limit` apps whose names follow `after`, and whether there are more.
    pub async fn views(
        &self,
        owner: &Owner,
        after: &str,
        limit: usize,
        may_ask: bool,
    ) -> Result<(Vec<View>, bool)> {
        let mut apps = self.all(owner).await?;
        apps.retain(|app| app.name() > after);
        let has_more = apps.len() > limit;
        let views = apps
            .into_iter()
            .take(limit)
            .map(|app| self.view_of(app, may_ask));
        Ok((try_join_all(views).await?, has_more))
    }

    pub(crate) async fn view(&self, owner: &Owner, name: &str) -> Result<View, AppError> {
        let app = self.find(owner, name).await?.ok_or_else(no_such_app)?;
        Ok(self.view_of(app, true).await?)
    }

    async fn view_of(&self, mut app: App, may_ask: bool) -> Result<View> {
        let error = |app: &App| app.listed().and_then(|listed| listed.error.clone());
        let is_stale = is_due(&app) || error(&app).is_some();
        if is_stale && may_ask {
            app = self.relisted(app, WAIT).await?;
        }
        let refused = app.record.wanted.clone().map(AppError::Unauthorized);
        let error = error(&app).or(refused.map(AppError::into_problem));
        let listing = self.listing(&app).await?;
        let tools = listing.tools_of(&app).into_iter().map(|tool| ToolView {
            name: tool.name,
            read_only: tool.read_only,
            needs_approval: tool.needs_approval,
        });
        Ok(View {
            name: app.name().to_owned(),
            url: app.record.url.clone().filter(|_| app.borrowed.is_none()),
            approval: app.approval(),
            offered: app.offered.is_some(),
            shared: app.record.shared,
            borrowed: app.borrowed.is_some(),
            removable: !app.is_operators() && app.borrowed.is_none(),
            auth: match app.credential(&self.vault) {
                None => Auth::None,
                Some(Credential::Token(_)) => Auth::Token,
                Some(Credential::Oauth(_)) => Auth::Oauth,
            },
            status: match &error {
                None => Status::Connected,
                Some(error) if error.code == Code::AppUnauthorized => Status::SignInNeeded,
                Some(_) => Status::Unreachable,
            },
            checked: may_ask || !is_stale,
            error,
            tools: tools.collect(),
            skipped: listing.skipped.clone(),
        })
    }
}
