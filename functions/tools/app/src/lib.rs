//! Runs a call of a connected app's tool.

mod links;
mod result;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use moratus_apps::{AppError, Apps, Progress};
use moratus_core::decide::Failure;
use moratus_core::text::one_line;
use moratus_store::{Services, Settings};
use moratus_tools::{APP_QUEUE, too_large_to_approve};
use moratus_worker::{Checked, Consumer, Tool, ToolContext, ToolResult, WorkError, executor};
use serde_json::{Map, Value};
use tokio::sync::watch;

pub use result::WARNINGS;

/// Each report is a write to the log.
const PROGRESS_PAUSE: Duration = Duration::from_secs(1);
const MAX_PROGRESS_CHARS: usize = 200;
/// A call that could not be sent is tried again for this long.
const RETRY_FOR: Duration = Duration::from_secs(3);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let apps = Apps::new(&services, settings)?;
    let approval_wait = settings.approval_wait()?;
    Ok(executor(
        services,
        APP_QUEUE,
        AppTools {
            apps,
            approval_wait,
        },
    ))
}

struct AppTools {
    apps: Apps,
    approval_wait: Duration,
}

#[async_trait]
impl Tool for AppTools {
    type Arguments = Map<String, Value>;

    async fn run(
        &self,
        call: Checked<Self::Arguments>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError> {
        let tool = match context.app_tool().await {
            Ok(tool) => tool,
            Err(error) => return context.put_off(&error),
        };
        let (sender, progress) = watch::channel(Progress::default());
        let answer = tokio::select! {
            answer = self.apps.call(context.run(), &tool, &call, context.asked_at(), &sender) => answer,
            never = show(progress, context) => match never {},
        };
        match answer {
            Ok(Some(answer)) => Ok(ToolResult::Done(result::tool_output(&tool, &call, answer))),
            Ok(None) => {
                let (arguments, wait) = (call.into_arguments().into(), self.approval_wait);
                match too_large_to_approve(&arguments) {
                    None => Ok(ToolResult::Ask { arguments, wait }),
                    Some(problem) => Err(problem.into()),
                }
            }
            Err(AppError::Unreachable(_) | AppError::Storage(_)) if context.age() <= RETRY_FOR => {
                Ok(ToolResult::NotSent { pause: RETRY_PAUSE })
            }
            Err(lost @ AppError::Lost(_)) => Err(Failure::retryable(lost.into_problem()).into()),
            Err(failure) => Err(failure.into_problem().into()),
        }
    }
}

async fn show(mut progress: watch::Receiver<Progress>, context: &ToolContext<'_>) -> Infallible {
    while progress.changed().await.is_ok() {
        let Progress { fraction, message } = progress.borrow_and_update().clone();
        let said = message.map(|message| one_line(&message, MAX_PROGRESS_CHARS));
        context.progress(fraction, said.unwrap_or_default()).await;
        tokio::time::sleep(PROGRESS_PAUSE).await;
    }
    std::future::pending().await
}
