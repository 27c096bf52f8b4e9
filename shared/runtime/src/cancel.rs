//! Stopping a run from outside it.

use std::sync::Arc;

use moratus_core::decide::Command;
use moratus_core::run::Run;

use crate::Services;

impl Services {
    /// Ends a run, and has the providers of its jobs told, and whoever listens for its end.
    pub async fn cancel(&self, run: Arc<Run>) -> anyhow::Result<Arc<Run>> {
        let run = self.store.update(run, &Command::Cancel).await?;
        let recalls = run.abandoned_jobs().map(|call| run.reminder(call.work()));
        let nudges = Vec::from_iter(recalls.chain(run.herald()));
        if let Err(error) = self.queues.send(nudges).await {
            tracing::warn!(error = format!("{error:#}"), "a nudge is left to sweep");
        }
        Ok(run)
    }
}
