//! From the model's reply to the step that is logged.

use anyhow::Result;
use moratus_core::decide::{Failure, NewCall, Reply};
use moratus_core::fact::{CallDetails, Opaque};
use moratus_core::json::parse;
use moratus_core::limits::Usage;
use moratus_core::options::RESULT_TOOL;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_core::text::first_chars;
use moratus_markdown::references;
use moratus_store::Quota;
use moratus_worker::{Attempt, WorkError};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::asking::{Answer, ask};
use crate::prompt::Prompt;
use crate::provider::{Completion, Model, RawCall, malformed};
use crate::{arguments, figures, pacing};

const MAX_MODEL_ID_CHARS: usize = 4096;
const MAX_CALLS: usize = 256;

pub async fn ask_for(
    attempt: &Attempt,
    model: &Model,
    prompt: &Prompt,
    quota: Quota,
) -> Result<Reply, WorkError> {
    let (pieces, received) = mpsc::unbounded_channel();
    let judge = |answer: &Answer| judge(&attempt.run, answer);
    let asking = async { Ok(ask(attempt, model, prompt, Some(pieces), judge).await) };
    let (answer, unsaid) = tokio::try_join!(asking, pacing::relay(attempt, received))?;
    let Answer {
        mut completion,
        usage,
        ..
    } = answer?;
    let Attempt { run, services, .. } = attempt;
    completion.calls.extend(result_in_words(run, &completion));
    let named = references(&completion.text);
    let may_be_answer =
        run.limit.is_some() || completion.calls.iter().all(|it| it.name == RESULT_TOOL);
    let checked = match may_be_answer {
        true => figures::check(attempt, &completion.text, &named).await?,
        false => None,
    };
    Ok(Reply {
        text: unsaid,
        calls: calls(attempt, prompt, &completion, usage, quota).await?,
        opaque: keep(attempt, prompt, completion.opaque).await?,
        usage,
        cut_off: completion.cut_off,
        citations: services.store.citations(run, named.cited, &[]).await?,
        checked: checked.map(Box::new),
    })
}

/// A caller who wants JSON alone often says so in the prompt, and the model then writes it out.
fn result_in_words(run: &Run, completion: &Completion) -> Option<RawCall> {
    let is_wanted = run.options.reply_rules.is_output_only && run.owes_output();
    if !is_wanted || !completion.calls.is_empty() {
        return None;
    }
    let json = completion
        .text
        .trim()
        .trim_start_matches("```json")
        .trim_matches('`');
    parse(json.as_bytes()).ok().filter(Value::is_object)?;
    Some(RawCall {
        name: RESULT_TOOL.to_owned(),
        arguments: json.to_owned(),
        ..RawCall::default()
    })
}

/// Refuses a reply that is no step. At a limit the run ends with whatever was said.
fn judge(run: &Run, answer: &Answer) -> Result<(), Failure> {
    let reply = &answer.completion;
    if !reply.calls.is_empty() || (run.limit.is_some() && !run.owes_output()) {
        return Ok(());
    }
    if answer.has_call_as_text {
        return Err(malformed(
            "it wrote a tool call as text, which its server did not parse",
        ));
    }
    if run.options.reply_rules.must_call && !reply.cut_off {
        return Err(malformed(
            "it called none of the functions that it had to choose from",
        ));
    }
    // After a tool's result the model may have nothing to add. The run asks once more.
    let may_be_empty = reply.cut_off || run.limit.is_some() || run.calls().next().is_some();
    match may_be_empty || !reply.text.trim().is_empty() {
        true => Ok(()),
        false => Err(malformed("it was empty")),
    }
}

async fn calls(
    attempt: &Attempt,
    prompt: &Prompt,
    completion: &Completion,
    usage: Usage,
    mut quota: Quota,
) -> Result<Vec<NewCall>> {
    let Attempt { run, services, .. } = attempt;
    let count = completion.calls.len();
    // A batch's item has waited for room before its step.
    let is_capped = !run.options.origin.policy().is_background;
    if count > 0 && is_capped && quota.is_near() {
        quota = services.quota(run.id.chat.owner()).await?;
    }
    let (mut calls, mut counted) = (Vec::new(), 0);
    // One call past the limit is kept, to carry the refusal of all the rest.
    for (index, call) in completion.calls.iter().take(MAX_CALLS + 1).enumerate() {
        let was_cut = completion.cut_off && index + 1 == count;
        let (arguments, mut flaw) = match arguments::read(&call.arguments, was_cut) {
            _ if index == MAX_CALLS => (Default::default(), Some(too_many_calls(count))),
            Ok(arguments) => (arguments, None),
            Err(flaw) => (Default::default(), Some(flaw)),
        };
        if flaw.is_none() && is_capped && call.name != RESULT_TOOL {
            flaw = quota.after(usage, counted).refusal();
            counted += 1;
        }
        let details = CallDetails {
            model_id: first_chars(&call.id, MAX_MODEL_ID_CHARS).to_owned(),
            flaw,
            opaque: keep(attempt, prompt, call.opaque.clone()).await?,
            ..CallDetails::default()
        };
        let call = services
            .bucket
            .new_call(&run.id.chat, &call.name, arguments.into(), details);
        calls.push(call.await?);
    }
    Ok(calls)
}

fn too_many_calls(count: usize) -> Problem {
    let message = format!(
        "A step may make at most {MAX_CALLS} calls, and you made {count}. This one and those after it were not run."
    );
    Problem::new(Code::TooLarge, message)
}

async fn keep(attempt: &Attempt, prompt: &Prompt, opaque: Option<Value>) -> Result<Option<Opaque>> {
    let Some(value) = opaque else {
        return Ok(None);
    };
    let body = attempt.services.bucket.keep(&attempt.run.id.chat, value);
    Ok(Some(Opaque {
        binding: prompt.binding.clone(),
        body: body.await?,
    }))
}
