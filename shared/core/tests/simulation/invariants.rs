//! What must hold after every schedule, judged from the stored entries.

use std::collections::{BTreeSet, HashMap};

use moratus_core::event::Event;
use moratus_core::fact::{Answer, Entry, Fact};
use moratus_core::options::RESULT_TOOL;
use moratus_core::problem::Code;
use moratus_core::run::Run;

use crate::script::{BAD, FUNCTION, JOB, PAY, WRITE};
use crate::world::World;

/// Returns what the schedule covered.
pub fn check(world: &World) -> BTreeSet<String> {
    let run = refold(world);
    assert_eq!(
        run, world.run,
        "a reader sees another run than its writers did"
    );
    let mut features = world.features.clone();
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
    assert!(world.executions.len() as u64 <= run.options.limits.max_tool_calls);
    assert_eq!(world.untold_jobs(), [], "a cancelled job was left running");
    check_requests(&world.log);
    check_sources(&run);
    check_digest(&run);
    let reached = [
        ("provider told", !world.cancelled_jobs.is_empty()),
        ("throttled", run.throttled_until.0 > 0),
        ("output accepted", run.output.is_some()),
    ];
    features.extend(reached.iter().filter(|it| it.1).map(|it| it.0.to_owned()));
    features
}

fn refold(world: &World) -> Run {
    let stored = serde_json::to_string(&world.log).unwrap();
    let mut run = Run::empty(world.run.id.clone());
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
        executions > 0 || error.is_some() || [RESULT_TOOL, FUNCTION].contains(&tool),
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

fn check_sources(run: &Run) {
    assert!(
        run.sources
            .keys()
            .copied()
            .eq(run.options.earlier_sources + 1..=run.source_count())
    );
    let urls: BTreeSet<_> = run.sources.values().map(|source| &source.url).collect();
    assert_eq!(urls.len(), run.sources.len());
    for hit in run
        .calls()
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
