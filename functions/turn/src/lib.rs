//! One model step: build the prompt from the log, stream the reply, and log its calls.

mod arguments;
mod asking;
mod context;
mod fallback;
mod figures;
mod markup;
mod message;
mod models;
mod pacing;
mod probe;
mod prompt;
mod provider;
mod reply;
mod research;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_core::decide::{Failure, Outcome, Report};
use moratus_core::message::TURN_QUEUE;
use moratus_core::options::DEFAULT;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_store::{Quota, Services, Settings, clock};
use moratus_worker::{Attempt, Consumer, WorkError, Worker, worker};
use tokio::time::timeout;

pub use figures::UNCHECKED;
pub use models::NamedModel;
pub use probe::probe;
pub use research::WARNINGS;

use context::Context;
use models::Models;
use provider::Model;

/// Each overflow takes a quarter off the window, or more.
const MAX_OVERFLOWS: usize = 8;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    Ok(worker(services, Turn(Models::from_settings(settings)?)))
}

/// With no model, direct tool calls still work.
struct Turn(Models);

#[async_trait]
impl Worker for Turn {
    fn queue(&self) -> &'static str {
        TURN_QUEUE
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, WorkError> {
        let run = &attempt.run;
        let stepping = timeout(run.time_for_step(clock::now()), self.step_on_any(attempt));
        stepping.await.map_err(|_| {
            let late = "The model was still writing after the run's time limit.";
            let problem = Problem::new(Code::Timeout, late);
            match run.limit {
                None => Failure::retryable(problem),
                Some(_) => Failure::Final(problem),
            }
        })?
    }

    async fn follow_child(
        &self,
        services: &Services,
        run: Arc<Run>,
        call_id: &str,
    ) -> anyhow::Result<Arc<Run>> {
        let chain = self.0.chain(&run);
        // With no model the child has no notes.
        let context_tokens = chain.first().map_or(0, |(_, model)| model.context_tokens);
        research::follow(services, run, call_id, context_tokens).await
    }
}

impl Turn {
    /// A fallback that has answered keeps the run, so that no later step waits for the same outage.
    async fn step_on_any(&self, attempt: &Attempt) -> Result<Outcome, WorkError> {
        let (mut run, mut failed) = (attempt.run.clone(), None);
        let (mut chain, earlier) = (self.0.chain(&run), run.attempts(&attempt.work));
        if chain.len() > 1 && fallback::is_overdue(&run, &earlier) {
            chain.rotate_left(1);
        }
        for (named, model) in chain {
            if failed.is_some() {
                tracing::warn!(model = named.name, "a step goes to a fallback");
                run = attempt.report(Report::Unsay).await?;
            }
            let mut failure = match step(attempt, &run, model).await {
                Ok(outcome) => return Ok(outcome),
                Err(WorkError(failure)) => failure,
            };
            let message = &mut failure.problem_mut().message;
            *message = named.reword(message);
            let goes_on = fallback::is_due(&failure, &earlier);
            failed = Some(fallback::more_hopeful(failed, failure));
            if !goes_on {
                break;
            }
        }
        let message = match attempt.run.options.model_name() {
            DEFAULT => "The server has no model: MORATUS_MODEL is not set.".to_owned(),
            name => format!("MORATUS_MODELS no longer has the model {name}."),
        };
        let missing = Problem::new(Code::ModelNotConfigured, message);
        Err(failed.unwrap_or(Failure::Final(missing)).into())
    }
}

/// An overflow is met by compacting, for as long as that makes the prompt smaller.
async fn step(attempt: &Attempt, run: &Arc<Run>, model: &Model) -> Result<Outcome, WorkError> {
    let loading = async { Ok(Context::load(attempt, run, model).await?) };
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
