//! A run's facts in an operator's words. They hold ids, names, codes and counts, and never what a
//! user, a model or a page wrote.

use moratus_core::event::Event;
use moratus_core::fact::Fact;
use moratus_core::limits::Usage;
use moratus_core::problem::Problem;
use moratus_core::work::Work;
use serde::Serialize;

pub struct Moment<'a> {
    pub call: Option<&'a str>,
    pub what: String,
}

impl Moment<'_> {
    /// `None` for what is too frequent or too slight to tell, such as each piece of text.
    pub fn of(fact: &Fact) -> Option<Moment<'_>> {
        let (call, what) = match fact {
            Fact::Opened(_) => (None, "run started".to_owned()),
            Fact::Claimed { work, .. } => of_work(work, "claimed"),
            Fact::Released { work, .. } => of_work(work, "failed, and will be tried again"),
            Fact::Throttled { work, .. } => of_work(work, "waits for a busy provider"),
            Fact::Deferred { work, .. } => of_work(work, "waits for a daily cap"),
            Fact::Slept { millis } => (None, format!("the machine slept for {} s", millis / 1000)),
            Fact::Spent(usage) => (None, format!("no reply, {}", tokens(usage))),
            Fact::OutputDoubted(_) => (None, "result sent back for its figures".to_owned()),
            Fact::OutputChecked(it) | Fact::AnswerChecked(it) => (
                None,
                format!("figures checked, {} warnings", it.warnings.len()),
            ),
            Fact::Output(_) => (None, "result accepted".to_owned()),
            Fact::Parked {
                call_id, ticket, ..
            } => {
                let what = ticket.as_ref().map_or("waits", |_| "taken by the provider");
                (Some(call_id), what.to_owned())
            }
            Fact::Resumed => (None, "resumed after a restart".to_owned()),
            Fact::LimitReached(limit) => (None, format!("reached {}", word(limit))),
            Fact::Compacted { usage, .. } => (None, format!("compacted, {}", tokens(usage))),
            Fact::Replied { usage, .. } => (None, format!("model replied, {}", tokens(usage))),
            Fact::Passed { call_id, .. } => (Some(call_id), "passed the gate".to_owned()),
            Fact::Asked { call_id, .. } => (Some(call_id), "waits for an answer".to_owned()),
            Fact::Answered { call_id, answer } => (Some(call_id), word(answer)),
            Fact::Continued { .. } => (None, "continued by its caller".to_owned()),
            Fact::ChildStarted { call_id } => (Some(call_id), "child started".to_owned()),
            Fact::ChildEnded { call_id, used, .. } => (
                Some(call_id),
                format!("child ended, {}", tokens(&used.usage)),
            ),
            Fact::Event(event) => of_event(event)?,
            Fact::Called(_)
            | Fact::Allotted(_)
            | Fact::Prompted { .. }
            | Fact::Counted(_)
            | Fact::ResultStored { .. }
            | Fact::SourcesImported(_)
            | Fact::SourcesShared(_)
            | Fact::Cited(_) => {
                return None;
            }
        };
        let call = call.map(String::as_str);
        Some(Moment { call, what })
    }
}

fn of_event(event: &Event) -> Option<(Option<&String>, String)> {
    Some(match event {
        Event::ToolCall { call_id, name, .. } => (Some(call_id), format!("{} called", tool(name))),
        Event::ToolResult {
            call_id, name, row, ..
        } => {
            let what = format!("{} {}{}", tool(name), word(&row.state), code(&row.error));
            (Some(call_id), what)
        }
        Event::RunFinished(ending) => {
            let (status, code) = (word(&ending.status), code(&ending.error));
            let what = format!("run {status}{code}, {}", tokens(&ending.usage));
            (None, what)
        }
        Event::TextDiscarded { .. } => (None, "an unfinished reply was discarded".to_owned()),
        Event::RunStarted { .. }
        | Event::Waiting { .. }
        | Event::Text { .. }
        | Event::ToolProgress { .. } => return None,
    })
}

fn of_work<'a>(work: &'a Work, what: &str) -> (Option<&'a String>, String) {
    match work {
        Work::Step(number) => (None, format!("step {number} {what}")),
        Work::Check(number) => (None, format!("check of step {number} {what}")),
        Work::Call(id) => (Some(id), what.to_owned()),
    }
}

/// A name that the catalogue lacks is a model's, a user's or an app's text.
fn tool(name: &str) -> &'static str {
    let other = moratus_tools::app_of(name).map_or("an unknown tool", |_| "an app's tool");
    moratus_tools::find(name).map_or(other, |tool| tool.name)
}

fn code(error: &Option<Problem>) -> String {
    let code = error.as_ref().map(|error| word(&error.code));
    code.map_or_else(String::new, |code| format!(" with {code}"))
}

fn tokens(usage: &Usage) -> String {
    format!(
        "{} tokens in and {} out",
        usage.input_tokens, usage.output_tokens
    )
}

/// As the API spells it.
fn word(variant: &impl Serialize) -> String {
    let word = serde_json::json!(variant);
    word.as_str().unwrap_or_default().to_owned()
}
