//! Runs a worker under a lease.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::decide::{Command, Failure, Report};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_core::work::{Nudge, TURN_QUEUE, VALIDATE_QUEUE, Work};
use tokio::time::sleep;

use super::{Attempt, Consumer, Delivery, Worker};
use crate::{Services, clock, random};

/// How often a worker looks for a cancel.
const WATCH_EVERY: Duration = Duration::from_millis(750);
/// Kept back from Lambda's deadline, to log the failure and ask for a retry.
const TIME_TO_STOP: Duration = Duration::from_secs(5);

pub fn worker(services: Services, worker: impl Worker) -> Arc<dyn Consumer> {
    Arc::new(Harness { services, worker })
}

struct Harness<W> {
    services: Services,
    worker: W,
}

#[async_trait]
impl<W: Worker> Consumer for Harness<W> {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        let Services { store, queues, .. } = &self.services;
        let Some(Nudge { run, work }) = &delivery.read() else {
            return Ok(());
        };
        // A queue hides a message for the function's whole timeout; a crash must cost one lease.
        let (run, ()) = tokio::join!(store.load(run), self.keep_hidden(&delivery));
        let Some(mut run) = run? else {
            return Ok(());
        };
        if let Some(call) = run.abandoned_jobs().find(|call| call.work() == *work) {
            if self.worker.queue() == VALIDATE_QUEUE {
                let onward = run.dispatch(work.clone(), Duration::ZERO);
                return queues.send(Vec::from_iter(onward)).await;
            }
            return self.worker.wind_up(&self.services, &run, call).await;
        }
        let mut renewed_until = Time::default();
        if run.pending().contains(work) {
            if run.queue_of(work) == Some(self.worker.queue()) {
                (run, renewed_until) = self.claim_and_work(run, work, &delivery).await?;
            } else if self.worker.queue() != VALIDATE_QUEUE {
                return Ok(());
            }
        }
        let mut follow_ups = run.follow_ups(work, renewed_until, clock::now());
        if self.worker.queue() == TURN_QUEUE {
            for errand in run.errands() {
                queues.send_errand(&errand, Duration::ZERO).await?;
            }
        } else {
            follow_ups.extend(run.herald());
        }
        queues.send(follow_ups).await
    }
}

impl<W: Worker> Harness<W> {
    /// Returns the run afterwards, and the end of the lease of another attempt that has the work.
    async fn claim_and_work(
        &self,
        run: Arc<Run>,
        work: &Work,
        delivery: &Delivery,
    ) -> Result<(Arc<Run>, Time)> {
        let store = &self.services.store;
        let id = random::token();
        let renewal = store.renewal(&run, work).await?;
        let renewed_until = renewal.as_ref().map(|renewal| renewal.until);
        let claim = Command::Claim {
            work: work.clone(),
            attempt: id.clone(),
            lease: self.services.lease,
            renewal,
        };
        let run = store.update(run, &claim).await?;
        if !run.is_held_by(work, &id) {
            return Ok((run, renewed_until.unwrap_or_default()));
        }
        let attempt = Attempt::new(self.services.clone(), run, work.clone(), id);
        let time_left = (delivery.deadline - TIME_TO_STOP).since(clock::now());
        let report = tokio::select! {
            result = self.worker.work(&attempt) => match result {
                Ok(outcome) => Report::Done(outcome),
                Err(setback) => Report::Failed(setback.0),
            },
            () = sleep(time_left) => Report::Failed(out_of_time(work)),
            run = self.until_superseded(&attempt) => return Ok((run, Time::default())),
            never = self.heartbeat(&attempt, delivery) => match never {},
        };
        Ok((attempt.report(report).await?, Time::default()))
    }

    /// A missed beat is not fatal: if the work is taken over, this attempt's appends are refused.
    async fn heartbeat(&self, attempt: &Attempt, delivery: &Delivery) -> Infallible {
        let Services { store, lease, .. } = &self.services;
        loop {
            sleep(*lease / 3).await;
            let renew = store.renew(&attempt.run.id.chat, &attempt.id, clock::now() + *lease);
            if let (Err(error), ()) = tokio::join!(renew, self.keep_hidden(delivery)) {
                tracing::warn!(error = format!("{error:#}"), "a heartbeat failed");
            }
        }
    }

    async fn until_superseded(&self, attempt: &Attempt) -> Arc<Run> {
        loop {
            sleep(WATCH_EVERY).await;
            if let Ok(Some(run)) = self.services.store.load(&attempt.run.id).await
                && !run.is_held_by(&attempt.work, &attempt.id)
            {
                sleep(self.worker.grace(attempt)).await;
                return run;
            }
        }
    }

    /// At worst a failure brings a duplicate early or late, which the lease and `sweep` absorb.
    async fn keep_hidden(&self, delivery: &Delivery) {
        let Services { queues, lease, .. } = &self.services;
        if let Err(error) = queues
            .hide(self.worker.queue(), &delivery.receipt, *lease)
            .await
        {
            tracing::info!(
                error = format!("{error:#}"),
                "a message's visibility was not set"
            );
        }
    }
}

fn out_of_time(work: &Work) -> Failure {
    let message = match work {
        Work::Step(_) => "The model did not finish its reply within the function's time limit.",
        Work::Check(_) | Work::Call(_) | Work::Tell => {
            "The work did not finish within the function's time limit."
        }
    };
    Failure::passing(Problem::new(Code::Timeout, message))
}
