//! Asks for a step's reply until there is one: with less context, without images, or of a fallback.

use std::sync::Arc;

use moratus_core::decide::{Failure, Outcome, Report};
use moratus_core::options::DEFAULT;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_store::Quota;
use moratus_worker::{Attempt, WorkError};

use crate::context::Context;
use crate::models::Models;
use crate::provider::{self, Model};
use crate::{fallback, reply};

/// Each overflow takes a quarter off the window, or more.
const MAX_OVERFLOWS: usize = 8;

/// A fallback that has answered keeps the run, so that no later step waits for the same outage.
pub async fn take(models: &Models, attempt: &Attempt) -> Result<Outcome, WorkError> {
    let (mut run, mut failed) = (attempt.run.clone(), None);
    let (mut chain, earlier) = (models.chain(&run), run.attempts(&attempt.work));
    if chain.len() > 1 && fallback::is_overdue(&run, &earlier) {
        chain.rotate_left(1);
    }
    for (named, model) in chain {
        if failed.is_some() {
            tracing::warn!(model = named.name, "a step goes to a fallback");
            run = attempt.report(Report::Unsay).await?;
        }
        let mut failure = match with_model(attempt, &run, model).await {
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

/// An overflow is met by compacting, for as long as that makes the prompt smaller.
async fn with_model(
    attempt: &Attempt,
    run: &Arc<Run>,
    model: &Model,
) -> Result<Outcome, WorkError> {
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
