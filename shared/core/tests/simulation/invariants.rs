//! What must hold after every schedule, judged from the stored entries.

use std::collections::{BTreeSet, HashMap};

use moratus_core::event::Event;
use moratus_core::fact::{Answer, Entry, Fact};
use moratus_core::options::RESULT_TOOL;
use moratus_core::problem::Code;
use moratus_core::run::{MAX_CHILDREN_AT_ONCE, Run};

use crate::script::{BAD, FUNCTION, JOB, PAY, RESEARCH, STEP_TOKENS, WRITE};
use crate::world::{Log, World};

/// Returns what the schedule covered.
pub fn check(world: &World) -> BTreeSet<String> {
    let mut features = world.features.clone();
    // One that was opened for a call that had just been closed is in no row, and never runs.
    let is_known =
        |log: &&Log| !log.run.is_child() || world.run().children().any(|it| it == log.run.id);
    let (known, unknown): (Vec<_>, Vec<_>) = world.logs.values().partition(is_known);
    assert!(
        unknown
            .iter()
            .all(|it| it.run.model.is_none() && it.run.steps.is_empty())
    );
    features.extend(check_run(world, known[0]));
    for child in &known[1..] {
        features.extend(
            check_run(world, child)
                .iter()
                .map(|it| format!("child {it}")),
        );
    }
    assert!(world.executions.len() as u64 <= world.run().options.limits.max_tool_calls);
    assert_eq!(world.untold_jobs(), [], "a cancelled job was left running");
    check_sources(world.run(), &known);
    check_budget(world.run(), &known);
    features
}

fn check_run(world: &World, log: &Log) -> BTreeSet<String> {
    let (run, mut features) = (refold(log), BTreeSet::new());
    assert_eq!(
        run, log.run,
        "a reader sees another run than its writers did"
    );
    assert!(run.is_finished(), "{} was left running", run.id);
    let mut is_answered = HashMap::new();
    for (index, numbered) in run.events.iter().enumerate() {
        assert_eq!(numbered.seq, index as u64 + 1);
        assert_eq!(
            matches!(numbered.event, Event::RunFinished(_)),
            index + 1 == run.events.len()
        );
        match &numbered.event {
            Event::ToolCall { call_id, .. } => assert_eq!(is_answered.insert(call_id, false), None),
            Event::ToolProgress { call_id, .. } => assert!(!is_answered[call_id]),
            Event::ToolResult {
                call_id,
                name,
                output,
                ..
            } => {
                assert_eq!(is_answered.insert(call_id, true), Some(false));
                let code = output.error.as_ref().map(|error| error.code);
                let has_ticket = run.call(call_id).unwrap().ticket.is_some();
                features.extend(has_ticket.then(|| format!("job ended by {code:?}")));
                let answer = run.call(call_id).unwrap().answer;
                features.extend(answer.map(|answer| format!("{answer:?}, then {code:?}")));
                if answer == Some(Answer::Returned) || (name == FUNCTION && code.is_none()) {
                    assert_eq!(
                        (&**name, output),
                        (FUNCTION, &world.returned[call_id]),
                        "not the first result"
                    );
                }
                features.extend(
                    (has_ticket && answer.is_some()).then(|| "job approved in a branch".to_owned()),
                );
                check_executions(
                    name,
                    code,
                    has_ticket,
                    world.executions.get(call_id).copied().unwrap_or(0),
                );
                features.extend(code.map(|code| format!("error {code:?}")));
            }
            Event::TextDiscarded { .. } => drop(features.insert("text discarded".into())),
            Event::RunFinished(ending) => {
                features.insert(format!("status {:?}", ending.status));
                features.extend(ending.stop_reason.map(|reason| format!("stop {reason:?}")));
                features.extend(ending.error.iter().map(|it| format!("error {:?}", it.code)));
            }
            _ => {}
        }
    }
    assert!(is_answered.values().all(|answered| *answered));
    assert!(run.steps.len() as u64 <= run.options.limits.max_steps + 1);
    check_requests(&log.entries);
    check_digest(&run);
    let reached = [
        ("provider told", !world.cancelled_jobs.is_empty()),
        ("throttled", run.throttled_until.0 > 0),
        ("output accepted", run.output.is_some()),
        (
            "more children than run at once",
            run.steps.iter().any(|step| {
                step.calls.iter().filter(|it| it.has_child()).count() > MAX_CHILDREN_AT_ONCE
            }),
        ),
        (
            "answered without a child",
            run.warnings()
                .iter()
                .any(|it| it.code == "research_incomplete"),
        ),
    ];
    features.extend(reached.iter().filter(|it| it.1).map(|it| it.0.to_owned()));
    features
}

fn refold(log: &Log) -> Run {
    let stored = serde_json::to_string(&log.entries).unwrap();
    let mut run = Run::empty(log.run.id.clone());
    for entry in serde_json::from_str::<Vec<Entry>>(&stored).unwrap() {
        let shown = |run: &Run| {
            (
                run.announced_usage(),
                run.announced_sources(),
                run.output.clone(),
                run.is_finished(),
            )
        };
        let (cursor, before) = (run.cursor(), shown(&run));
        assert!(entry.at >= run.updated_at);
        run.apply(entry);
        assert!(run.open_children().count() <= MAX_CHILDREN_AT_ONCE);
        assert!(
            run.cursor() > cursor || shown(&run) == before,
            "the view changed under one ETag"
        );
    }
    run
}

fn check_executions(tool: &str, error: Option<Code>, has_ticket: bool, executions: u32) {
    let was_refused = matches!(
        error,
        Some(Code::InvalidArguments | Code::LimitReached | Code::RepeatedCall | Code::Denied)
    );
    assert!(
        executions == 0 || (tool != BAD && !was_refused),
        "a refused call ran"
    );
    assert!(
        executions > 0 || error.is_some() || [RESULT_TOOL, FUNCTION, RESEARCH].contains(&tool),
        "a call succeeded without running"
    );
    if has_ticket {
        assert_eq!(executions, 1, "a job was submitted twice");
        assert_ne!(error, Some(Code::OutcomeUnknown), "a known job was lost");
    } else if [PAY, JOB, WRITE].contains(&tool) {
        assert!(executions <= 1, "an effect ran twice");
        let says_it_did_not_run = matches!(error, Some(Code::Cancelled | Code::Internal));
        assert!(
            executions == 0 || !says_it_did_not_run,
            "a lost outcome was not reported as one"
        );
    }
}

/// A count that came too late would have its request paid for twice.
fn check_requests(log: &[Entry]) {
    let mut is_open = false;
    for fact in log.iter().flat_map(|entry| &entry.facts) {
        match fact {
            Fact::Prompted { .. } => is_open = true,
            Fact::Spent(_) | Fact::Replied { .. } | Fact::Compacted { .. } => is_open = false,
            Fact::Counted(_) => assert!(is_open, "a settled request was counted again"),
            _ => {}
        }
    }
}

/// A request that fails is paid for too, so a step is counted with all of its attempts.
fn check_budget(parent: &Run, family: &[&Log]) {
    let limits = parent.options.limits;
    let sum = |count: &dyn Fn(&Log) -> u64| family.iter().map(|it| count(it)).sum::<u64>();
    let own_calls = |log: &Log| log.run.used().tool_calls - log.run.used_by_children.tool_calls;
    assert!(sum(&own_calls) <= limits.max_tool_calls);
    assert!(sum(&|log| log.run.steps.len() as u64) <= limits.max_steps + family.len() as u64);
    let tokens = sum(&|log| log.run.own_usage().total());
    if family.len() > 1 {
        assert!(
            tokens <= limits.max_tokens + sum(&largest_step).max(2 * largest_step(family[0])),
            "{tokens}"
        );
    }
    match parent.cancelled_jobs().next() {
        None => assert_eq!(parent.usage.total(), tokens),
        Some(_) => assert!(parent.usage.total() <= tokens),
    }
    let ends = family[0]
        .entries
        .iter()
        .flat_map(|it| &it.facts)
        .filter_map(|fact| match fact {
            Fact::ChildEnded { call_id, .. } => Some(call_id),
            _ => None,
        });
    let ends = Vec::from_iter(ends);
    assert_eq!(
        BTreeSet::from_iter(&ends).len(),
        ends.len(),
        "a child was counted twice"
    );
}

fn largest_step(log: &Log) -> u64 {
    let (mut largest, mut step) = (STEP_TOKENS, 0);
    for fact in log.entries.iter().flat_map(|it| &it.facts) {
        if let Fact::Spent(usage) | Fact::Compacted { usage, .. } | Fact::Replied { usage, .. } =
            fact
        {
            step += usage.total();
            largest = largest.max(step);
        }
        if matches!(fact, Fact::Replied { .. }) {
            step = 0;
        }
    }
    largest
}

/// One number for each address, through the whole family.
fn check_sources(run: &Run, family: &[&Log]) {
    assert!(
        run.sources
            .keys()
            .copied()
            .eq(run.options.earlier_sources + 1..=run.source_count())
    );
    let urls: BTreeSet<_> = run.sources.values().map(|source| &source.url).collect();
    assert_eq!(urls.len(), run.sources.len());
    for hit in family
        .iter()
        .flat_map(|log| log.run.calls())
        .flat_map(|call| call.result.iter().flat_map(|output| output.hits()))
    {
        assert_eq!(run.sources[&hit.source].url, hit.url);
    }
}

fn check_digest(run: &Run) {
    let mut short = Run::empty(run.id.clone());
    short.apply(serde_json::from_value(serde_json::json!(run.digest())).unwrap());
    let chat = |run: &Run| {
        let steps = run.steps.iter();
        let calls = run.calls().cloned();
        (
            run.input().map(str::to_owned),
            Vec::from_iter(steps.map(|step| (step.message.clone(), step.limit, step.calls.len()))),
            Vec::from_iter(calls.map(|it| (it.id, it.details, it.permit, it.result))),
            (run.speaking.clone(), run.compaction.clone(), run.status()),
            run.sources.clone(),
        )
    };
    assert_eq!(chat(&short), chat(run), "a digest tells another story");
}
