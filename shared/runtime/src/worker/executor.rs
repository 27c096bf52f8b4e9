//! Executors: one async function from checked arguments to a result, with no word of queues.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use moratus_core::catalogue::{Arguments, Retry};
use moratus_core::decide::{Failure, Outcome};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Call;
use serde::de::DeserializeOwned;

use super::{Attempt, Consumer, Job, Product, Setback, Worker, worker};
use crate::{Services, clock};

#[async_trait]
pub trait Executor: Send + Sync + 'static {
    type Arguments: Arguments;

    async fn execute(&self, call: Checked<Self::Arguments>, job: &Job) -> Result<Product, Setback>;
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

pub fn executor(services: Services, executor: impl Executor) -> Arc<dyn Consumer> {
    worker(services, Running(executor))
}

/// For a function whose queue serves two tools.
pub fn executors<A: Executor, B: Executor>(
    services: Services,
    first: A,
    second: B,
) -> Arc<dyn Consumer> {
    worker(services, Either(Running(first), Running(second)))
}

struct Either<A, B>(Running<A>, Running<B>);

#[async_trait]
impl<A: Executor, B: Executor> Worker for Either<A, B> {
    fn queue(&self) -> &'static str {
        self.0.queue()
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, Setback> {
        if call_of(attempt)?.name == A::Arguments::TOOL.name {
            self.0.work(attempt).await
        } else {
            self.1.work(attempt).await
        }
    }
}

struct Running<E>(E);

#[async_trait]
impl<E: Executor> Worker for Running<E> {
    fn queue(&self) -> &'static str {
        E::Arguments::TOOL.queue
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, Setback> {
        let tool = E::Arguments::TOOL;
        let (call, job) = (checked(attempt).await?, Job(attempt));
        let executing = self.0.execute(call, &job);
        let product = in_time(attempt, tool.timeout, tool.retry, executing).await?;
        Ok(product.store(attempt).await?)
    }
}

/// Stops `work` at the tool's time limit or the run's, whichever comes first.
pub(super) async fn in_time<T>(
    attempt: &Attempt,
    timeout: Duration,
    retry: Retry,
    work: impl Future<Output = Result<T, Setback>>,
) -> Result<T, Setback> {
    let allowed = timeout.min(attempt.run.deadline().since(clock::now()));
    let Ok(result) = tokio::time::timeout(allowed, work).await else {
        let limit = if allowed < timeout { "run's" } else { "tool's" };
        let problem = Problem::new(
            Code::Timeout,
            format!("The call was stopped at the {limit} time limit."),
        );
        return Err(match retry {
            Retry::Redo => problem.into(),
            // The core turns this into `outcome_unknown`.
            Retry::Never | Retry::Follow => Failure::passing(problem).into(),
        });
    };
    result
}

pub(super) fn call_of(attempt: &Attempt) -> anyhow::Result<&Call> {
    let call = attempt.run.call_of(&attempt.work);
    call.context("the work is not a call")
}

pub(super) async fn checked<A: DeserializeOwned>(attempt: &Attempt) -> anyhow::Result<Checked<A>> {
    let call = call_of(attempt)?;
    let permit = call
        .permit
        .as_ref()
        .context("the call has not passed the gate")?;
    let bucket = &attempt.services.bucket;
    let arguments = match &permit.mended {
        Some(body) => bucket.open(body).await?,
        None => bucket.whole_arguments(call).await?,
    };
    Ok(Checked {
        arguments: serde_json::from_value(arguments)?,
        excluded: permit.excluded.clone(),
    })
}
