//! Runs a worker under a lease. What to do and what to send is decided in `moratus_core::next`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use moratus_core::decide::{Command, Failure, Outcome, Report};
use moratus_core::ids::RunId;
use moratus_core::message::Message;
use moratus_core::next::{CLAIM_AFTER, Task, Trigger, task};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use moratus_core::time::Time;
use moratus_core::work::Work;
use moratus_store::{Services, clock, random};
use tokio::time::sleep;

use crate::attempt::Attempt;
use crate::consumer::{Consumer, Delivery};
use crate::error::WorkError;
use crate::secrets;

/// How often a worker looks for a cancel.
const WATCH_EVERY: Duration = Duration::from_millis(750);
const BEAT_AGAIN_AFTER: Duration = Duration::from_secs(1);
/// Kept back from Lambda's deadline, to log the failure and ask for a retry.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
/// Retries of the table and the bucket stop this long before the deadline, leaving time to handle their error.
const TIME_TO_GIVE_UP: Duration = Duration::from_secs(10);

/// Does one unit of work. It may be dropped at any await, and run again.
#[async_trait]
pub trait Worker: Send + Sync + 'static {
    fn queue(&self) -> &'static str;

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, WorkError>;

    /// How long `work` may go on once it has been cancelled or taken over.
    fn grace(&self, _: &Attempt) -> Duration {
        Duration::ZERO
    }

    /// Does [`Task::FollowChild`], and gives the run afterwards. Only `turn` gets such a call.
    async fn follow_child(&self, _: &Services, run: Arc<Run>, _call_id: &str) -> Result<Arc<Run>> {
        Ok(run)
    }

    /// Stops a cancelled call's job at its provider. It may be asked more than once.
    async fn cancel_job(&self, _: &Services, _: &Run, _: &Call) -> Result<()> {
        Ok(())
    }
}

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
        match delivery.read() {
            Some(Message::Work { run, work }) => self.handle(&run, &work, &delivery).await,
            Some(Message::SendNotices(run)) => match self.load(&run, &delivery).await? {
                Some(run) => {
                    self.services
                        .send_next(&run, Trigger::NoticesRequested)
                        .await
                }
                None => Ok(()),
            },
            Some(Message::Batch { .. } | Message::Notice(_) | Message::Schedules(_)) | None => {
                Ok(())
            }
        }
    }
}

impl<W: Worker> Harness<W> {
    async fn handle(&self, id: &RunId, work: &Work, delivery: &Delivery) -> Result<()> {
        let Some(run) = self.load(id, delivery).await? else {
            return Ok(());
        };
        let (queue, no_lease) = (self.worker.queue(), Time::default());
        let attempt = random::token();
        let (run, renewed_until) =
            match task(&run, queue, work, delivery.is_redelivery, clock::now()) {
                Task::Claim => {
                    self.claim_and_work(run.clone(), work, &attempt, delivery)
                        .await?
                }
                Task::RunUnclaimed => (
                    self.attempt(run.clone(), work, &attempt, delivery).await?,
                    no_lease,
                ),
                Task::CancelJob(call) => {
                    self.worker.cancel_job(&self.services, &run, call).await?;
                    (run.clone(), no_lease)
                }
                Task::FollowChild(call) => {
                    let services = self.before_work(delivery);
                    (
                        self.worker
                            .follow_child(&services, run.clone(), &call.id)
                            .await?,
                        no_lease,
                    )
                }
                Task::Nothing => (run.clone(), no_lease),
            };
        let handled = Trigger::Handled {
            queue,
            work,
            attempt: &attempt,
            renewed_until,
        };
        self.services.send_next(&run, handled).await
    }

    /// Also cuts the message's visibility timeout to one lease, so that it returns soon after a crash.
    async fn load(&self, id: &RunId, delivery: &Delivery) -> Result<Option<Arc<Run>>> {
        let shorten = async {
            if delivery.deadline > clock::now() + self.services.lease {
                self.hide_for_a_lease(delivery).await;
            }
        };
        let services = self.before_work(delivery);
        tokio::join!(services.store.load(id), shorten).0
    }

    /// Returns the run afterwards, and the end of the lease of another attempt that has the work.
    async fn claim_and_work(
        &self,
        run: Arc<Run>,
        work: &Work,
        id: &str,
        delivery: &Delivery,
    ) -> Result<(Arc<Run>, Time)> {
        let store = self.before_work(delivery).store;
        let renewal = store.renewal(&run, work).await?;
        let renewed_until = renewal.as_ref().map(|renewal| renewal.until);
        let claim = Command::Claim {
            work: work.clone(),
            attempt: id.to_owned(),
            lease: self.services.lease,
            renewal,
        };
        let run = store.update(run, &claim).await?;
        if !run.is_held_by(work, id) {
            return Ok((run, renewed_until.unwrap_or_default()));
        }
        Ok((
            self.attempt(run, work, id, delivery).await?,
            Time::default(),
        ))
    }

    async fn attempt(
        &self,
        run: Arc<Run>,
        work: &Work,
        id: &str,
        delivery: &Delivery,
    ) -> Result<Arc<Run>> {
        let attempt = Attempt::new(self.during_work(delivery), run, work.clone(), id.to_owned());
        let working = async {
            let report = tokio::select! {
                report = self.work_in_time(&attempt, delivery) => report,
                run = self.until_superseded(&attempt) => return Ok(run),
            };
            attempt.report(report).await
        };
        let holding =
            async { tokio::join!(self.heartbeat(&attempt, delivery), claim_late(&attempt)).0 };
        tokio::select! {
            run = working => run,
            never = holding => match never {},
        }
    }

    async fn work_in_time(&self, attempt: &Attempt, delivery: &Delivery) -> Report {
        let time_left = (delivery.deadline - TIME_TO_STOP).since(clock::now());
        match tokio::time::timeout(time_left, self.worker.work(attempt)).await {
            Ok(Ok(outcome)) => Report::Done(outcome),
            Ok(Err(error)) => Report::Failed(Box::pin(secrets::unless_rotated(error.0)).await),
            Err(_) => Report::Failed(out_of_time(&attempt.work)),
        }
    }

    /// Before the work begins an outage is retried only briefly, since a redelivery loses nothing.
    fn before_work(&self, delivery: &Delivery) -> Services {
        let soon = clock::now() + self.services.lease / 3;
        let deadline = soon.min(delivery.deadline - TIME_TO_GIVE_UP);
        self.services.retrying_until(deadline)
    }

    fn during_work(&self, delivery: &Delivery) -> Services {
        let deadline = delivery.deadline - TIME_TO_GIVE_UP;
        self.services.retrying_until(deadline)
    }

    /// A missed beat is not fatal: if the work is taken over, this attempt's appends are refused.
    async fn heartbeat(&self, attempt: &Attempt, delivery: &Delivery) -> Infallible {
        let Services { store, lease, .. } = &self.services;
        let mut pause = *lease / 3;
        loop {
            sleep(pause).await;
            let renew = store.renew(&attempt.run.id.chat, &attempt.id, clock::now() + *lease);
            pause = match tokio::join!(renew, self.hide_for_a_lease(delivery)).0 {
                Ok(()) => *lease / 3,
                Err(error) => {
                    tracing::warn!(error = format!("{error:#}"), "a heartbeat failed");
                    pause.min(BEAT_AGAIN_AFTER)
                }
            };
        }
    }

    async fn until_superseded(&self, attempt: &Attempt) -> Arc<Run> {
        loop {
            sleep(WATCH_EVERY).await;
            if let Ok(Some(run)) = self.services.store.load(&attempt.run.id).await
                && !attempt.is_current(&run)
            {
                sleep(self.worker.grace(attempt)).await;
                return run;
            }
        }
    }

    /// At worst a failure brings a duplicate early or late, which the lease and `sweep` absorb.
    async fn hide_for_a_lease(&self, delivery: &Delivery) {
        let Services { queues, lease, .. } = &self.services;
        let hidden = queues.hide(self.worker.queue(), &delivery.receipt, *lease);
        if let Err(error) = hidden.await {
            tracing::info!(
                error = format!("{error:#}"),
                "a message's visibility was not set"
            );
        }
    }
}

/// If this fails, the call's first report makes the claim.
async fn claim_late(attempt: &Attempt) {
    if matches!(attempt.work, Work::Call(_)) && attempt.run.is_unclaimed(&attempt.work) {
        sleep(CLAIM_AFTER).await;
        if let Err(error) = attempt.claim().await {
            tracing::warn!(error = format!("{error:#}"), "a claim was not logged");
        }
    }
}

fn out_of_time(work: &Work) -> Failure {
    let message = match work {
        Work::Step(_) => "The model did not finish its reply within the function's time limit.",
        Work::Check(_) | Work::Call(_) => {
            "The work did not finish within the function's time limit."
        }
    };
    Failure::retryable(Problem::new(Code::Timeout, message))
}
