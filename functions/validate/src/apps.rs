//! Judges a call to an app's tool, by the schema that the run began with.

use std::time::Duration;

use anyhow::{Context, Result};
use moratus_core::decide::Verdict;
use moratus_core::fact::Permit;
use moratus_core::problem::{Code, Problem};
use moratus_tools::APP_QUEUE;
use moratus_worker::Attempt;
use serde_json::Value;

use crate::foreign::{MAX_SHOWN_BYTES, admitted};
use crate::mended::mended;

pub async fn judge(attempt: &Attempt, name: &str, sent: Value, wait: Duration) -> Result<Verdict> {
    let refuse = |problem: Problem| Ok(Verdict::Refuse(problem.into()));
    let tools = attempt.app_tools().await?;
    let tool = tools.into_iter().find(|tool| tool.name == name);
    let tool = tool.context("the run offers a tool that it has not kept")?;
    let arguments = match admitted(&tool.schema, sent.clone()).await? {
        Ok(arguments) => arguments,
        Err(problem) => return refuse(problem),
    };
    if tool.needs_approval && arguments.to_string().len() > MAX_SHOWN_BYTES {
        let message = format!(
            "The call was not run: arguments that need approval may be at most {MAX_SHOWN_BYTES} bytes."
        );
        return refuse(Problem::new(Code::TooLarge, message));
    }
    let permit = Permit {
        queue: APP_QUEUE.to_owned(),
        retry: tool.retry(),
        mended: mended(attempt, &sent, &arguments).await?,
        excluded: Vec::new(),
    };
    Ok(if tool.needs_approval {
        Verdict::Ask {
            permit,
            arguments,
            wait,
        }
    } else {
        Verdict::Pass(permit)
    })
}
