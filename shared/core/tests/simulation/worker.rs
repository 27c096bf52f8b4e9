//! The worker harness as a state machine, with one step for each service call.

use fastrand::Rng;
use moratus_core::catalogue::Retry;
use moratus_core::decide::{
    Command, Failure, NewCall, Outcome, Parking, Progress, Renewal, Reply, Report, Verdict,
};
use moratus_core::fact::{Permit, Request};
use moratus_core::limits::Usage;
use moratus_core::output::{Hit, Output};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Dispatch, Run};
use moratus_core::time::Time;
use moratus_core::work::Work;
use serde_json::json;

use crate::world::{LEASE, Message, World};

/// A tool that only reads, one with an outside effect, a paid job, and one whose calls are invalid.
pub const READ: &str = "read";
pub const PAY: &str = "pay";
pub const JOB: &str = "job";
pub const BAD: &str = "bad";
/// It has an outside effect, and needs approval.
pub const WRITE: &str = "write";

pub struct Worker {
    message: Message,
    attempt: String,
    phase: Phase,
}

enum Phase {
    Load,
    Claim(Run, Option<Renewal>),
    Work(Run),
    Report(Run, Box<Report>),
    Send(Vec<Dispatch>),
}

impl Worker {
    pub fn new(message: Message, attempt: u64) -> Worker {
        Worker {
            message,
            attempt: attempt.to_string(),
            phase: Phase::Load,
        }
    }

    /// `None` once it has acknowledged its message.
    pub fn step(self, world: &mut World) -> Option<Worker> {
        let Worker {
            message,
            attempt,
            phase,
        } = self;
        let (work, now) = (&message.work, world.now);
        let follow_up =
            |run: &Run, renewed_until| Phase::Send(run.follow_ups(work, renewed_until, now));
        let phase = match phase {
            Phase::Load
                if world.run.pending().contains(work)
                    && world.run.queue_of(work) == Some(&message.queue) =>
            {
                let renewal = world.run.attempts(work).holder.and_then(|attempt| {
                    let until = *world.heartbeats.get(&attempt)?;
                    Some(Renewal { attempt, until })
                });
                Phase::Claim(world.run.clone(), renewal)
            }
            Phase::Load => follow_up(&world.run, Time::default()),
            Phase::Claim(mut run, renewal) => {
                let claim = Command::Claim {
                    work: work.clone(),
                    attempt: attempt.clone(),
                    lease: LEASE,
                    renewal: renewal.clone(),
                };
                match (
                    world.try_append(&mut run, &claim),
                    run.is_held_by(work, &attempt),
                ) {
                    (false, _) => Phase::Claim(run, renewal),
                    (true, true) => Phase::Work(run),
                    (true, false) => follow_up(
                        &run,
                        renewal.map(|renewal| renewal.until).unwrap_or_default(),
                    ),
                }
            }
            Phase::Work(run) if world.rng.u8(..4) == 0 => {
                world.heartbeats.insert(attempt.clone(), now + LEASE);
                Phase::Work(run)
            }
            Phase::Work(run) => {
                let report = do_work(&run, work, world);
                Phase::Report(run, Box::new(report))
            }
            Phase::Report(mut run, report) => {
                if !world.run.is_finished() && !world.run.is_held_by(work, &attempt) {
                    world.features.insert("superseded report".into());
                }
                let (length, was_held) = (world.log.len(), world.run.is_held_by(work, &attempt));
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
                match (is_settled, *report) {
                    (false, report) => Phase::Report(run, Box::new(report)),
                    (true, Report::Text(_) | Report::Progress(_)) => Phase::Work(run),
                    (true, _) => follow_up(&run, Time::default()),
                }
            }
            Phase::Send(mut dispatches) => {
                let Some(dispatch) = dispatches.pop() else {
                    world.messages.retain(|other| other.id != message.id);
                    return None;
                };
                world.send(&message.queue, dispatch);
                Phase::Send(dispatches)
            }
        };
        Some(Worker {
            message,
            attempt,
            phase,
        })
    }
}

/// A worker does not know that it has been superseded, so it acts all the same.
fn do_work(run: &Run, work: &Work, world: &mut World) -> Report {
    let roll = world.rng.u8(..100);
    match work {
        Work::Step(_) if roll < 40 => return Report::Text("word ".into()),
        Work::Call(_) if roll < 30 => {
            let (fraction, detail) = (Some(world.rng.f64()), String::new());
            return Report::Progress(Progress { fraction, detail });
        }
        Work::Call(id) if run.call(id).unwrap().name == JOB => {
            if let Some(report) = tend_job(run.call(id).unwrap(), world) {
                return report;
            }
        }
        Work::Call(id) => {
            let is_allowed = run.call(id).unwrap().name != WRITE || world.approved.contains(id);
            assert!(is_allowed, "a call ran without approval");
            *world.executions.entry(id.clone()).or_default() += 1;
        }
        _ => {}
    }
    let (rng, problem) = (&mut world.rng, Problem::new(Code::ProviderError, ""));
    match work {
        _ if world.is_stormy && roll >= 99 => Report::Failed(Failure::Final(problem)),
        _ if world.is_stormy && roll >= 90 => Report::Failed(Failure::passing(problem)),
        Work::Step(step) => {
            let count = if *step > 3 { 0 } else { rng.usize(..4) };
            Report::Done(Outcome::Reply(Reply {
                calls: (0..count).map(|_| new_call(rng)).collect(),
                usage: Usage {
                    input_tokens: 100,
                    output_tokens: 10,
                    cached_input_tokens: 0,
                },
                ..Reply::default()
            }))
        }
        Work::Tell => unreachable!("it is never claimed"),
        Work::Check(_) => {
            let verdicts = run
                .open_calls()
                .map(|call| (call.id.clone(), verdict(call)));
            Report::Done(Outcome::Verdicts(verdicts.collect()))
        }
        Work::Call(_) => {
            let hit = |_| Hit {
                url: format!("https://example.org/{}", rng.u8(..8)),
                ..Hit::default()
            };
            Report::Done(Outcome::Result {
                output: Output {
                    results: Some((0..2).map(hit).collect()),
                    ..Output::default()
                },
                kept: Default::default(),
                citations: Default::default(),
            })
        }
    }
}

/// `None` when the job ends, or this attempt fails.
fn tend_job(call: &Call, world: &mut World) -> Option<Report> {
    let ticket = match (&call.ticket, world.rng.u8(..4)) {
        (Some(_), 0 | 1) => return None,
        (Some(_), _) | (None, 0) => None,
        (None, _) => {
            *world.executions.entry(call.id.clone()).or_default() += 1;
            Some(json!(call.id))
        }
    };
    Some(Report::Done(Outcome::Parked(Parking {
        ticket,
        progress: None,
        pause: LEASE * world.rng.u32(..3),
    })))
}

pub fn new_call(rng: &mut Rng) -> NewCall {
    NewCall {
        name: [READ, READ, PAY, JOB, BAD, WRITE][rng.usize(..6)].into(),
        arguments: json!({}),
        request: Request {
            digest: rng.u8(..5).to_string(),
            ..Request::default()
        },
    }
}

fn verdict(call: &Call) -> Verdict {
    if call.name == BAD {
        return Verdict::Refuse(Problem::new(Code::InvalidArguments, "").into());
    }
    let permit = Permit {
        queue: call.name.clone(),
        retry: match call.name.as_str() {
            PAY | WRITE => Retry::Never,
            JOB => Retry::Follow,
            _ => Retry::Redo,
        },
        mended: None,
        excluded: Vec::new(),
    };
    if call.name != WRITE {
        return Verdict::Pass(permit);
    }
    Verdict::Ask {
        permit,
        arguments: json!({}),
        wait: LEASE * 6,
    }
}
