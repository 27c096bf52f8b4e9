//! What a parent gets of a finished child. Its figures were checked with its last step.

use std::collections::BTreeSet;

use anyhow::Result;
use moratus_core::event::Status;
use moratus_core::limits::{BYTES_PER_TOKEN, StopReason};
use moratus_core::output::{NotedSource, Output, Source, Warning};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{INCOMPLETE, MAX_CHILDREN_AT_ONCE, Run, Step};
use moratus_core::text::whole_lines;
use moratus_markdown::{references, with_plain_citations};
use moratus_store::Store;

use crate::context::room_for_results;

const REMOVED: &str = "citation_removed";
pub const WARNINGS: [(&str, &str); 2] = [
    (
        INCOMPLETE,
        "A researcher reached its share of a limit, or its notes were too long. A run has it for each question whose researcher failed, too",
    ),
    (
        REMOVED,
        "A researcher's notes cited a source that it had not seen",
    ),
];
const MAX_NOTES_BYTES: usize = 40_000;
const NOT_RESEARCHED: &str =
    "Try another way, or say in your report that this question could not be researched.";

/// How long notes may be for a parent with this window to read them whole, beside its other `calls`.
pub fn room(context_tokens: usize, calls: usize) -> usize {
    let for_result =
        room_for_results(context_tokens * BYTES_PER_TOKEN) / calls.clamp(1, MAX_CHILDREN_AT_ONCE);
    (for_result * 2 / 3).min(MAX_NOTES_BYTES)
}

pub async fn result(store: &Store, child: &Run, room: usize) -> Result<Output> {
    // At a limit, words that come with a call may be notes, or only announce the call.
    let is_notes =
        |step: &Step, text: &str| step.calls.is_empty() || !references(text).cited.is_empty();
    let said = child.closing_step().and_then(|step| {
        let text = step.message.as_ref()?.text.trim();
        is_notes(step, text).then_some(text)
    });
    let said = said.unwrap_or_default();
    let seen = seen_by(child);
    if let Some(error) = failure(child, said) {
        let read = child
            .sources
            .values()
            .filter(|it| seen.read.contains(&it.source));
        let sources = Vec::from_iter(read.map(|it| noted(it)));
        return Ok(Output {
            sources: Some(sources).filter(|it| !it.is_empty()),
            ..error.into()
        });
    }
    let mut notes = with_plain_citations(whole_lines(said, room));
    let mut warnings = child.warnings();
    let stop_reason = child.ending.as_ref().and_then(|it| it.stop_reason);
    if stop_reason != Some(StopReason::Answered) || said.len() > room {
        let message = "The researcher was cut short by a limit, so the notes may lack something. Say so in your report if it matters.";
        warnings.push(Warning::new(INCOMPLETE, message));
    }
    // A made-up number may be that of a sibling's source, and would then pass for a citation.
    let named = references(&notes);
    let wanted = named.cited.intersection(&seen.all).chain(&seen.read);
    let links = Vec::from_iter(named.links.iter().map(String::as_str));
    let sources = store
        .sources(child, &wanted.copied().collect(), &links)
        .await?;
    let is_unknown = |number: &&u32| sources.iter().all(|it| it.source != **number);
    let unknown = Vec::from_iter(
        named
            .cited
            .iter()
            .filter(is_unknown)
            .map(|it| format!("[^{it}]")),
    );
    if !unknown.is_empty() {
        notes = unknown
            .iter()
            .fold(notes, |notes, mark| notes.replace(mark, " (no source)"));
        let message = format!(
            "The researcher cited {}, which it had not seen. What stood on that has no source, so do not rely on it.",
            unknown.join(", ")
        );
        warnings.push(Warning::new(REMOVED, message));
    }
    Ok(Output {
        notes: Some(notes),
        sources: Some(sources.iter().map(noted).collect()),
        warnings: Some(warnings).filter(|it| !it.is_empty()),
        ..Output::default()
    })
}

fn failure(child: &Run, said: &str) -> Option<Problem> {
    let ending = child.ending.as_ref()?;
    let (code, cause) = match (ending.status, &ending.error) {
        (Status::Cancelled, _) => (Code::Cancelled, "The user stopped this researcher."),
        (_, Some(error)) => (Code::ResearchFailed, &*error.message),
        _ if !said.is_empty() => return None,
        _ if ending.stop_reason == Some(StopReason::Answered) => {
            (Code::ResearchFailed, "The researcher wrote no notes.")
        }
        _ => (
            Code::LimitReached,
            "The researcher reached a limit before it wrote any notes.",
        ),
    };
    let advice = match code {
        Code::Cancelled => "Say in your report that this question was not researched.",
        _ => NOT_RESEARCHED,
    };
    Some(Problem::new(code, format!("{cause} {advice}")))
}

/// Source numbers.
struct Seen {
    /// Those that its tools returned or worked from, or its question cited.
    all: BTreeSet<u32>,
    /// Those that it read or worked from. Its notes may hold their words without citing them.
    read: BTreeSet<u32>,
}

fn seen_by(child: &Run) -> Seen {
    let results = || child.calls().filter_map(|call| call.result.as_ref());
    let mut read =
        BTreeSet::from_iter(results().flat_map(|it| it.read_pages().map(|it| it.source)));
    let mut all = references(child.input().unwrap_or_default()).cited;
    all.extend(results().flat_map(|it| it.hits().map(|it| it.source).chain(it.source)));

    let calculations = child
        .calls()
        .filter_map(|call| call.stored.calculation.as_ref());
    read.extend(calculations.flat_map(|it| &it.inputs));
    all.extend(&read);
    Seen { all, read }
}

fn noted(source: &Source) -> NotedSource {
    NotedSource {
        source: source.source,
        title: source.title.clone(),
        url: source.url.clone(),
        published: source.published.clone(),
        read: source.text.is_some(),
    }
}
