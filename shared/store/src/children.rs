//! What a child run and its parent read and write of each other.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use moratus_core::decide::{Command, Decision};
use moratus_core::fact::StoredResult;
use moratus_core::ids::RunId;
use moratus_core::output::{Output, Source};
use moratus_core::run::Run;

use crate::store::Store;

impl Store {
    /// Or finds that another attempt has.
    pub async fn open_child(&self, opening: Decision) -> Result<Arc<Run>> {
        let id = opening.run.id.clone();
        match self.append(opening, Vec::new()).await? {
            Ok(run) => Ok(run),
            Err(_) => self.relative(&id).await,
        }
    }

    /// For a child, the run that started it, as it now is.
    pub async fn parent_of_child(&self, run: &Run) -> Result<Option<Arc<Run>>> {
        match run.id.started_by() {
            Some((parent, _)) => self.relative(&parent).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn children(&self, ids: Vec<RunId>) -> Result<Vec<Arc<Run>>> {
        try_join_all(ids.iter().map(|id| self.load_earlier(id))).await
    }

    /// Has the parent number the sources of its child's result, and gives them.
    pub async fn share_sources(
        &self,
        child: &Run,
        output: &Output,
        stored: &StoredResult,
    ) -> Result<Vec<Source>> {
        let (parent, call_id) = child.id.started_by().context("the run is no child")?;
        let (parent, urls) = (self.relative(&parent).await?, Vec::from_iter(output.urls()));
        let share = Command::ShareSources {
            call_id: call_id.clone(),
            output: output.clone().into(),
            stored: stored.clone().into(),
            earlier: self.sources(&parent, &BTreeSet::new(), &urls).await?,
        };
        let parent = self.update(parent, &share).await?;
        let is_awaited = parent.open_children().any(|it| it == child.id);
        ensure!(is_awaited, "the parent no longer waits for its child");
        Ok(parent.sources_of(output, stored))
    }

    async fn relative(&self, id: &RunId) -> Result<Arc<Run>> {
        self.load(id)
            .await?
            .context("the run's chat is being purged")
    }
}
