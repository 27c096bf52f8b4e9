//! What the model is told between steps. The same place always gets the same words, so that the
//! history only grows.

use moratus_core::event::Status;
use moratus_core::limits::StopReason;
use moratus_core::run::Run;

use crate::message::Message;

const LIMIT: &str = "(This run has reached a limit. Call no more tools. Answer now with what you have, in the user's language, and say what is missing.)";
const LIMIT_WITH_RESULT: &str = "(This run has reached a limit. Answer now with what you have, in the user's language, and in the same reply call submit_result, with null for what is missing. Call no other tool.)";
const RESULT_OWED: &str = "(Now call submit_result, with null for whatever you could not find.)";
const ANSWER_OWED: &str = "(Now give the user your answer, in their language.)";
const RESULT_TAKEN: &str =
    "(The result is recorded. Call no more tools. Give your final answer now.)";
const STOPPED: &str =
    "(The user stopped the request above. Do not carry it out unless they ask again.)";
const FAILED: &str = "(The request above failed before it was answered. Do not carry it out unless the user asks again.)";

/// For a run that left its question unanswered, which a model would take to be still open.
pub fn after_run(run: &Run) -> Option<Message> {
    let text = match run.status() {
        // A direct call's own result says how it ended.
        _ if run.input().is_none() => return None,
        Status::Cancelled => STOPPED,
        Status::Failed => FAILED,
        Status::Running | Status::Waiting | Status::Completed => return None,
    };
    Some(Message::Notice(text))
}

/// For the step that follows `earlier` others, under `limit`.
pub fn before_step(run: &Run, earlier: usize, limit: Option<StopReason>) -> Option<Message> {
    let wants_result = run.options.output_schema.is_some();
    let follows_answer = run.steps[..earlier]
        .last()
        .is_some_and(|step| step.calls.is_empty());
    let text = match limit {
        Some(StopReason::Answered) => RESULT_TAKEN,
        Some(_) if wants_result => LIMIT_WITH_RESULT,
        Some(_) => LIMIT,
        None if follows_answer && wants_result => RESULT_OWED,
        None if follows_answer => ANSWER_OWED,
        None => return None,
    };
    Some(Message::Notice(text))
}
