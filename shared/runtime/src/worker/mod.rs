//! The one way in which queued work is done: claim, heartbeat, append, send, acknowledge.

mod attempt;
mod consumer;
mod contractor;
mod courier;
mod executor;
mod harness;
mod job;
mod product;

use std::time::Duration;

use async_trait::async_trait;
use moratus_core::decide::{Failure, Outcome};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};

use crate::Services;

pub use attempt::Attempt;
pub use consumer::{Consumer, Delivery, consume_event};
pub use contractor::{Contractor, Seen, Submitted, Terms, contractor};
pub use courier::{AppCall, Carried, Courier, courier};
pub use executor::{Checked, Executor, executor, executors};
pub use harness::worker;
pub use job::Job;
pub use product::{NewFile, Product, UploadedFile, WholeText};

/// Does one unit of work. It may be dropped at any await, and run again.
#[async_trait]
pub trait Worker: Send + Sync + 'static {
    fn queue(&self) -> &'static str;

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, Setback>;

    /// How long `work` may go on once it has been cancelled or taken over.
    fn grace(&self, _: &Attempt) -> Duration {
        Duration::ZERO
    }

    /// Stops what a cancelled call has left going on elsewhere. It may be asked more than once.
    async fn wind_up(&self, _: &Services, _: &Run, _: &Call) -> anyhow::Result<()> {
        Ok(())
    }
}

/// A failure that `?` can build: a problem is final, and a service's error is worth a retry.
#[derive(Debug)]
pub struct Setback(pub Failure);

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Setback {
        Setback(failure)
    }
}

impl From<Problem> for Setback {
    fn from(problem: Problem) -> Setback {
        Setback(Failure::Final(problem))
    }
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Setback {
        tracing::warn!(error = format!("{error:#}"), "an attempt failed");
        let problem = Problem::new(Code::Internal, "The server could not complete this.");
        Setback(Failure::passing(problem))
    }
}
