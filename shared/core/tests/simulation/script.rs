//! What the model, the gate and the tools do.

use fastrand::Rng;
use moratus_core::decide::{
    Citations, Failure, NewCall, Outcome, Parking, Progress, Reply, Report, Verdict,
};
use moratus_core::fact::{CallDetails, Compaction, Permit, Retry};
use moratus_core::limits::Usage;
use moratus_core::message::TURN_QUEUE;
use moratus_core::options::{Depth, RESULT_TOOL};
use moratus_core::output::{Hit, Output};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use moratus_core::work::Work;
use serde_json::json;

use crate::world::{LEASE, World};

/// A tool that only reads, one with an outside effect, a paid job, and one whose calls are invalid.
pub const READ: &str = "read";
pub const PAY: &str = "pay";
pub const JOB: &str = "job";
pub const BAD: &str = "bad";
/// It has an outside effect, and needs approval.
pub const WRITE: &str = "write";

/// The caller's own function.
pub const FUNCTION: &str = "function";
/// A child run does it.
pub const RESEARCH: &str = "research";

/// The most that one request takes.
pub const STEP_TOKENS: u64 = 110;

/// A worker does not know that it has been superseded, so it acts all the same.
pub fn do_work(run: &Run, work: &Work, world: &mut World) -> Report {
    let roll = world.rng.u8(..100);
    match work {
        Work::Step(_) if roll < 40 => return Report::Text("word ".into()),
        Work::Step(_) if roll < 45 => {
            world.features.insert("compacted".into());
            return Report::Compacted(Compaction::default(), Usage::estimate(30, 30));
        }
        Work::Step(_) if roll < 50 && world.is_stormy => {
            let problem = Problem::new(Code::ModelUnavailable, "");
            return Report::Failed(match roll {
                ..48 => Failure::Busy {
                    problem,
                    retry_after: LEASE * world.rng.u32(..2),
                    patience: LEASE * 6,
                },
                _ => Failure::OverQuota {
                    problem,
                    renews_at: world.now + LEASE * 2,
                },
            });
        }
        Work::Step(_) if roll < 55 => return Report::Prompted(100, Default::default()),
        Work::Step(_) if roll < 58 => {
            return Report::CountedText("word ".into(), Usage::estimate(90, 3));
        }
        Work::Call(id)
            if needs_approval(run, run.call(id).unwrap()) && !world.approved.contains(id) =>
        {
            panic!("a call ran without approval")
        }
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
            assert_ne!(
                run.call(id).unwrap().name,
                FUNCTION,
                "the server ran a function"
            );
            *world.executions.entry(id.clone()).or_default() += 1;
        }
        _ => {}
    }
    let (rng, problem) = (&mut world.rng, Problem::new(Code::ProviderError, ""));
    match work {
        _ if world.is_stormy && roll >= 99 => Report::Failed(Failure::Final(problem)),
        _ if world.is_stormy && roll >= 90 => Report::Failed(Failure::retryable(problem)),
        Work::Step(step) => {
            let count = if *step > 3 { 0 } else { rng.usize(..4) };
            let mut calls = Vec::from_iter((0..count).map(|_| new_call(rng)));
            if run.is_child() {
                calls
                    .iter_mut()
                    .filter(|it| it.name != BAD)
                    .for_each(|it| it.name = READ.into());
            } else if run.options.depth == Depth::Deep && *step < 3 {
                let name = RESEARCH.to_owned();
                calls.extend((0..rng.u8(..8)).map(|_| NewCall {
                    name: name.clone(),
                    ..new_call(rng)
                }));
            }
            if run.owes_output() && rng.u8(..3) == 0 {
                let name = RESULT_TOOL.to_owned();
                calls.push(NewCall {
                    name,
                    ..new_call(rng)
                });
            }
            Report::Done(Outcome::Reply(Reply {
                text: "word".repeat(rng.usize(..3)),
                calls,
                citations: Citations {
                    numbers: [rng.u32(1..4)].into(),
                    earlier: Vec::new(),
                },
                usage: Usage {
                    input_tokens: 100,
                    output_tokens: 10,
                    ..Usage::default()
                },
                ..Reply::default()
            }))
        }
        Work::Check(_) => {
            let verdicts = run
                .open_calls()
                .map(|call| (call.id.clone(), verdict(run, call)));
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
                stored: Default::default(),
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
        name: [READ, READ, PAY, JOB, BAD, WRITE, FUNCTION][rng.usize(..7)].into(),
        arguments: json!({}),
        details: CallDetails {
            digest: rng.u8(..5).to_string(),
            ..CallDetails::default()
        },
    }
}

fn needs_approval(run: &Run, call: &Call) -> bool {
    call.name == WRITE || run.options.used_before.contains(&call.name)
}

fn verdict(run: &Run, call: &Call) -> Verdict {
    if call.name == RESULT_TOOL {
        let checked = moratus_core::fact::Checked {
            figures: moratus_core::output::Body::Inline(json!([])),
            warnings: Vec::new(),
        };
        let refusal = Box::new(Problem::new(Code::InvalidArguments, "").into());
        return match call.id.ends_with(['1', '3', '5']) {
            true => Verdict::Accept(json!({}), None),
            false => Verdict::Doubt {
                output: json!({}),
                checked,
                refusal,
            },
        };
    }
    if call.name == BAD {
        return Verdict::Refuse(Problem::new(Code::InvalidArguments, "").into());
    }
    let permit = Permit {
        is_short: ![PAY, WRITE, FUNCTION, JOB, RESEARCH].contains(&&*call.name)
            && !call.id.ends_with('2'),
        queue: match call.name.as_str() {
            FUNCTION => None,
            RESEARCH => Some(TURN_QUEUE.to_owned()),
            name => Some(name.to_owned()),
        },
        retry: match call.name.as_str() {
            PAY | WRITE | FUNCTION => Retry::Never,
            JOB => Retry::Follow,
            _ => Retry::Redo,
        },
        mended: None,
        excluded: Vec::new(),
    };
    if call.name != FUNCTION && !needs_approval(run, call) {
        return Verdict::Pass(permit);
    }
    Verdict::Ask {
        permit,
        arguments: json!({}),
        wait: LEASE * 6,
    }
}
