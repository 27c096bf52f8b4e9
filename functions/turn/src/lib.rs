//! One model step: build the prompt from the log, stream the reply, and log its calls.

mod arguments;
mod asking;
mod context;
mod figures;
mod markup;
mod message;
mod pacing;
mod probe;
mod prompt;
mod provider;
mod reply;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_core::decide::{Failure, Outcome};
use moratus_core::message::TURN_QUEUE;
use moratus_core::problem::{Code, Problem};
use moratus_store::{Quota, Services, Settings, clock};
use moratus_worker::{Attempt, Consumer, WorkError, Worker, worker};
use tokio::time::timeout;

pub use probe::probe;

use context::Context;
use provider::Model;

/// Each overflow takes a quarter off the window, or more.
const MAX_OVERFLOWS: usize = 8;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    Ok(worker(services, Turn(Model::from_settings(settings)?)))
}

/// With no model, direct tool calls still work.
struct Turn(Option<Model>);

#[async_trait]
impl Worker for Turn {
    fn queue(&self) -> &'static str {
        TURN_QUEUE
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, WorkError> {
        let model = self.0.as_ref().ok_or_else(|| {
            Problem::new(
                Code::ModelNotConfigured,
                "The server has no model: MORATUS_MODEL is not set.",
            )
        })?;
        let run = &attempt.run;
        let stepping = timeout(run.time_for_step(clock::now()), step(attempt, model));
        stepping.await.map_err(|_| {
            let late = "The model was still writing after the run's time limit.";
            let problem = Problem::new(Code::Timeout, late);
            match run.limit {
                None => Failure::retryable(problem),
                Some(_) => Failure::Final(problem),
            }
        })?
    }
}

/// An overflow is met by compacting, for as long as that makes the prompt smaller.
async fn step(attempt: &Attempt, model: &Model) -> Result<Outcome, WorkError> {
    let loading = async { Ok(Context::load(attempt, &attempt.run, model).await?) };
    let (mut context, quota) = tokio::try_join!(loading, quota_left(attempt))?;
    let (mut refused_bytes, mut overflows) = (usize::MAX, 0);
    let mut refusal = (!model.sees).then(|| "The model cannot see images.".to_owned());
    loop {
        if let Some(why) = refusal.take().filter(|_| context.shows_images())
            && let Some(reply) = context.without_images(&why).await?
        {
            return Ok(Outcome::Reply(reply));
        }
        let result = match context.prompt().await {
            Ok(prompt) if prompt.bytes() >= refused_bytes => Err(provider::overflow().into()),
            Ok(prompt) => {
                refused_bytes = prompt.bytes();
                reply::ask_for(attempt, model, &prompt, quota).await
            }
            Err(error) => Err(error),
        };
        refusal = result
            .as_ref()
            .err()
            .and_then(|error| provider::refusal_of_images(&error.0));
        if refusal.is_some() && context.shows_images() {
            continue;
        }
        refusal = None;
        let has_overflowed = matches!(
            &result,
            Err(WorkError(Failure::Final(problem))) if problem.code == Code::ContextOverflow
        );
        if !has_overflowed || overflows == MAX_OVERFLOWS || !context.narrow().await? {
            return result.map(Outcome::Reply);
        }
        overflows += 1;
    }
}

async fn quota_left(attempt: &Attempt) -> Result<Quota, WorkError> {
    let Attempt { run, services, .. } = attempt;
    let quota = services.quota(run.id.chat.owner()).await?;
    let own = match run.options.origin.policy().is_background {
        true => quota.for_batches(),
        false => quota,
    };
    match own.refusal() {
        None => Ok(quota),
        Some(problem) => Err(WorkError(Failure::OverQuota {
            problem,
            renews_at: quota.renews_at,
        })),
    }
}
