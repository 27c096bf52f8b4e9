//! What callers are shown of a run's usage and sources.
//!
//! A run's cursor is its `ETag`, so a change that comes with no event is shown from the next event on.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Run;
use crate::event::Event;
use crate::fact::ModelUsed;
use crate::limits::Usage;
use crate::output::SourceKind;

/// What has changed since the last event.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Unannounced {
    pub usage_before: Usage,
    pub answered_by_before: Option<Arc<ModelUsed>>,
    pub sources: Vec<u32>,
    pub cited: Vec<u32>,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Source")]
pub struct ListedSource {
    /// Its number through the chat.
    pub source: u32,
    pub title: String,
    /// `file:ID` for a file, and `calculation:N` for a calculation.
    pub url: String,
    pub kind: SourceKind,
    pub read: bool,
    pub cited: bool,
}

impl Run {
    pub fn announced_usage(&self) -> Usage {
        self.unannounced.usage_before
    }

    /// The one that answered last, or else the one that was asked for. A direct call has none.
    pub fn announced_model(&self) -> Option<&str> {
        let answered = self.unannounced.answered_by_before.as_ref();
        self.input()
            .map(|_| answered.map_or(self.options.model_name(), |it| &it.name))
    }

    /// When a step that waits for the model is tried again. The next event ends the wait.
    pub fn waiting_until(&self) -> Option<&str> {
        match &self.events.last()?.event {
            Event::Waiting { until } => Some(until),
            _ => None,
        }
    }

    pub fn announced_sources(&self) -> Vec<ListedSource> {
        let Unannounced { sources, cited, .. } = &self.unannounced;
        let announced = self.sources.values();
        announced
            .filter(|source| !sources.contains(&source.source))
            .map(|source| ListedSource {
                source: source.source,
                title: source.title.clone(),
                url: source.url.clone(),
                kind: source.kind,
                read: source.text.is_some(),
                cited: self.cited.contains(&source.source) && !cited.contains(&source.source),
            })
            .collect()
    }
}
