//! A response is a segment of a run: what happened between one pause and the next.

use std::sync::Arc;

use moratus_core::ids::{Owner, RunId};
use moratus_core::limits::Usage;
use moratus_core::options::ReplyRules;
use moratus_core::output::Body;
use moratus_core::run::{Pause, Run};
use moratus_core::time::Time;
use moratus_http::{ApiError, Identity};
use moratus_store::bucket::Bucket;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Openai, ids};

/// What the log keeps of the request that began a segment.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Note {
    /// The parameters that a response gives back.
    pub echo: Map<String, Value>,
    pub input: Vec<Value>,
    pub can_be_retrieved: bool,
    /// System messages, which later responses keep, unlike `instructions`.
    pub system: Vec<String>,
    pub rules: ReplyRules,
    /// Digests, to tell whether a later request has other settings, another history or other answers.
    pub settings: String,
    pub history: String,

    pub answers: String,
    /// How many entries `history` covers.
    pub history_length: usize,
}

impl Note {
    pub async fn open(bucket: &Bucket, body: &Body) -> anyhow::Result<Note> {
        Ok(serde_json::from_value(bucket.open(body).await?)?)
    }
}

/// Whether a response follows the pause, whichever API answered its calls.
pub fn goes_on_after(run: &Run, pause: &Pause) -> bool {
    pause.seq != run.cursor() && (pause.continued.is_some() || !ended_in(run, pause))
}

pub struct Segment {
    pub run: Arc<Run>,
    /// From 0.
    pub number: usize,
    pub note: Note,
}

impl Segment {
    /// `None` if the run has not got so far, or was not started through this API.
    pub async fn open(
        bucket: &Bucket,
        run: Arc<Run>,
        number: usize,
    ) -> anyhow::Result<Option<Segment>> {
        let (Some(first), Some(pauses)) = (&run.options.request, run.pauses.get(..number)) else {
            return Ok(None);
        };
        if pauses.last().is_some_and(|it| !goes_on_after(&run, it)) {
            return Ok(None);
        }
        let latest = pauses.iter().rev().find_map(|it| it.continued.as_ref());
        let mut note = Note::open(bucket, latest.map_or(first, |it| &it.1)).await?;
        // Its calls were answered through our own API.
        if pauses.last().is_some_and(|it| it.continued.is_none()) {
            let previous = ids::id(ids::RESPONSE, &run.id, number - 1);
            note.echo
                .insert("previous_response_id".into(), previous.into());
            note.input.clear();
        }
        Ok(Some(Segment { run, number, note }))
    }

    pub fn id(&self) -> String {
        ids::id(ids::RESPONSE, &self.run.id, self.number)
    }

    pub fn pause_before(&self) -> Option<&Pause> {
        self.run.pauses.get(self.number.checked_sub(1)?)
    }

    /// The one that it ended in.
    pub fn pause(&self) -> Option<&Pause> {
        self.run.pauses.get(self.number)
    }

    pub fn is_open(&self) -> bool {
        self.pause().is_none() && !self.run.is_finished()
    }

    /// Whether the run waits for the answers to its calls.
    pub fn is_waiting(&self) -> bool {
        self.pause().is_some_and(|it| it.seq == self.run.cursor())
    }

    pub fn ended_in_pause(&self) -> bool {
        self.pause().is_some_and(|it| ended_in(&self.run, it))
    }

    pub fn created_at(&self) -> Time {
        match self.pause_before() {
            Some(pause) => pause.continued.as_ref().map_or(pause.at, |it| it.0),
            None => self.run.created_at,
        }
    }

    pub fn usage(&self) -> Usage {
        let before = self.pause_before().map(|it| it.usage).unwrap_or_default();
        let after = self.pause().map_or(self.run.usage, |it| it.usage);
        after.without(before)
    }

    /// What a key has told the model is not for its user's token to read.
    pub fn shown_to(mut self, caller: &Identity) -> Segment {
        if caller.is_token() {
            let blanks = [
                ("instructions", Value::Null),
                ("tools", json!([])),
                ("tool_choice", json!("auto")),
                ("text", json!({"format": {"type": "text"}})),
            ];
            self.note
                .echo
                .extend(blanks.map(|(name, blank)| (name.to_owned(), blank)));
            self.note
                .input
                .retain(|item| item["role"] != "system" && item["role"] != "developer");
        }
        self
    }
}

/// Whether the run has ended with no step after those calls.
fn ended_in(run: &Run, pause: &Pause) -> bool {
    let mut last_calls = run.steps.last().into_iter().flat_map(|step| &step.calls);
    run.is_finished() && last_calls.any(|call| pause.calls.contains(&call.id))
}

impl Openai {
    pub async fn is_deleted(&self, run: &RunId, number: usize) -> anyhow::Result<bool> {
        let (chat, id) = (
            self.services.store.chat(&run.chat).await?,
            ids::id(ids::RESPONSE, run, number),
        );
        Ok(chat.is_none_or(|it| it.deleted_responses.contains(&id)))
    }

    /// `None` once its chat is deleted.
    pub async fn run(&self, id: &RunId) -> anyhow::Result<Option<Arc<Run>>> {
        let store = &self.services.store;
        let (run, chat) = tokio::try_join!(store.load(id), store.chat(&id.chat))?;
        Ok(chat.and(run))
    }

    pub async fn response(&self, owner: &Owner, id: &str) -> Result<Segment, ApiError> {
        let missing = || ApiError::not_found("response");
        let (run, number) = ids::parse(ids::RESPONSE, owner, id).ok_or_else(missing)?;
        let store = &self.services.store;
        let (run, chat) = tokio::try_join!(store.load(&run), store.chat(&run.chat))?;
        let chat = chat.filter(|it| !it.deleted_responses.contains(id));
        let segment = Segment::open(
            &self.services.bucket,
            chat.and(run).ok_or_else(missing)?,
            number,
        )
        .await?;
        segment
            .filter(|it| it.note.can_be_retrieved)
            .ok_or_else(missing)
    }
}
