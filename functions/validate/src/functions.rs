//! Judges a call to one of the caller's own functions.

use std::time::Duration;

use anyhow::Result;
use moratus_core::decide::Verdict;
use moratus_core::fact::{Permit, Retry};
use moratus_core::problem::{Code, Problem};
use moratus_tools::Function;
use moratus_worker::Attempt;
use serde_json::Value;

use crate::foreign::admitted;
use crate::mended::mended;
use crate::waiting;

pub async fn judge(
    attempt: &Attempt,
    function: &Function,
    sent: Value,
    wait: Duration,
) -> Result<Verdict> {
    let arguments = match admitted(&function.schema(), sent.clone()).await? {
        Ok(arguments) => arguments,
        Err(problem) => return Ok(Verdict::Refuse(problem.into())),
    };
    let permit = Permit {
        queue: None,
        retry: Retry::Never,
        is_short: false,
        mended: mended(attempt, &sent, &arguments).await?,
        excluded: Vec::new(),
    };
    Ok(waiting::wait(permit, arguments, wait))
}

pub fn refuse_all_but_first<'a>(verdicts: impl Iterator<Item = &'a mut Verdict>) {
    let message = "The call was not run: this app takes one function call at a time. Make it again if it is still needed.";
    let of_functions =
        verdicts.filter(|it| matches!(it, Verdict::Ask { permit, .. } if permit.queue.is_none()));
    for verdict in of_functions.skip(1) {
        *verdict = Verdict::Refuse(Problem::new(Code::TooLarge, message).into());
    }
}
