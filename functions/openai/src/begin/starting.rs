//! A new run, in a new chat or after an earlier response.

use std::time::Duration;

use anyhow::Context;
use moratus_admission::{Placing, Question, RunStart};
use moratus_core::ids::ChatId;
use moratus_core::problem::Code;
use moratus_http::ApiError;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::Beginning;
use crate::request::Transcript;
use crate::segment::Segment;

/// Branches of one chat take turns. The gateway ends a request that is silent for five minutes.
const WAITS_FOR_TURN: Duration = Duration::from_secs(4 * 60);
const LOOK_EVERY: Duration = Duration::from_millis(250);

impl Beginning<'_> {
    pub(super) async fn start(&self, parent: Option<&Segment>) -> Result<Segment, ApiError> {
        let began = Instant::now();
        loop {
            match (self.try_start(parent).await, parent) {
                (Err(error), Some(parent)) if error.problem().code == Code::ConversationBusy => {
                    if !self.wait_for_turn(&parent.run.id.chat, began).await? {
                        return Err(error);
                    }
                }
                (started, _) => return started,
            }
        }
    }

    /// False if it is not worth another try. A branch that only waits for its caller is given up.
    async fn wait_for_turn(&self, chat: &ChatId, began: Instant) -> anyhow::Result<bool> {
        let services = &self.api.services;
        while let Some(chat) = services.store.chat(chat).await? {
            let latest = services
                .store
                .load(&chat.latest())
                .await?
                .context("a chat's latest run is missing")?;
            if latest.is_finished() {
                return Ok(true);
            }
            if latest.asleep_until().is_some() {
                let may_cancel = latest.options.origin.policy().may_be_abandoned;
                if may_cancel {
                    services.cancel(latest).await?;
                }
                return Ok(may_cancel);
            }
            // A request in the background holds no stream, so nothing bounds how many would wait.
            if self.request.is_background || began.elapsed() > WAITS_FOR_TURN {
                break;
            }
            sleep(LOOK_EVERY).await;
        }
        Ok(false)
    }

    async fn try_start(&self, parent: Option<&Segment>) -> Result<Segment, ApiError> {
        let (transcript, owner, admission) =
            (&self.request.transcript, self.owner(), &self.api.admission);
        let (earlier, new, history) = match (parent, transcript.split()) {
            (None, (earlier, _)) if self.caller.is_token() && !earlier.is_empty() => {
                return Err(self.only_users_words());
            }
            (None, (earlier, new)) => (earlier, new, transcript.history()?),
            (Some(_), _) => (&[][..], self.new_entries(), Vec::new()),
        };
        let note = self.note(parent.map(|it| &it.note));
        let has_instructions =
            self.request.settings.instructions.is_some() || transcript.system().next().is_some();
        let question = transcript.question(new, has_instructions)?;
        let parent_id = parent.map(|it| it.run.id.to_string());
        let placing = Placing {
            parent: parent_id.as_deref(),
            ..Placing::default()
        };
        let start = RunStart {
            owner,
            place: admission.place(owner, placing).await?,
            admitted: self.admit(&note.system).await?,
            subject: Transcript::questions(&transcript.entries)
                .next()
                .unwrap_or(&question)
                .to_owned(),
            question: Question::Input(question),
            attachments: self.attachments(earlier, new).await?,
            history,
            request: Some(json!(note)),
            idempotency: Some(&self.tries),
        };
        let run = admission
            .start_run(start)
            .await
            .map_err(|error| self.with_their_names(error))?;
        self.api.services.announce_change(&run).await;
        Ok(Segment {
            run,
            number: 0,
            note,
        })
    }
}
