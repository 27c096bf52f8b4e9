//! A worker as a state machine, with one step for each service call. What it does with a message,
//! and what it sends, is decided by the same functions that the real harness calls.

use moratus_core::decide::{Command, Renewal, Report};
use moratus_core::message::{BATCH_QUEUE, Message, Outgoing};
use moratus_core::next::{Task, Trigger, next_messages, task};
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_core::work::Work;

use crate::script::do_work;
use crate::world::{Delivery, LEASE, World};

pub struct Worker {
    delivery: Delivery,
    attempt: String,
    phase: Phase,
}

enum Phase {
    Load,
    Claim(Run, Option<Renewal>),
    Work(Run),
    Report(Run, Box<Report>),
    ReportUnclaimed(Run, Box<Report>),
    Send(Vec<Outgoing>),
}

impl Worker {
    pub fn new(delivery: Delivery, attempt: u64) -> Worker {
        Worker {
            delivery,
            attempt: attempt.to_string(),
            phase: Phase::Load,
        }
    }

    /// `None` once it has acknowledged its message.
    pub fn step(mut self, world: &mut World) -> Option<Worker> {
        let phase = std::mem::replace(&mut self.phase, Phase::Load);
        self.phase = match (phase, &self.delivery.message) {
            (Phase::Send(mut messages), _) => {
                let Some(message) = messages.pop() else {
                    world.messages.retain(|other| other.id != self.delivery.id);
                    return None;
                };
                world.send(&self.delivery.queue, message);
                Phase::Send(messages)
            }
            (phase, Message::Work { work, .. }) => self.work_on(work, phase, world),
            (_, Message::SendNotices(_)) => {
                let requested = Trigger::NoticesRequested;
                Phase::Send(next_messages(&world.run, requested, world.now))
            }
            (_, Message::Batch { .. } | Message::Notice(_) | Message::Schedules(_)) => {
                let is_end = self.delivery.queue == BATCH_QUEUE && world.run.is_finished();
                world.features.extend(is_end.then(|| "batch told".into()));
                Phase::Send(Vec::new())
            }
        };
        Some(self)
    }

    fn work_on(&self, work: &Work, phase: Phase, world: &mut World) -> Phase {
        let (queue, attempt, now) = (&self.delivery.queue, &self.attempt, world.now);
        let send_next = |run: &Run, renewed_until| {
            let handled = Trigger::Handled {
                queue,
                work,
                renewed_until,
            };
            Phase::Send(next_messages(run, handled, now))
        };
        match phase {
            Phase::Load => {
                let run = world.run.clone();
                match task(&run, queue, work, self.delivery.receives > 1) {
                    Task::Claim => Phase::Claim(run, world.renewal(work)),
                    Task::RunUnclaimed => {
                        world.features.insert("check with no claim".into());
                        let report = do_work(&run, work, world);
                        Phase::ReportUnclaimed(run, report.into())
                    }
                    Task::CancelJob(call) => {
                        world.cancelled_jobs.insert(call.id.clone());
                        send_next(&run, Time::default())
                    }
                    Task::Nothing => send_next(&run, Time::default()),
                }
            }
            Phase::Claim(mut run, renewal) => {
                let claim = Command::Claim {
                    work: work.clone(),
                    attempt: attempt.clone(),
                    lease: LEASE,
                    renewal: renewal.clone(),
                };
                let is_settled = world.try_append(&mut run, &claim);
                match (is_settled, run.is_held_by(work, attempt)) {
                    (false, _) => Phase::Claim(run, renewal),
                    (true, true) => Phase::Work(run),
                    (true, false) => {
                        send_next(&run, renewal.map(|it| it.until).unwrap_or_default())
                    }
                }
            }
            Phase::Work(run) if world.rng.u8(..4) == 0 => {
                world.heartbeats.insert(attempt.clone(), now + LEASE);
                Phase::Work(run)
            }
            Phase::Work(run) => {
                let report = do_work(&run, work, world);
                Phase::Report(run, report.into())
            }
            Phase::Report(mut run, report) => {
                let (length, was_held) = (world.log.len(), world.run.is_held_by(work, attempt));
                if !world.run.is_finished() && !was_held {
                    world.features.insert("superseded report".into());
                }
                let command = Command::Report {
                    work: work.clone(),
                    attempt: attempt.clone(),
                    report: report.clone(),
                };
                let is_settled = world.try_append(&mut run, &command);
                assert!(
                    was_held || world.log.len() == length,
                    "a superseded attempt appended"
                );
                match (is_settled, &*report) {
                    (false, _) => Phase::Report(run, report),
                    (true, Report::Done(_) | Report::Failed(_)) => send_next(&run, Time::default()),
                    (true, _) => Phase::Work(run),
                }
            }
            Phase::ReportUnclaimed(mut run, report) => {
                let command = Command::ClaimAndReport {
                    work: work.clone(),
                    attempt: attempt.clone(),
                    report: report.clone(),
                };
                match world.try_append(&mut run, &command) {
                    true => send_next(&run, Time::default()),
                    false => Phase::ReportUnclaimed(run, report),
                }
            }
            Phase::Send(_) => phase,
        }
    }
}
