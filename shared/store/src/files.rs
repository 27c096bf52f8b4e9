//! Finds a file that a run made, by its id.

use anyhow::Result;
use moratus_core::fact::StoredFile;
use moratus_core::ids::{Owner, RunId};
use moratus_core::output::File;

use crate::store::Store;

impl Store {
    /// `None` also for another owner's file, and for one of a deleted chat.
    pub async fn file(&self, owner: &Owner, id: &str) -> Result<Option<(File, StoredFile)>> {
        let Some(run) = RunId::of_file(owner, id) else {
            return Ok(None);
        };
        let (run, chat) = tokio::try_join!(self.load(&run), self.chat(&run.chat))?;
        Ok(chat.and(run).and_then(|run| {
            let (file, stored) = run.files().find(|(file, _)| file.id == id)?;
            Some((file.clone(), stored.clone()))
        }))
    }
}
