//! One listing of each offered app, for an operator who wants to know that they work.

use anyhow::Result;
use futures::future::join_all;
use moratus_core::problem::Problem;
use moratus_egress::{Client, Guard};
use moratus_store::Settings;

use crate::AppError;
use crate::offered::Offered;
use crate::session::Session;

/// Each app's name and how many tools it has, which is not known of one that people sign in to.
pub async fn probe(settings: &Settings) -> Result<Vec<(String, Result<Option<usize>, Problem>)>> {
    let guard: Guard = settings
        .parsed("MORATUS_SERVICE_ALLOW")?
        .unwrap_or_default();
    let (client, apps) = (
        Client::new(guard.clone())?,
        Offered::from_settings(settings)?,
    );
    let probes = apps.iter().map(async |app| {
        let counted = match count_tools(&client.guarded_by(guard.trusting(&app.url)), app).await {
            Err(AppError::Unauthorized(_)) if app.token().is_none() => Ok(None),
            counted => counted.map(Some).map_err(AppError::into_problem),
        };
        (app.name.clone(), counted)
    });
    Ok(join_all(probes).await)
}

async fn count_tools(client: &Client, app: &Offered) -> Result<usize, AppError> {
    let token = app.token().map(str::to_owned);
    let session = Session::open(client, app.url.as_str(), token, None).await?;
    let tools = session.tools().await;
    session.close().await;
    Ok(tools?.0.len())
}
