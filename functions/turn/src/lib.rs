//! One model step: build the prompt from the log, stream the reply, and log its calls.

mod arguments;
mod context;
mod message;
mod pacing;
mod prompt;
mod provider;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use moratus_core::decide::{Failure, NewCall, Outcome, Reply};
use moratus_core::fact::{CallDetails, Opaque};
use moratus_core::message::TURN_QUEUE;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_core::text::first_chars;
use moratus_markdown::references;
use moratus_store::{Services, Settings, clock};
use moratus_worker::{Attempt, Consumer, WorkError, Worker, worker};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use context::Context;
use prompt::Prompt;
use provider::{Completion, Model};

const MAX_GRACE: Duration = Duration::from_secs(60);
/// Each overflow takes a quarter off the window, or more.
const MAX_OVERFLOWS: usize = 8;
const MAX_MODEL_ID_CHARS: usize = 4096;
const MAX_CALLS: usize = 256;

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
        let late = "The model was still writing after the run's time limit.";
        let stepping = timeout(time_left(&attempt.run), step(attempt, model));
        stepping
            .await
            .map_err(|_| Failure::retryable(Problem::new(Code::Timeout, late)))?
    }
}

/// An overflow is met by compacting, for as long as that makes the prompt smaller.
async fn step(attempt: &Attempt, model: &Model) -> Result<Outcome, WorkError> {
    let mut context = Context::load(attempt, &attempt.run, model).await?;
    let (mut refused_bytes, mut overflows) = (usize::MAX, 0);
    loop {
        let result = match context.prompt().await {
            Ok(prompt) if prompt.bytes() >= refused_bytes => Err(provider::overflow().into()),
            Ok(prompt) => {
                refused_bytes = prompt.bytes();
                ask(attempt, model, &prompt).await
            }
            Err(error) => Err(error),
        };
        let has_overflowed = matches!(
            &result,
            Err(WorkError(Failure::Final(problem))) if problem.code == Code::ContextOverflow
        );
        if !has_overflowed || overflows == MAX_OVERFLOWS || !context.narrow().await? {
            return result;
        }
        overflows += 1;
    }
}

async fn ask(attempt: &Attempt, model: &Model, prompt: &Prompt) -> Result<Outcome, WorkError> {
    let (deltas, received) = mpsc::unbounded_channel();
    let completing = async { Ok(model.provider.complete(prompt, deltas).await?) };
    let (completion, unsaid) = tokio::try_join!(completing, pacing::relay(attempt, received))?;
    let is_empty = completion.text.trim().is_empty() && completion.calls.is_empty();
    if is_empty && !completion.cut_off && attempt.run.limit.is_none() {
        let problem = Problem::new(Code::ModelUnavailable, "The model's reply was empty.");
        return Err(Failure::retryable(problem).into());
    }
    Ok(Outcome::Reply(
        reply(attempt, prompt, completion, unsaid).await?,
    ))
}

/// A reply that is under way at the run's time limit may be the answer, so it gets a little
/// longer. The last step has no limit but the function's.
fn time_left(run: &Run) -> Duration {
    let grace = MAX_GRACE.min(Duration::from_secs(run.options.limits.max_seconds));
    match run.limit {
        None => (run.deadline() + grace).since(clock::now()),
        Some(_) => Duration::MAX,
    }
}

async fn reply(
    attempt: &Attempt,
    prompt: &Prompt,
    completion: Completion,
    unsaid: String,
) -> anyhow::Result<Reply> {
    let Attempt { run, services, .. } = attempt;
    let usage = completion.usage_for(prompt);
    let count = completion.calls.len();
    let mut calls: Vec<NewCall> = Vec::new();
    // One call past the limit is kept, to carry the refusal of all the rest.
    for (index, call) in completion.calls.into_iter().take(MAX_CALLS + 1).enumerate() {
        let was_cut = completion.cut_off && index + 1 == count;
        let (arguments, flaw) = match arguments::read(&call.arguments, was_cut) {
            _ if index == MAX_CALLS => (Default::default(), Some(too_many_calls(count))),
            Ok(arguments) => (arguments, None),
            Err(flaw) => (Default::default(), Some(flaw)),
        };
        let details = CallDetails {
            model_id: first_chars(&call.id, MAX_MODEL_ID_CHARS).to_owned(),
            flaw,
            opaque: keep(attempt, prompt, call.opaque).await?,
            ..CallDetails::default()
        };
        calls.push(
            services
                .bucket
                .new_call(&run.id.chat, &call.name, arguments.into(), details)
                .await?,
        );
    }
    Ok(Reply {
        text: unsaid,
        calls,
        opaque: keep(attempt, prompt, completion.opaque).await?,
        usage,
        cut_off: completion.cut_off,
        citations: services
            .store
            .citations(run, references(&completion.text).cited, &[])
            .await?,
    })
}

fn too_many_calls(count: usize) -> Problem {
    let message = format!(
        "A step may make at most {MAX_CALLS} calls, and you made {count}. This one and those after it were not run."
    );
    Problem::new(Code::TooLarge, message)
}

async fn keep(
    attempt: &Attempt,
    prompt: &Prompt,
    opaque: Option<Value>,
) -> anyhow::Result<Option<Opaque>> {
    let Some(value) = opaque else {
        return Ok(None);
    };
    Ok(Some(Opaque {
        binding: prompt.binding.clone(),
        body: attempt
            .services
            .bucket
            .keep(&attempt.run.id.chat, value)
            .await?,
    }))
}
