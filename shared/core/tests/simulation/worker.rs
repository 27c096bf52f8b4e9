//! A worker as a state machine, with one step for each service call. What it does with a message,
//! and what it sends, is decided by the same functions that the real harness calls.

use moratus_core::decide::{Command, Failure, Outcome, Renewal, Report, open_child};
use moratus_core::ids::RunId;
use moratus_core::message::{BATCH_QUEUE, Message, Outgoing};
use moratus_core::next::{ChildTask, Task, Trigger, child_task, next_messages, task};
use moratus_core::output::Output;
use moratus_core::problem::{Code, Problem};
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
    /// A child's result, whose sources the parent has yet to number.
    Share(Run, Box<Report>),
    FollowChild(Run, Option<Box<Run>>),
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
            (phase, Message::Work { run, work }) => self.work_on(run, work, phase, world),
            (_, Message::SendNotices(id)) => {
                let requested = Trigger::NoticesRequested;
                Phase::Send(next_messages(
                    &world.load(id).unwrap(),
                    requested,
                    world.now,
                ))
            }
            (_, Message::Batch { .. } | Message::Notice(_) | Message::Schedules(_)) => {
                let is_end = self.delivery.queue == BATCH_QUEUE && world.run().is_finished();
                world.features.extend(is_end.then(|| "batch told".into()));
                Phase::Send(Vec::new())
            }
        };
        Some(self)
    }

    fn work_on(&self, id: &RunId, work: &Work, phase: Phase, world: &mut World) -> Phase {
        let (queue, attempt, now) = (&self.delivery.queue, &self.attempt, world.now);
        let send_next = |run: &Run, renewed_until| {
            let handled = Trigger::Handled {
                queue,
                work,
                attempt,
                renewed_until,
            };
            Phase::Send(next_messages(run, handled, now))
        };
        match phase {
            Phase::Load => {
                let run = world.load(id).unwrap();
                match task(&run, queue, work, self.delivery.receives > 1, now) {
                    Task::Claim => Phase::Claim(run.clone(), world.renewal(&run, work)),
                    Task::FollowChild(call) => {
                        let child = world.load(&id.child_of(&call.id));
                        Phase::FollowChild(run, child.map(Box::new))
                    }
                    Task::RunUnclaimed => {
                        let kind = match work {
                            Work::Step(_) => "step",
                            Work::Check(_) => "check",
                            Work::Call(_) => "call",
                        };
                        world.features.insert(format!("{kind} with no claim"));
                        Phase::Work(run)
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
            Phase::Work(run) => match do_work(&run, work, world) {
                report @ Report::Done(Outcome::Result { .. }) if run.is_child() => {
                    Phase::Share(run, report.into())
                }
                report => Phase::Report(run, report.into()),
            },
            Phase::Share(run, mut report) => {
                share(&run, &mut report, world);
                Phase::Report(run, report)
            }
            Phase::FollowChild(mut run, mut child) => {
                let call = run.call_of(work).unwrap().clone();
                let Some(task) = child_task(&run, &call, child.as_deref()) else {
                    world
                        .cancelled_jobs
                        .extend(run.is_finished().then_some(call.id));
                    let handled = Trigger::Handled {
                        queue,
                        work,
                        attempt,
                        renewed_until: Time::default(),
                    };
                    let mut messages = next_messages(&run, handled, now);
                    messages.extend(
                        child
                            .iter()
                            .flat_map(|it| next_messages(it, Trigger::Followed, now)),
                    );
                    return Phase::Send(messages);
                };
                follow_child(task, &mut run, &call.id, &mut child, world);
                Phase::FollowChild(run, child)
            }
            Phase::Report(mut run, report) => {
                let latest = &world.logs[&id.child].run;
                let claims = run.is_unclaimed(work);
                let (length, was_held) = (
                    latest.length,
                    latest.is_held_by(work, attempt) || (claims && latest.is_unclaimed(work)),
                );
                if !latest.is_finished() && !was_held {
                    world.features.insert("superseded report".into());
                }
                let command = match claims {
                    true => Command::ClaimAndReport {
                        work: work.clone(),
                        attempt: attempt.clone(),
                        lease: LEASE,
                        report: report.clone(),
                    },
                    false => Command::Report {
                        work: work.clone(),
                        attempt: attempt.clone(),
                        report: report.clone(),
                    },
                };
                let is_settled = world.try_append(&mut run, &command);
                assert!(
                    was_held || world.logs[&id.child].run.length == length,
                    "a superseded attempt appended"
                );
                match (is_settled, &*report) {
                    (false, _) => Phase::Report(run, report),
                    (true, Report::Done(_) | Report::Failed(_)) => send_next(&run, Time::default()),
                    (true, _) => Phase::Work(run),
                }
            }
            Phase::Send(_) => phase,
        }
    }
}

fn follow_child(
    task: ChildTask,
    run: &mut Run,
    call_id: &str,
    child: &mut Option<Box<Run>>,
    world: &mut World,
) {
    match (task, child.as_deref_mut()) {
        (ChildTask::Open, _) => {
            world.open(open_child(
                run,
                call_id,
                "question".into(),
                Vec::new(),
                world.now,
            ));
            *child = world.load(&run.id.child_of(call_id)).map(Box::new);
        }
        (ChildTask::Start, _) => {
            let call_id = call_id.to_owned();
            world.try_append(run, &Command::StartChild { call_id });
        }
        (ChildTask::End, Some(child)) => {
            let output = match child.ending.as_ref().unwrap().stop_reason {
                Some(_) => Output::default(),
                None => Problem::new(Code::ResearchFailed, "").into(),
            };
            let (child, output) = (child.clone().into(), output.into());
            world.try_append(run, &Command::EndChild { child, output });
        }
        (ChildTask::Cancel, Some(child)) => {
            world
                .features
                .insert("child stopped after its parent".into());
            world.try_append(child, &Command::CANCEL);
        }
        (ChildTask::End | ChildTask::Cancel, None) => unreachable!(),
    }
}

fn share(child: &Run, report: &mut Report, world: &mut World) {
    let Report::Done(Outcome::Result {
        output,
        stored,
        citations,
    }) = report
    else {
        unreachable!()
    };
    let command = Command::ShareSources {
        call_id: child.id.started_by().unwrap().1,
        output: output.clone().into(),
        stored: stored.clone().into(),
        earlier: Vec::new(),
    };
    let parent = world.command(&world.run().clone(), &command);
    citations.earlier = parent.sources_of(output, stored);
    if parent.open_children().all(|it| it != child.id) {
        *report = Report::Failed(Failure::retryable(Problem::new(Code::Internal, "")));
    }
}
