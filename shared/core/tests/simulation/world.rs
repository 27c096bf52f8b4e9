//! The log, the queues and the clock, and a scheduler that picks what happens next.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use fastrand::Rng;
use moratus_core::decide::{self, Command, Decision, Prompt, Renewal};
use moratus_core::fact::Entry;
use moratus_core::ids::{BatchId, ChatId, Owner, RunId};
use moratus_core::limits::Limits;
use moratus_core::message::{BATCH_QUEUE, Message, Outgoing, TURN_QUEUE, VALIDATE_QUEUE};
use moratus_core::next::{Trigger, next_messages};
use moratus_core::options::{Depth, Options, Origin};
use moratus_core::output::Output;
use moratus_core::run::{Call, Run};
use moratus_core::time::Time;
use moratus_core::work::Work;
use serde_json::json;

use crate::script::{JOB, PAY, new_call};
use crate::worker::Worker;

pub const LEASE: Duration = Duration::from_secs(10);
/// Nothing goes wrong after these ticks, and the run must then end within the rest.
const STORMY_TICKS: usize = 400;
const MAX_TICKS: usize = 40_000;

#[derive(Clone)]
pub struct Delivery {
    pub id: u64,
    pub queue: String,
    pub message: Message,
    pub receives: u32,
    pub visible_at: Time,
}

pub struct Log {
    pub entries: Vec<Entry>,
    pub run: Run,
}

pub struct World {
    pub rng: Rng,
    pub now: Time,
    /// By the id's `child`, so the parent's is first.
    pub logs: BTreeMap<Option<u32>, Log>,
    pub messages: Vec<Delivery>,
    pub heartbeats: HashMap<String, Time>,
    /// How often each call's executor did its work.
    pub executions: HashMap<String, u32>,
    /// The calls whose providers were told of a cancel.
    pub cancelled_jobs: BTreeSet<String>,
    /// The calls whose first answer was a yes.
    pub approved: BTreeSet<String>,
    answered: BTreeSet<String>,
    /// The first result that was given for each call.
    pub returned: HashMap<String, Output>,
    pub features: BTreeSet<String>,
    pub is_stormy: bool,
    workers: Vec<Worker>,
    /// Without it, redelivery alone must heal every crash.
    has_sweep: bool,
}

impl World {
    pub fn play(seed: u64) -> World {
        let mut world = World::new(Rng::with_seed(seed));
        world.send_next("api", &world.run().clone(), Trigger::Changed);
        let stormy_ticks = STORMY_TICKS
            * if world.run().options.depth == Depth::Deep {
                4
            } else {
                1
            };
        for tick in 0..MAX_TICKS {
            world.is_stormy = tick < stormy_ticks;
            let is_quiet = world.workers.is_empty() && world.messages.is_empty();
            let is_swept = !world.has_sweep || world.untold_jobs().is_empty();
            if world.run().is_finished() && is_quiet && is_swept {
                return world;
            }
            if world.is_stormy {
                world.mishap();
            }
            world.advance();
        }
        panic!(
            "the run hangs, or its messages never die out: {:?}",
            world.run().pending()
        );
    }

    pub fn run(&self) -> &Run {
        &self.logs[&None].run
    }

    pub fn load(&self, id: &RunId) -> Option<Run> {
        self.logs.get(&id.child).map(|log| log.run.clone())
    }

    /// Unless another writer has.
    pub fn open(&mut self, Decision { entry, run }: Decision) {
        let entries = vec![entry];
        self.logs
            .entry(run.id.child)
            .or_insert(Log { entries, run });
    }

    fn open_children(&self, run: &Run) -> Vec<Run> {
        run.open_children()
            .map(|id| self.load(&id).unwrap())
            .collect()
    }

    fn new(mut rng: Rng) -> World {
        let mut limit = |low: u64, high: u64| {
            if rng.u8(..8) == 0 {
                rng.u64(1..=low)
            } else {
                high
            }
        };
        let limits = Limits {
            max_steps: limit(2, 10),
            max_tool_calls: limit(3, 50),
            max_tokens: limit(200, 100_000),
            max_seconds: limit(60, 1_000_000),
        };
        let prompt = match rng.u8(..6) {
            0 => Prompt::Direct(new_call(&mut rng).into()),
            _ => Prompt::Input("question".into()),
        };
        let (mut id, now) = (
            ChatId::new(Owner::of_key("a"), [0; 12]).run(1),
            Time(1_000_000),
        );
        let asks_model = matches!(prompt, Prompt::Input(_));
        let item = Origin::Batch {
            id: BatchId(id.chat.clone()),
            slot: 0,
        };
        let mut options = Options {
            limits,
            output_schema: (asks_model && rng.u8(..5) == 0).then(|| json!({})),
            origin: if rng.u8(..5) == 0 { item } else { Origin::User },
            ..Options::default()
        };
        // It replaces a run that found three sources and used the paid tools.
        if rng.u8(..4) == 0 {
            (
                id.number,
                options.parent,
                options.replaces,
                options.earlier_sources,
            ) = (2, Some(0), Some(1), 3);
            options.used_before = [PAY, JOB].map(String::from).into();
        }
        if asks_model && rng.u8(..4) == 0 {
            options.depth = Depth::Deep;
            options.limits.max_steps *= 4;
            options.limits.max_tokens *= 8;
        }
        let Decision { entry, run } = decide::open(id, options, &prompt, now);
        let entries = vec![entry];
        World {
            has_sweep: rng.bool(),
            rng,
            now,
            logs: [(None, Log { entries, run })].into(),
            messages: Vec::new(),
            heartbeats: HashMap::new(),
            executions: HashMap::new(),
            cancelled_jobs: BTreeSet::new(),
            approved: BTreeSet::new(),
            answered: BTreeSet::new(),
            returned: HashMap::new(),
            features: BTreeSet::new(),
            is_stormy: true,
            workers: Vec::new(),
        }
    }

    fn mishap(&mut self) {
        match self.rng.u16(..1000) {
            0..30 if !self.workers.is_empty() => {
                self.workers
                    .swap_remove(self.rng.usize(..self.workers.len()));
            }
            30..80 if !self.messages.is_empty() => {
                let copy = Delivery {
                    id: self.rng.u64(..),
                    visible_at: self.now + Duration::from_secs(self.rng.u64(..3).pow(4)),
                    ..self.messages[self.rng.usize(..self.messages.len())].clone()
                };
                self.messages.push(copy);
            }
            // Every worker stalls, so leases run out under the living.
            80..100 => self.now = self.now + LEASE,
            100..102 => self.cancel(),
            102..105 => {
                self.features.insert("restart".into());
                self.workers.clear();
                self.messages.clear();
                self.now = self.now + Duration::from_secs(3600);
                let parent = self.run().clone();
                for run in [vec![parent.clone()], self.open_children(&parent)].concat() {
                    let run = self.command(&run, &Command::Resume);
                    self.send_next("sweep", &run, Trigger::Lost(&run.pending()));
                    self.tell_parent(&run);
                }
                // The first pass of a restarted deployment.
                self.retry_cancels();
            }
            105..115 if self.has_sweep && !self.messages.is_empty() => {
                self.messages
                    .swap_remove(self.rng.usize(..self.messages.len()));
            }
            115..125 if self.has_sweep => self.sweep(),
            125..155 => self.answer(),
            _ => {}
        }
    }

    /// One worker makes one service call, or one message is delivered, or time passes.
    fn advance(&mut self) {
        // Workers run side by side, so a tick is shorter the more there are.
        let millis = self.rng.u64(..20) / self.workers.len().max(1) as u64;
        self.now = self.now + Duration::from_millis(millis);
        let visible: Vec<usize> = (0..self.messages.len())
            .filter(|at| self.messages[*at].visible_at <= self.now)
            .collect();
        if visible.is_empty() && self.workers.is_empty() {
            self.now = self.now + LEASE / 2;
            if self.rng.u8(..8) == 0 {
                self.answer();
            }
            if self.has_sweep && self.messages.is_empty() {
                self.sweep();
            }
            return;
        }
        let pick = self.rng.usize(..visible.len() + self.workers.len());
        if let Some(at) = visible.get(pick) {
            self.messages[*at].visible_at = self.now + LEASE;
            self.messages[*at].receives += 1;
            self.workers
                .push(Worker::new(self.messages[*at].clone(), self.rng.u64(..)));
        } else {
            let worker = self.workers.swap_remove(pick - visible.len());
            let worker = worker.step(self);
            self.workers.extend(worker);
        }
    }

    /// The owner answers any call that ever waited: perhaps again, late, both ways, or in the wrong kind.
    fn answer(&mut self) {
        let run = self.run().clone();
        let asked = run.calls().filter(|call| call.asked_until.is_some());
        let Some(call_id) = self
            .rng
            .choice(Vec::from_iter(asked.map(|call| call.id.clone())))
        else {
            return;
        };
        if run.call(&call_id).unwrap().is_function() != (self.rng.u8(..8) == 0) {
            let output = Output {
                structured_content: Some(self.rng.u64(..).into()),
                ..Output::default()
            };
            self.returned
                .entry(call_id.clone())
                .or_insert(output.clone());
            let run = self.command(
                &run,
                &Command::Return {
                    call_id,
                    output: output.into(),
                    stored: Default::default(),
                },
            );
            return self.send_next("api", &run, Trigger::Changed);
        }
        let approve = self.rng.u8(..4) > 0;
        if self.answered.insert(call_id.clone()) && approve {
            self.approved.insert(call_id.clone());
        }
        let run = self.command(
            &run,
            &Command::Answer {
                call_id,
                approve,
                reason: None,
            },
        );
        self.send_next("api", &run, Trigger::Changed);
    }

    /// Of the parent, or of one child alone.
    fn cancel(&mut self) {
        let picked = self.rng.usize(..self.logs.len());
        let run = self.logs.values().nth(picked).unwrap().run.clone();
        // A child that has only just started is missed.
        let known = self
            .open_children(&run)
            .into_iter()
            .skip(self.rng.usize(..2));
        let children = known
            .map(|it| self.command(&it, &Command::CANCEL).into())
            .collect();
        let run = self.command(&run, &Command::Cancel { children });
        self.send_next("api", &run, Trigger::Changed);
    }

    fn sweep(&mut self) {
        self.recheck(self.run().clone());
        self.retry_cancels();
    }

    fn recheck(&mut self, loaded: Run) {
        let before = self.command(&loaded, &Command::Expire);
        if before.length > loaded.length {
            self.send_next("sweep", &before, Trigger::Changed);
        }
        let (mut run, mut attended) = (before.clone(), Vec::new());
        for work in before.pending() {
            let renewed_until = self
                .renewal(&before, &work)
                .map(|it| it.until)
                .unwrap_or_default();
            if before.is_unattended(&work, renewed_until, self.now - LEASE, self.now) {
                run = self.command(
                    &run,
                    &Command::Review {
                        work,
                        renewed_until,
                    },
                );
            } else {
                attended.push(work);
            }
        }
        let mut lost = run.pending();
        lost.retain(|work| !attended.contains(work));
        self.send_next("sweep", &run, Trigger::Lost(&lost));
        for child in self.open_children(&run) {
            self.recheck(child);
        }
        self.tell_parent(&run);
    }

    fn tell_parent(&mut self, run: &Run) {
        if run.is_child() && run.is_finished() {
            self.send_next("sweep", run, Trigger::Changed);
        }
    }

    fn retry_cancels(&mut self) {
        self.send_next(
            "sweep",
            &self.run().clone(),
            Trigger::Lost(&self.untold_jobs()),
        );
    }

    pub fn untold_jobs(&self) -> Vec<Work> {
        let jobs = self.run().cancelled_jobs();
        let untold = jobs.filter(|call| !self.cancelled_jobs.contains(&call.id));
        untold.map(Call::work).collect()
    }

    pub fn renewal(&self, run: &Run, work: &Work) -> Option<Renewal> {
        let attempt = run.attempts(work).holder?;
        let until = *self.heartbeats.get(&attempt)?;
        Some(Renewal { attempt, until })
    }

    fn send_next(&mut self, sender: &str, run: &Run, trigger: Trigger) {
        for message in next_messages(run, trigger, self.now) {
            self.send(sender, message);
        }
    }

    pub fn command(&mut self, run: &Run, command: &Command) -> Run {
        let mut view = run.clone();
        while !self.try_append(&mut view, command) {}
        view
    }

    /// Decides on a writer's own view, which may be stale. False if it must decide again.
    pub fn try_append(&mut self, view: &mut Run, command: &Command) -> bool {
        let skewed = self.now + Duration::from_millis(self.rng.u64(..200));
        let Some(decision) = decide::decide(view, command, skewed, |_, _, _| {}) else {
            return true;
        };
        let log = self.logs.get_mut(&view.id.child).unwrap();
        let is_free = view.length == log.entries.len() as u64;
        if is_free {
            log.entries.push(decision.entry);
            log.run = decision.run;
        } else {
            self.features.insert("lost race".into());
        }
        *view = log.run.clone();
        is_free
    }

    /// Holds each sender to its role's rights.
    pub fn send(&mut self, sender: &str, outgoing: Outgoing) {
        assert!(match outgoing.queue.as_str() {
            TURN_QUEUE => true,
            VALIDATE_QUEUE => ["api", "sweep", TURN_QUEUE, VALIDATE_QUEUE].contains(&sender),
            BATCH_QUEUE => sender == TURN_QUEUE,
            executor => [VALIDATE_QUEUE, executor].contains(&sender),
        });
        let late = Duration::from_secs(if self.is_stormy {
            self.rng.u64(..4).pow(3) / 8
        } else {
            0
        });
        self.messages.push(Delivery {
            id: self.rng.u64(..),
            queue: outgoing.queue,
            message: outgoing.message,
            receives: 0,
            visible_at: self.now + outgoing.delay + late,
        });
    }
}
