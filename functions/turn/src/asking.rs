//! One request to the model, whose tokens are counted however it ends.

use std::sync::atomic::Ordering;
use std::time::Duration;

use moratus_core::decide::{Failure, Report};
use moratus_core::limits::Usage;
use moratus_core::problem::{Code, Problem};
use moratus_worker::{Attempt, WorkError};
use tokio::sync::mpsc::UnboundedSender;

use crate::markup::{Filter, Piece};
use crate::prompt::Prompt;
use crate::provider::{Completion, Model, Sink};

/// On the high side, so that no reply is cut short of its tokens.
const BYTES_PER_REPLY_TOKEN: usize = 4;
/// The smallest window to which a server is known to cut prompts.
const SMALLEST_WINDOW: u64 = 2048;

pub struct Answer {
    /// Its text is only what is meant for the user.
    pub completion: Completion,
    pub usage: Usage,
    pub has_call_as_text: bool,
}

/// `judge` may refuse an answer. What a refused or failed request took is logged here, and the
/// caller logs that of an answer.
pub async fn ask(
    attempt: &Attempt,
    model: &Model,
    prompt: &Prompt,
    pieces: Option<UnboundedSender<Piece>>,
    judge: impl Fn(&Answer) -> Result<(), Failure>,
) -> Result<Answer, WorkError> {
    let prompt_bytes = prompt.bytes();
    let input_tokens = Usage::estimate(prompt_bytes, 0).input_tokens;
    let run = attempt
        .report(Report::Prompted(input_tokens, model.used.clone()))
        .await?;
    if !attempt.is_current(&run) {
        // The step is no longer ours, so this failure is not logged either.
        return Err(Problem::new(Code::Cancelled, "The step was taken over.").into());
    }
    let opens_unmarked = &model.reasons_unmarked;
    let mut sink = Sink {
        text: Filter::new(pieces, opens_unmarked.load(Ordering::Relaxed)),
        max_bytes: (run.tokens_for_reply() as usize).saturating_mul(BYTES_PER_REPLY_TOKEN),
        bytes: 0,
        usage: None,
        was_taken: false,
    };
    let completed = model.provider.complete(prompt, &mut sink).await;
    let estimate = Usage::estimate(prompt_bytes, sink.bytes);
    let (usage, failure) = match completed {
        Ok(mut completion) => {
            let usage = match completion.usage {
                Some(usage) if !sink.is_full() => usage,
                reported => at_least(reported, estimate),
            };
            warn_if_truncated(usage, estimate);
            let text = sink.text.finish(&prompt.tools, completion.cut_off);
            if completion.calls.is_empty() && !completion.cut_off {
                opens_unmarked.store(text.had_unmarked_reasoning, Ordering::Relaxed);
            }
            completion.text = text.shown;
            let answer = Answer {
                completion,
                usage,
                has_call_as_text: text.has_call,
            };
            match judge(&answer) {
                Ok(()) => return Ok(answer),
                Err(failure) => (usage, failure),
            }
        }
        Err(failure) => {
            let is_turned_away = matches!(failure, Failure::Busy { .. }) && sink.bytes == 0;
            let is_free = sink.usage.is_none() && (!sink.was_taken || is_turned_away);
            let usage = (!is_free).then(|| at_least(sink.usage, estimate));
            (usage.unwrap_or_default(), failure)
        }
    };
    attempt.report(Report::Spent(usage)).await?;
    Err(with_patience(failure, attempt, model).into())
}

/// Some providers give the input's count at the start, and the output's only at the end.
fn at_least(reported: Option<Usage>, estimate: Usage) -> Usage {
    reported.map_or(estimate, |usage| Usage {
        output_tokens: usage.output_tokens.max(estimate.output_tokens),
        ..usage
    })
}

/// Nobody waits for a batch's item, so it sits out a rate limit or an outage for as long as its run may last.
fn with_patience(mut failure: Failure, attempt: &Attempt, model: &Model) -> Failure {
    if let Failure::Busy {
        problem, patience, ..
    } = &mut failure
    {
        let is_background = attempt.run.options.origin.policy().is_background;
        *patience = match is_background {
            true => Duration::MAX,
            false => model.patience,
        };
        problem.code = Code::ModelUnavailable;
    }
    failure
}

/// Ollama drops what does not fit its own window, and says nothing.
fn warn_if_truncated(usage: Usage, estimate: Usage) {
    let (read, sent) = (usage.input_tokens, estimate.input_tokens);
    if sent > SMALLEST_WINDOW * 2 && read < sent / 2 {
        tracing::warn!(
            "the model server counted {read} prompt tokens of about {sent}, so it may be cutting the prompt: make its window at least MORATUS_MODEL_CONTEXT"
        );
    }
}
