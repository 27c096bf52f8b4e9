//! Executors whose work is a paid job at a provider. An invocation submits it or takes one look,
//! and then parks the call until a delayed message comes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::catalogue::Arguments;
use moratus_core::decide::{Outcome, Parking, Progress, Report};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use serde_json::Value;

use super::executor::{call_of, checked};
use super::{Attempt, Checked, Consumer, Job, Product, Setback, Worker, worker};
use crate::{Services, clock};

const MIN_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// How long a job that nobody has taken is offered again. A user is waiting.
const OFFERING_TIME: Duration = Duration::from_secs(45);

#[async_trait]
pub trait Contractor: Send + Sync + 'static {
    type Arguments: Arguments;

    /// Called again only after `NotTaken`. A passing setback ends the call as `outcome_unknown`.
    async fn submit(
        &self,
        call: &Checked<Self::Arguments>,
        job: &Job,
    ) -> Result<Submitted, Setback>;

    async fn look(
        &self,
        call: &Checked<Self::Arguments>,
        ticket: &Value,
        job: &Job,
    ) -> Result<Seen, Setback>;

    /// Asks the provider to stop. An error means that it may not have heard.
    async fn recall(&self, ticket: &Value) -> Result<()>;
}

pub enum Submitted {
    /// The ticket is all that `look` and `recall` will need.
    Taken(Value, Progress),
    /// The provider certainly has no job, and asks for this wait.
    NotTaken(Problem, Duration),
    Done(Box<Product>),
}

pub enum Seen {
    Unfinished(Progress),
    /// The provider could not say, and asks for this wait. The job is not given up.
    Nothing(Duration),
    Done(Box<Product>),
}

pub struct Terms {
    /// For each owner.
    pub jobs_per_day: u64,
    pub job_time: Duration,
    /// How long a submit goes on after a cancel, to get the ticket that the job is recalled by.
    pub wait_for_ticket: Duration,
}

pub fn contractor(services: Services, work: impl Contractor, terms: Terms) -> Arc<dyn Consumer> {
    worker(services, Following { work, terms })
}

struct Following<C> {
    work: C,
    terms: Terms,
}

#[async_trait]
impl<C: Contractor> Worker for Following<C> {
    fn queue(&self) -> &'static str {
        C::Arguments::TOOL.queue
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, Setback> {
        let call = call_of(attempt)?;
        let age = clock::now().since(call.begun_at.unwrap_or(attempt.run.updated_at));
        match &call.ticket {
            None => self.start(attempt, call, age).await,
            Some(ticket) => self.follow(attempt, ticket, age).await,
        }
    }

    fn grace(&self, attempt: &Attempt) -> Duration {
        match call_of(attempt) {
            Ok(Call { ticket: None, .. }) => self.terms.wait_for_ticket,
            _ => Duration::ZERO,
        }
    }

    async fn wind_up(&self, services: &Services, run: &Run, call: &Call) -> Result<()> {
        let (store, chat) = (&services.store, &run.id.chat);
        // On a failure, `sweep` asks again.
        if let Some(ticket) = &call.ticket
            && !store.was_recalled(chat, &call.id).await?
            && self.recall(ticket).await
        {
            store.note_recalled(chat, &call.id).await?;
        }
        Ok(())
    }
}

impl<C: Contractor> Following<C> {
    async fn start(
        &self,
        attempt: &Attempt,
        call: &Call,
        age: Duration,
    ) -> Result<Outcome, Setback> {
        let submitted = match self.prepare(attempt, call).await {
            Ok(Some(arguments)) => self.work.submit(&arguments, &Job(attempt)).await?,
            Ok(None) => return Err(self.over_quota().into()),
            Err(error) => {
                tracing::warn!(error = format!("{error:#}"), "a job was not prepared");
                let problem = Problem::new(Code::Internal, "The server could not start this.");
                Submitted::NotTaken(problem, Duration::ZERO)
            }
        };
        match submitted {
            Submitted::Done(product) => Ok(product.store(attempt).await?),
            Submitted::Taken(ticket, progress) => Ok(self.keep(attempt, ticket, progress).await),
            Submitted::NotTaken(problem, wait) => {
                let pause = pause_at(age).max(wait);
                if pause > OFFERING_TIME.min(self.terms.job_time).saturating_sub(age) {
                    return Err(problem.into());
                }
                Ok(parked(None, None, pause))
            }
        }
    }

    /// `None` if the owner has no job left today.
    async fn prepare(
        &self,
        attempt: &Attempt,
        call: &Call,
    ) -> Result<Option<Checked<C::Arguments>>> {
        let arguments = checked(attempt).await?;
        let (store, most) = (&attempt.services.store, self.terms.jobs_per_day);
        let admitted = store.admit_job(&attempt.run.id.chat, call, most, clock::now());
        Ok(admitted.await?.then_some(arguments))
    }

    /// Logs the ticket here, since if the call has ended meanwhile, nobody else will know of the job.
    async fn keep(&self, attempt: &Attempt, ticket: Value, progress: Progress) -> Outcome {
        let outcome = parked(Some(ticket.clone()), Some(progress), MIN_PAUSE);
        let has_ticket = |call: &Call| call.ticket.as_ref() == Some(&ticket);
        if let Ok(run) = attempt.report(Report::Done(outcome.clone())).await
            && !run.calls().any(has_ticket)
        {
            self.recall(&ticket).await;
        }
        outcome
    }

    /// It looks before it minds the time, so a job that ended while we were down is still saved.
    async fn follow(
        &self,
        attempt: &Attempt,
        ticket: &Value,
        age: Duration,
    ) -> Result<Outcome, Setback> {
        let arguments = checked(attempt).await?;
        let (progress, wait) = match self.work.look(&arguments, ticket, &Job(attempt)).await? {
            Seen::Done(product) => return Ok(product.store(attempt).await?),
            Seen::Unfinished(progress) => (Some(progress), Duration::ZERO),
            Seen::Nothing(wait) => (None, wait),
        };
        let Some(left) = self.terms.job_time.checked_sub(age) else {
            self.recall(ticket).await;
            let seconds = self.terms.job_time.as_secs();
            let message =
                format!("The job was not ready within {seconds} seconds, and was given up.");
            return Err(Problem::new(Code::Timeout, message).into());
        };
        Ok(parked(None, progress, pause_at(age).max(wait).min(left)))
    }

    /// Whether the provider heard.
    async fn recall(&self, ticket: &Value) -> bool {
        let recalled = self.work.recall(ticket).await;
        match &recalled {
            Ok(()) => tracing::info!("the job was recalled"),
            Err(error) => tracing::warn!(error = format!("{error:#}"), "a job was not recalled"),
        }
        recalled.is_ok()
    }

    fn over_quota(&self) -> Problem {
        let (name, most) = (C::Arguments::TOOL.name, self.terms.jobs_per_day);
        let message = format!(
            "The user has reached the limit of {most} a day for {name}. It renews at midnight UTC."
        );
        Problem::new(Code::QuotaExceeded, message)
    }
}

/// A result is seen at most a quarter late, and a long job is seldom looked at.
fn pause_at(age: Duration) -> Duration {
    (age / 4).clamp(MIN_PAUSE, MAX_PAUSE)
}

fn parked(ticket: Option<Value>, progress: Option<Progress>, pause: Duration) -> Outcome {
    Outcome::Parked(Parking {
        ticket,
        progress,
        pause,
    })
}
