//! Tells whether a client has changed what it sends back. The run would not see such a change.

use moratus_core::json::parse;
use moratus_core::output::Output;
use moratus_core::run::Run;
use moratus_http::ApiError;
use serde_json::{Value, json};

use super::Beginning;
use crate::ids;
use crate::request::{Entry, Transcript};
use crate::segment::Segment;

impl Beginning<'_> {
    /// For a whole chat: it must be the last request's, and then the response to that.
    pub(super) async fn has_edited(&self, paused: &Segment) -> Result<bool, ApiError> {
        let transcript = &self.request.transcript;
        let mut exchanges = transcript.exchanges();
        let is_question = |entry: &&Entry| matches!(entry, Entry::User { .. });
        while exchanges.pop_if(|it| is_question(&&**it)).is_some() {}
        let reply = match exchanges.split_at_checked(paused.note.history_length) {
            Some((before, reply)) if Transcript::digest(before) == paused.note.history => reply,
            // Only the calls and their answers were sent.
            _ if !exchanges.iter().any(is_question) => &exchanges,
            _ => return Ok(true),
        };
        Ok(reply.iter().any(is_question)
            || has_other_words(paused, reply)
            || self.has_edited_call(&paused.run, reply).await?)
    }

    pub(super) async fn has_edited_call(
        &self,
        run: &Run,
        entries: &[&Entry],
    ) -> Result<bool, ApiError> {
        for entry in entries {
            let Entry::Call {
                id,
                name,
                arguments,
            } = entry
            else {
                continue;
            };
            let own = ids::parse(ids::CALL, self.owner(), id).filter(|it| it.0 == run.id);
            let Some(call) = own.and_then(|(_, part)| run.call(&run.id.call_id(part))) else {
                return Ok(true);
            };
            let made = self.api.services.bucket.checked_arguments(call).await?;
            if call.name != *name || parse(arguments.as_bytes()).ok() != Some(made) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the calls were closed with the outputs of this request.
    pub(super) async fn has_same_outputs(&self, paused: &Segment) -> Result<bool, ApiError> {
        for (id, entry) in self.answers(paused)? {
            let (Entry::Output { text, .. }, Some(call)) = (entry, paused.run.call(&id)) else {
                continue;
            };
            let kept: Value = match &call.stored.content {
                Some(body) => self.api.services.bucket.open(body).await?[0].take(),
                None => json!(call.result.as_ref().map(|it| &it.content)),
            };
            if kept != json!(Output::of_text(text.clone()).content) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Clients trim and join what they were sent, and may leave it out.
fn has_other_words(paused: &Segment, reply: &[&Entry]) -> bool {
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphabetic()));
    let sent = String::from_iter(reply.iter().filter_map(|entry| match entry {
        Entry::Assistant(text) => Some(letters(text)),
        _ => None,
    }));
    let waiting = paused.pause().map_or(&[][..], |it| &it.calls);
    let mut steps = paused.run.steps.iter();
    let step = steps.rfind(|step| step.calls.iter().any(|it| waiting.contains(&it.id)));
    let said = step.and_then(|it| it.message.as_ref());
    !sent.is_empty() && said.is_some_and(|it| !sent.contains(&letters(&it.text)))
}
