//! Judges a call to an app's tool, by the schema that the run began with.

use std::time::Duration;

use anyhow::{Context, Result};
use moratus_core::catalogue::APP_QUEUE;
use moratus_core::decide::Verdict;
use moratus_core::fact::Permit;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_runtime::worker::Attempt;
use moratus_schema::{Unfit, admit};
use serde_json::Value;

use crate::gate::invalid_arguments;
use crate::mended;

/// An approval shows its arguments whole, in the run's every view.
const MAX_SHOWN_BYTES: usize = 256 * 1024;

pub async fn judge(attempt: &Attempt, name: &str, sent: Value, wait: Duration) -> Result<Verdict> {
    let refuse = |problem: Problem| Ok(Verdict::Refuse(problem.into()));
    let tools = attempt.services.bucket.app_tools(&attempt.run).await?;
    let tool = tools.into_iter().find(|tool| tool.name == name);
    let tool = tool.context("the run offers a tool that it has not kept")?;
    let arguments = match admit(tool.schema.clone(), sent.clone()).await? {
        Ok(arguments) if arguments.is_object() => arguments,
        Ok(_) => {
            return refuse(invalid_arguments(vec![Detail::new(
                "",
                "must be an object",
            )]));
        }
        Err(Unfit::Arguments(problems)) => return refuse(invalid_arguments(problems)),
        Err(Unfit::Schema(why)) => {
            let message = format!("The call was not run: the tool's schema is unusable ({why}).");
            return refuse(Problem::new(Code::ToolError, message));
        }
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
