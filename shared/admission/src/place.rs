//! Where in its chat a new run stands.

use std::sync::Arc;

use moratus_core::ids::Owner;
use moratus_core::options::Options;
use moratus_core::problem::Code;
use moratus_core::run::Run;
use moratus_http::{ApiError, run_id, run_in, visible_chat, visible_run};
use moratus_store::Store;

use crate::Admission;

/// The ids that a request names.
#[derive(Default)]
pub struct Placing<'a> {
    pub chat: Option<&'a str>,
    pub parent: Option<&'a str>,
    pub replaces: Option<&'a str>,
}

pub struct Place {
    /// It numbers the new run and its sources, whichever branch it is on.
    pub latest: Arc<Run>,
    pub parent: Option<Arc<Run>>,
    pub replaced: Option<Arc<Run>>,
}

impl Admission {
    /// `None` for a new chat.
    pub async fn place(
        &self,
        owner: &Owner,
        request: Placing<'_>,
    ) -> Result<Option<Place>, ApiError> {
        let (named, store) = (request.replaces.or(request.parent), &self.services.store);
        let chat = match (request.chat, named) {
            (Some(chat), _) => chat.to_owned(),
            (None, Some(run)) => run_id(owner, run)?.chat.to_string(),
            (None, None) => return Ok(None),
        };
        let chat = visible_chat(store, owner, &chat).await?;
        let named = named.map(|id| run_in(&chat, id)).transpose()?;
        let latest = visible_run(store, &chat.latest()).await?;
        if !latest.is_finished() {
            return Err(busy());
        }
        let mut parent = Some(match named {
            Some(id) => store.load_earlier(&id).await?,
            None => latest.clone(),
        });
        let replaced = parent.take_if(|_| request.replaces.is_some());
        if let Some(id) = replaced.as_ref().and_then(|it| it.parent()) {
            parent = Some(store.load_earlier(&id).await?);
        }
        Ok(Some(Place {
            latest,
            parent,
            replaced,
        }))
    }
}

impl Place {
    /// Those from which the chat keeps its assistant and its model.
    pub fn earlier_options(&self) -> Option<&Options> {
        Some(&self.replaced.as_ref().or(self.parent.as_ref())?.options)
    }

    /// Also leaves the parent's digest, which the new run's steps read in place of its log.
    pub(crate) async fn link(&self, store: &Store, options: Options) -> anyhow::Result<Options> {
        let (parent, replaced) = (self.parent.as_deref(), self.replaced.as_deref());
        let earlier_sources = self.latest.source_count();
        let digest = async {
            match parent {
                Some(parent) => store.write_digest(parent).await,
                None => Ok(()),
            }
        };
        let (source_index, ()) =
            tokio::try_join!(store.source_index_after(parent, earlier_sources), digest)?;
        Ok(Options {
            parent: Some(parent.map_or(0, |it| it.id.number)),
            replaces: replaced.map(|it| it.id.number),
            used_before: replaced.map(Run::tools_with_effects).unwrap_or_default(),
            history: replaced.and_then(|it| it.options.history.clone()),
            earlier_sources,
            source_index,
            ..options
        })
    }
}

pub(crate) fn busy() -> ApiError {
    let message = "This conversation has an active run. Wait for it, or cancel it.";
    ApiError::new(Code::ConversationBusy, message)
}
