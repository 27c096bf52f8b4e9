//! Keeps each app's list of tools fresh, without letting a slow or dead app hold up a run.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;
use moratus_core::ids::Owner;
use moratus_core::json::digest;
use moratus_store::clock;
use moratus_tools::AppTool;
use tokio::time::{Instant, timeout};

use crate::app::{App, Listed, Record};
use crate::session::{Session, too_slow};
use crate::tools::Listing;
use crate::{AppError, Apps};

/// What the start of a run waits for an app.
const BRIEF_WAIT: Duration = Duration::from_secs(3);
const MIN_KEPT: Duration = Duration::from_secs(10);
const MAX_KEPT: Duration = Duration::from_secs(3600);
/// A list is kept this many times as long as it took to get, so listing is 1% of anyone's time.
const KEPT_PER_WAIT: u32 = 100;

impl Apps {
    /// The tools of those of the owner's apps whose names `is_wanted`, by app.
    pub async fn tools(
        &self,
        owner: &Owner,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<AppTool>> {
        let mut apps = self.all(owner).await?;
        apps.retain(|app| is_wanted(app.name()));
        let lists = try_join_all(apps.into_iter().map(async |app| {
            let app = if is_due(&app) {
                self.relisted(app, BRIEF_WAIT).await?
            } else {
                app
            };
            anyhow::Ok(self.listing(&app).await?.tools_of(&app))
        }));
        Ok(lists.await?.concat())
    }

    /// The latest list that the app gave, or an empty one.
    pub(crate) async fn listing(&self, app: &App) -> Result<Arc<Listing>> {
        let Some(wanted) = app.listed().and_then(|listed| listed.digest.as_ref()) else {
            return Ok(Arc::default());
        };
        if let Some(cached) = self.listings.get(wanted) {
            return Ok(cached);
        }
        let Some(json) = self.rows.app_tools(&app.holder, app.name()).await? else {
            return Ok(Arc::default());
        };
        let listing: Arc<Listing> = Arc::new(serde_json::from_str(&json)?);
        self.listings.insert(digest(&json.into()), listing.clone());
        Ok(Some(listing)
            .filter(|it| it.connection == app.connection())
            .unwrap_or_default())
    }

    pub(crate) async fn relisted(&self, app: App, wait: Duration) -> Result<App> {
        let started = Instant::now();
        let asked = timeout(wait, self.ask_for_tools(&app)).await;
        let old = app.listed().and_then(|listed| listed.digest.clone());
        let (mut listed_digest, mut changed, mut error, mut lasts) = (old, None, None, None);
        match asked.unwrap_or_else(|_| Err(too_slow())) {
            Ok((listing, said_to_last)) => {
                let json = serde_json::to_string(&listing)?;
                let new = digest(&json.as_str().into());
                self.listings.insert(new.clone(), Arc::new(listing));
                changed = Some(json).filter(|_| listed_digest.as_ref() != Some(&new));
                (listed_digest, lasts) = (Some(new), said_to_last);
            }
            Err(AppError::Storage(error)) => return Err(error),
            Err(failure) => error = Some(failure.into_problem()),
        }
        let lasts = lasts.filter(|lasts| !lasts.is_zero());
        let lasts = lasts.unwrap_or(MIN_KEPT.max(started.elapsed() * KEPT_PER_WAIT));
        let listed = Listed {
            connection: app.connection(),
            digest: listed_digest,
            error,
            until: clock::now() + lasts.min(MAX_KEPT),
        };
        let note = |record: &mut Record| {
            // Where the app has been changed or listed meanwhile, that is the later word.
            let is_latest = record.listed == app.record.listed;
            if is_latest || changed.is_some() {
                record.listed = Some(listed.clone());
            }
        };
        match self.change(&app, changed.as_deref(), note).await {
            Ok(app) => Ok(app),
            Err(AppError::Storage(error)) => Err(error),
            Err(_) => Ok(app),
        }
    }

    async fn ask_for_tools(&self, app: &App) -> Result<(Listing, Option<Duration>), AppError> {
        let client = &self.client_for(app)?;
        let asking = self.with_token(app, |token| async move {
            let session = Session::open(client, &app.url, token, None).await?;
            let (tools, instructions) = (session.tools().await, session.instructions());
            session.close().await;
            Ok((tools?, instructions))
        });
        let ((tools, lasts), instructions) = asking.await?;
        Ok((Listing::of(app, tools, instructions).await?, lasts))
    }
}

pub(crate) fn is_due(app: &App) -> bool {
    app.listed()
        .is_none_or(|listed| listed.until <= clock::now())
}
