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
mod step;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_core::decide::{Failure, Outcome};
use moratus_core::message::TURN_QUEUE;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_store::{Services, Settings, clock};
use moratus_worker::{Attempt, Consumer, WorkError, Worker, worker};
use tokio::time::timeout;

pub use figures::UNCHECKED;
pub use models::NamedModel;
pub use probe::probe;
pub use research::WARNINGS;

use models::Models;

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
        let stepping = timeout(
            run.time_for_step(clock::now()),
            step::take(&self.0, attempt),
        );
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
