//! Carries a checked, and where need be approved, call to a connected app.

mod links;
mod result;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use moratus_apps::{Apps, Progress, Trouble};
use moratus_core::catalogue::{AppTool, app_detail};
use moratus_core::decide::Failure;
use moratus_core::ids::Owner;
use moratus_core::text::one_line;
use moratus_runtime::worker::{AppCall, Carried, Consumer, Courier, Job, Setback, courier};
use moratus_runtime::{Services, Settings};
use tokio::sync::watch;

pub use result::WARNINGS;

/// Each report is a write to the log.
const PROGRESS_PAUSE: Duration = Duration::from_secs(1);
const MAX_PROGRESS_CHARS: usize = 200;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let apps = Apps::new(&services, settings)?;
    Ok(courier(services, AppCourier(apps)))
}

struct AppCourier(Apps);

#[async_trait]
impl Courier for AppCourier {
    async fn carry(
        &self,
        owner: &Owner,
        tool: &AppTool,
        call: AppCall,
        job: &Job,
    ) -> Result<Carried, Setback> {
        let (sender, progress) = watch::channel(Progress::default());
        let answer = tokio::select! {
            answer = self.0.call(owner, tool, &call, &sender) => answer,
            never = show(progress, tool, job) => match never {},
        };
        match answer {
            Ok(answer) => Ok(Carried::Answered(
                result::product(tool, &call, answer).into(),
            )),
            Err(trouble @ (Trouble::Unreachable(_) | Trouble::Storage(_))) => {
                Ok(Carried::NotSent(trouble.into_problem()))
            }
            Err(lost @ Trouble::Lost(_)) => Err(Failure::passing(lost.into_problem()).into()),
            Err(trouble) => Err(trouble.into_problem().into()),
        }
    }
}

async fn show(
    mut progress: watch::Receiver<Progress>,
    tool: &AppTool,
    job: &Job<'_>,
) -> Infallible {
    while progress.changed().await.is_ok() {
        let Progress { fraction, message } = progress.borrow_and_update().clone();
        let said = message.map(|message| one_line(&message, MAX_PROGRESS_CHARS));
        job.progress(fraction, said.unwrap_or_else(|| app_detail(&tool.name)))
            .await;
        tokio::time::sleep(PROGRESS_PAUSE).await;
    }
    std::future::pending().await
}
