//! Puts the items that a request only names in their place.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use moratus_core::ids::RunId;
use moratus_core::problem::Code;
use moratus_core::run::Run;
use moratus_core::text::shorten;
use moratus_http::ApiError;

use super::Beginning;
use crate::error::about;
use crate::ids;
use crate::request::Entry;

/// Each is a read of a whole log.
const MAX_RUNS: usize = 500;

impl Beginning<'_> {
    pub(super) async fn resolve_references(&mut self) -> Result<(), ApiError> {
        let mut runs = HashMap::new();
        for entry in std::mem::take(&mut self.request.transcript.entries) {
            let resolved = match entry {
                Entry::Reference(id) => self.resolve(&id, &mut runs).await?,
                other => Some(other),
            };
            self.request.transcript.entries.extend(resolved);
        }
        Ok(())
    }

    /// `runs` has each with its deleted responses. `None` for what the server did, which is passed over as it is when it is sent whole.
    async fn resolve(
        &self,
        id: &str,
        runs: &mut HashMap<RunId, (Arc<Run>, BTreeSet<String>)>,
    ) -> Result<Option<Entry>, ApiError> {
        let missing = || {
            about(
                Code::NotFound,
                "input",
                format!("refers to {}, which is no stored item", shorten(id, 100)),
            )
        };
        let prefix = id.split('_').next().unwrap_or_default();
        match prefix {
            "ws" | "ig" | "mcp" | ids::APPROVAL => return Ok(None),
            ids::MESSAGE | ids::CALL_ITEM => {}
            _ => {
                return Err(about(
                    Code::NotFound,
                    "input",
                    format!(
                        "refers to {}, which is no item of a response's output",
                        shorten(id, 100)
                    ),
                ));
            }
        }
        let (run, part) = ids::parse(prefix, self.owner(), id).ok_or_else(missing)?;
        if !runs.contains_key(&run) {
            if runs.len() == MAX_RUNS {
                return Err(about(
                    Code::TooLarge,
                    "input",
                    format!("may refer to at most {MAX_RUNS} responses"),
                ));
            }
            let store = &self.api.services.store;
            let (loaded, chat) = tokio::try_join!(store.load(&run), store.chat(&run.chat))?;
            let loaded = loaded.filter(|it| it.options.origin.policy().is_listed);
            let loaded = loaded.zip(chat.map(|it| it.deleted_responses));
            runs.insert(run.clone(), loaded.ok_or_else(missing)?);
        }
        let (run, deleted) = &runs[&run];
        let response = match prefix {
            ids::MESSAGE => run.pauses.partition_point(|it| it.seq < part as u64),
            _ => run
                .pauses
                .iter()
                .position(|it| it.calls.contains(&run.id.call_id(part)))
                .ok_or_else(missing)?,
        };
        if deleted.contains(&ids::id(ids::RESPONSE, &run.id, response)) {
            return Err(missing());
        }
        if prefix == ids::MESSAGE {
            return Ok(text_of(run, part as u64).map(Entry::Assistant));
        }
        let call = run.call(&run.id.call_id(part)).ok_or_else(missing)?;
        Ok(Some(Entry::Call {
            id: ids::id(ids::CALL, &run.id, part),
            name: call.name.clone(),
            arguments: self
                .api
                .services
                .bucket
                .checked_arguments(call)
                .await?
                .to_string(),
        }))
    }
}

/// `None` for a text that was discarded. A structured output is numbered by the run's last event.
fn text_of(run: &Run, seq: u64) -> Option<String> {
    let mut messages = run
        .steps
        .iter()
        .flat_map(|step| &step.message)
        .chain(&run.speaking);
    let (id, output) = (
        run.id.message_id(seq),
        run.output.as_ref().filter(|_| seq == run.cursor()),
    );
    messages
        .find(|it| it.id == id)
        .map(|it| it.text.clone())
        .or(output.map(ToString::to_string))
}
