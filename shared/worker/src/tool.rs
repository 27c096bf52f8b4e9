//! The one trait that an executor implements. It knows nothing of queues, leases or the log.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use moratus_core::decide::{Failure, Outcome, Parking, Report};
use moratus_core::fact::{Permit, Retry};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use moratus_store::{Services, clock};
use moratus_tools::APP_TIMEOUT;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::attempt::Attempt;
use crate::consumer::Consumer;
use crate::context::{ToolContext, briefly};
use crate::error::WorkError;
use crate::harness::{Worker, worker};
use crate::output::ToolResult;

#[async_trait]
pub trait Tool: Send + Sync + 'static {
    type Arguments: DeserializeOwned + Send + Sync;

    /// A `Problem` as its error goes to the model. Any other is retried, or ends the call as
    /// `outcome_unknown` if the tool must not run twice.
    async fn run(
        &self,
        call: Checked<Self::Arguments>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError>;

    /// Asks the provider to stop a job. An error means that it may not have heard.
    async fn cancel_job(&self, _ticket: &Value) -> Result<()> {
        Ok(())
    }

    /// How long `run` goes on after a cancel, to get the ticket that its job is cancelled by.
    fn wait_for_ticket(&self) -> Duration {
        Duration::ZERO
    }
}

/// Arguments that passed the gate. They are built only here, from the permit in the log.
pub struct Checked<A> {
    arguments: A,
    excluded: Vec<(usize, Problem)>,
}

impl<A> Checked<A> {
    pub fn into_arguments(self) -> A {
        self.arguments
    }

    /// The gate's error for an item of the call's list that must not be acted on.
    pub fn exclusion(&self, index: usize) -> Option<&Problem> {
        let found = self
            .excluded
            .iter()
            .find(|(excluded, _)| *excluded == index);
        found.map(|(_, problem)| problem)
    }
}

impl<A> Deref for Checked<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.arguments
    }
}

/// The function that runs `tool` for each call on `queue`.
pub fn executor(services: Services, queue: &'static str, tool: impl Tool) -> Arc<dyn Consumer> {
    worker(services, Executor { queue, tool })
}

struct Executor<T> {
    queue: &'static str,
    tool: T,
}

#[async_trait]
impl<T: Tool> Worker for Executor<T> {
    fn queue(&self) -> &'static str {
        self.queue
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, WorkError> {
        let call = attempt.run.call_of(&attempt.work);
        let call = call.context("the work is not a call")?;
        let permit = call.permit.as_ref();
        let permit = permit.context("the call has not passed the gate")?;
        let context = ToolContext { attempt, call };
        let result = match briefly(checked(attempt, call, permit)).await {
            Ok(arguments) => {
                let running = self.tool.run(arguments, &context);
                in_time(&attempt.run, call, permit.retry, running).await?
            }
            Err(error) if call.ticket.is_none() => context.put_off(&error)?,
            Err(error) => return Err(error.into()),
        };
        let parking = match result {
            ToolResult::Done(output) => return Ok(output.store(attempt).await?),
            ToolResult::Ask { arguments, wait } => return Ok(Outcome::Ask { arguments, wait }),
            ToolResult::Wait {
                ticket,
                progress,
                pause,
            } => Parking {
                ticket,
                progress,
                pause,
            },
            ToolResult::NotSent { pause } => Parking {
                ticket: None,
                progress: None,
                pause,
            },
        };
        if let Some(ticket) = &parking.ticket {
            self.log_ticket(attempt, ticket, &parking).await?;
        }
        Ok(Outcome::Parked(parking))
    }

    fn grace(&self, attempt: &Attempt) -> Duration {
        match attempt.run.call_of(&attempt.work) {
            Some(Call { ticket: None, .. }) => self.tool.wait_for_ticket(),
            _ => Duration::ZERO,
        }
    }

    /// If the provider does not hear, `sweep` asks again.
    async fn cancel_job(&self, services: &Services, run: &Run, call: &Call) -> Result<()> {
        let (store, chat) = (&services.store, &run.id.chat);
        if let Some(ticket) = &call.ticket
            && !store.is_job_cancelled(chat, &call.id).await?
            && self.try_cancel(ticket).await
        {
            store.note_job_cancelled(chat, &call.id).await?;
        }
        Ok(())
    }
}

impl<T: Tool> Executor<T> {
    /// A job whose ticket does not reach the log is cancelled here, since nobody else knows of it.
    async fn log_ticket(&self, attempt: &Attempt, ticket: &Value, parking: &Parking) -> Result<()> {
        let report = Report::Done(Outcome::Parked(parking.clone()));
        let has_ticket = |call: &Call| call.ticket.as_ref() == Some(ticket);
        let logged = attempt.report(report).await;
        if !logged.as_ref().is_ok_and(|run| run.calls().any(has_ticket)) {
            self.try_cancel(ticket).await;
        }
        logged.map(drop)
    }

    /// Whether the provider heard.
    async fn try_cancel(&self, ticket: &Value) -> bool {
        let cancelled = self.tool.cancel_job(ticket).await;
        match &cancelled {
            Ok(()) => tracing::info!("the job was cancelled"),
            Err(error) => tracing::warn!(error = format!("{error:#}"), "a job was not cancelled"),
        }
        cancelled.is_ok()
    }
}

/// Stops `running` at the tool's time limit or the run's, whichever comes first.
async fn in_time(
    run: &Run,
    call: &Call,
    retry: Retry,
    running: impl Future<Output = Result<ToolResult, WorkError>>,
) -> Result<ToolResult, WorkError> {
    // A paid job has its own time limit, which is not the run's time.
    if retry == Retry::Follow {
        return running.await;
    }
    let timeout = moratus_tools::find(&call.name).map_or(APP_TIMEOUT, |tool| tool.timeout);
    let allowed = timeout.min(run.deadline().since(clock::now()));
    let Ok(result) = tokio::time::timeout(allowed, running).await else {
        let limit = if allowed < timeout { "run's" } else { "tool's" };
        let message = format!("The call was stopped at the {limit} time limit.");
        let problem = Problem::new(Code::Timeout, message);
        return Err(match retry {
            Retry::Redo => problem.into(),
            // The core turns this into `outcome_unknown`.
            Retry::Never | Retry::Follow => Failure::retryable(problem).into(),
        });
    };
    result
}

async fn checked<A: DeserializeOwned>(
    attempt: &Attempt,
    call: &Call,
    permit: &Permit,
) -> Result<Checked<A>> {
    let arguments = attempt.services.bucket.checked_arguments(call).await?;
    Ok(Checked {
        arguments: serde_json::from_value(arguments)?,
        excluded: permit.excluded.clone(),
    })
}
