//! Judges a call to an app's tool, by the schema that the run began with.

use std::time::Duration;

use anyhow::{Context, Result};
use moratus_core::decide::Verdict;
use moratus_core::fact::Permit;
use moratus_core::problem::Problem;
use moratus_tools::APP_QUEUE;
use moratus_worker::Attempt;
use serde_json::Value;

use crate::foreign::admitted;
use crate::mended::mended;
use crate::waiting;

pub async fn judge(attempt: &Attempt, name: &str, sent: Value, wait: Duration) -> Result<Verdict> {
    let refuse = |problem: Problem| Ok(Verdict::Refuse(problem.into()));
    let tools = attempt.app_tools().await?;
    let tool = tools.into_iter().find(|tool| tool.name == name);
    let tool = tool.context("the run offers a tool that it has not kept")?;
    let arguments = match admitted(&tool.schema, sent.clone()).await? {
        Ok(arguments) => arguments,
        Err(problem) => return refuse(problem),
    };
    let permit = Permit {
        queue: Some(APP_QUEUE.to_owned()),
        retry: tool.retry(),
        is_short: false,
        mended: mended(attempt, &sent, &arguments).await?,
        excluded: Vec::new(),
    };
    Ok(
        match tool.needs_approval || waiting::may_repeat(&attempt.run, name, &permit) {
            true => waiting::wait(permit, arguments, wait),
            false => Verdict::Pass(permit),
        },
    )
}
