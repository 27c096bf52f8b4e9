//! Gives a waiting run the answers in a request. It is found by `previous_response_id`, or else by the
//! id of the last call that is answered, so that a client which sends its whole chat keeps its run.

use std::collections::HashMap;
use std::sync::Arc;

use moratus_core::decide::{CallAnswer, Command, Continuation};
use moratus_core::event::Status;
use moratus_core::fact::Answer;
use moratus_core::json::digest;
use moratus_core::output::Output;
use moratus_core::problem::Code;
use moratus_core::run::{Call, Run};
use moratus_http::ApiError;
use serde_json::{Value, json};

use super::Beginning;
use crate::error::{about, invalid};
use crate::request::{Entry, Transcript};
use crate::segment::{Note, Segment};
use crate::{ids, input_items};

pub(super) enum Next {
    Continued(Segment),
    /// A new run goes on from this one.
    FollowUp(Segment),
    /// With a run that would otherwise wait in vain for the answers in this request.
    NewChat {
        supersedes: Option<Arc<Run>>,
    },
}

/// Each waiting call's own id, with its answer.
type Answers<'a> = Vec<(String, &'a Entry)>;

impl Beginning<'_> {
    pub(super) async fn continue_run(&self) -> Result<Next, ApiError> {
        match &self.request.previous_response_id {
            Some(id) => self.after_response(id).await,
            None => self.after_last_answer().await,
        }
    }

    /// Those that the chat which it goes on with has not seen.
    pub(super) fn new_entries(&self) -> &[Entry] {
        match self.request.previous_response_id {
            Some(_) => &self.request.transcript.entries,
            None => self.request.transcript.split().1,
        }
    }

    async fn after_response(&self, id: &str) -> Result<Next, ApiError> {
        let (transcript, param) = (&self.request.transcript, "previous_response_id");
        let missing = || about(Code::NotFound, param, "is no stored response");
        let previous = match self.api.response(self.owner(), id).await {
            Ok(previous) if previous.run.options.origin.policy().is_listed => previous,
            Err(error) if error.problem().code != Code::NotFound => return Err(error),
            _ => return Err(missing()),
        };
        if previous.is_open() {
            return Err(about(Code::ConversationBusy, param, "is still in progress"));
        }
        let waiting =
            Vec::from_iter(waiting_calls(&previous).map(|call| answer_id(&previous.run, call)));
        for entry in &transcript.entries {
            match (entry, entry.answered()) {
                (Entry::Call { id, .. }, _) if waiting.contains(id) => {}
                _ if entry.is_by_model() => {
                    return Err(invalid(
                        "input",
                        "cannot have an assistant's messages or calls beside `previous_response_id`",
                    ));
                }
                (_, Some(id)) if waiting.iter().all(|it| it != id) => {
                    return Err(transcript.no_call(id));
                }
                _ => {}
            }
        }
        if self
            .has_edited_call(&previous.run, &Vec::from_iter(&transcript.entries))
            .await?
        {
            return Err(invalid(
                "input",
                "cannot change a call beside `previous_response_id`: send the whole chat",
            ));
        }
        let has_answers = transcript.entries.iter().any(|it| it.answered().is_some());
        if waiting.is_empty() || (previous.ended_in_pause() && !has_answers) {
            return Ok(Next::FollowUp(previous));
        }
        self.answer(previous, true)
            .await?
            .ok_or_else(|| self.closed())
    }

    async fn after_last_answer(&self) -> Result<Next, ApiError> {
        let earlier = self.request.transcript.split().0;
        let is_approval = matches!(earlier.last(), Some(Entry::Approval { .. }));
        let prefix = if is_approval {
            ids::APPROVAL
        } else {
            ids::CALL
        };
        let named = earlier
            .last()
            .and_then(Entry::answered)
            .and_then(|id| ids::parse(prefix, self.owner(), id));
        let mut paused = None;
        if let Some((run, call)) = named
            && let Some(run) = self.api.run(&run).await?
            && let Some(number) = run
                .pauses
                .iter()
                .rposition(|it| it.calls.contains(&run.id.call_id(call)))
        {
            paused = Segment::open(&self.api.services.bucket, run, number).await?;
        }
        let mut supersedes = None;
        if let Some(paused) = paused.filter(|it| it.run.options.origin == self.request.origin) {
            // A client that has changed its history wants the model to see that.
            if !is_approval && self.has_edited(&paused).await? {
                supersedes = paused.is_waiting().then_some(paused.run);
            } else if let Some(next) = self
                .answer(paused, is_approval || !self.tries.is_first_try)
                .await?
            {
                return Ok(next);
            }
        }
        match is_approval {
            true => Err(self.closed()),
            false => Ok(Next::NewChat { supersedes }),
        }
    }

    /// `None` if the calls no longer wait. With `joins`, the same answers again get the same response.
    async fn answer(&self, mut paused: Segment, joins: bool) -> Result<Option<Next>, ApiError> {
        let services = &self.api.services;
        let (answers, was_waiting) = (self.answers(&paused)?, paused.is_waiting());
        let answers_digest = digest(&Value::from_iter(
            answers.iter().map(|it| input_items::item(it.1)),
        ));
        let says_more = Transcript::questions(self.new_entries()).next().is_some();
        if let Some(pause) = paused.pause().filter(|_| was_waiting) {
            let mut continuation = Continuation {
                seq: pause.seq,
                answers: Vec::new(),
                request: None,
                options: None,
            };
            match says_more {
                true => self.ensure_can_hand_over(&paused, &answers).await?,
                false => {
                    self.add_request(&mut continuation, &paused, &answers, &answers_digest)
                        .await?
                }
            }
            for (id, entry) in answers {
                continuation
                    .answers
                    .push((id, self.stored(&paused.run, entry).await?));
            }
            paused.run = services
                .store
                .update(paused.run, &Command::Continue(continuation.into()))
                .await?;
        }
        services.announce_change(&paused.run).await;
        if !was_waiting && !joins {
            return Ok(None);
        }
        if says_more {
            let is_answered =
                |call: &Call| matches!(call.answer, Some(Answer::Returned | Answer::Denied));
            let is_handed_over = paused.ended_in_pause() && waiting_calls(&paused).all(is_answered);
            let is_same = is_handed_over && self.has_same_outputs(&paused).await?;
            return Ok(is_same.then_some(Next::FollowUp(paused)));
        }
        let is_continued = paused.pause().is_some_and(|it| it.continued.is_some());
        let next = Segment::open(&services.bucket, paused.run, paused.number + 1).await?;
        let next = next.filter(|it| is_continued && it.note.answers == answers_digest);
        // The same answers after a failure are another try.
        let has_failed = |it: &Segment| it.pause().is_none() && it.run.status() == Status::Failed;
        Ok(next.map(|it| match !was_waiting && has_failed(&it) {
            true => Next::FollowUp(it),
            false => Next::Continued(it),
        }))
    }

    pub(super) fn answers(&self, paused: &Segment) -> Result<Answers<'_>, ApiError> {
        let transcript = &self.request.transcript;
        let given: HashMap<&str, &Entry> = transcript
            .entries
            .iter()
            .filter_map(|it| Some((it.answered()?, it)))
            .collect();
        let answer = |call: &Call| {
            let id = answer_id(&paused.run, call);
            let fits = |entry: &&Entry| call.is_function() == matches!(entry, Entry::Output { .. });
            let entry = given.get(id.as_str()).copied().filter(fits);
            Ok((
                call.id.clone(),
                entry.ok_or_else(|| transcript.no_answer(&id))?,
            ))
        };
        waiting_calls(paused).map(answer).collect()
    }

    /// The run is about to end for the sake of a new one, so that must be likely to start.
    async fn ensure_can_hand_over(
        &self,
        paused: &Segment,
        answers: &Answers<'_>,
    ) -> Result<(), ApiError> {
        if approves(answers) {
            return Err(invalid(
                self.request.names.input,
                "cannot both approve a call and have a new message: send the approval first",
            ));
        }
        self.admit(&self.note(Some(&paused.note)).system)
            .await
            .map(drop)
    }

    /// What was approved runs as it was shown, so an approval changes no setting. Nor does a token.
    async fn add_request(
        &self,
        continuation: &mut Continuation,
        paused: &Segment,
        answers: &Answers<'_>,
        answers_digest: &str,
    ) -> Result<(), ApiError> {
        let (bucket, run, before) = (&self.api.services.bucket, &paused.run, &paused.note);
        let mut note = Note {
            answers: answers_digest.to_owned(),

            ..self.note(Some(before))
        };
        if self.caller.is_token() || approves(answers) {
            (note.settings, note.system, note.rules) = (
                before.settings.clone(),
                before.system.clone(),
                before.rules.clone(),
            );
        }
        if note.settings != before.settings {
            let options = self
                .admit(&note.system)
                .await?
                .kept_in(bucket, &run.id.chat)
                .await?;
            continuation.options = Some(run.options.offering(options));
        }
        continuation.request = Some(bucket.keep(&run.id.chat, json!(note)).await?);
        Ok(())
    }

    async fn stored(&self, run: &Run, answer: &Entry) -> anyhow::Result<CallAnswer> {
        Ok(match answer {
            Entry::Output { text, .. } => {
                let bucket = &self.api.services.bucket;
                let (output, stored) = bucket
                    .put_returned(&run.id.chat, Output::of_text(text.clone()))
                    .await?;
                CallAnswer::Result(output, stored)
            }
            Entry::Approval {
                approve, reason, ..
            } => CallAnswer::Approval {
                approve: *approve,
                reason: reason.clone(),
            },
            _ => anyhow::bail!("only an output or an approval answers a call"),
        })
    }

    fn closed(&self) -> ApiError {
        let rule = "answers calls that no longer wait: they were answered otherwise, cancelled, or left too long";
        about(Code::ApprovalClosed, self.request.names.input, rule)
    }
}

fn waiting_calls(paused: &Segment) -> impl Iterator<Item = &Call> {
    let ids = paused.pause().into_iter().flat_map(|it| &it.calls);
    ids.filter_map(|id| paused.run.call(id))
}

/// The id by which the client answers it.
fn answer_id(run: &Run, call: &Call) -> String {
    let prefix = if call.is_function() {
        ids::CALL
    } else {
        ids::APPROVAL
    };
    ids::id(prefix, &run.id, ids::part_of(&call.id))
}

fn approves(answers: &Answers) -> bool {
    answers
        .iter()
        .any(|it| matches!(it.1, Entry::Approval { approve: true, .. }))
}
