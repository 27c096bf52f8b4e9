//! Finds an owner's file by its id.

use anyhow::Result;
use moratus_core::draft::Draft;
use moratus_core::fact::StoredFile;
use moratus_core::ids::{BatchId, Owner, RunId};
use moratus_core::output::File;
use moratus_core::problem::{Code, Detail, Problem};

use crate::Services;

impl Services {
    /// `None` also for another owner's file, and for one of a deleted chat.
    pub async fn file(&self, owner: &Owner, id: &str) -> Result<Option<(File, StoredFile)>> {
        if let Some(batch) = BatchId::of_file(owner, id) {
            return Ok(self.store.batch(&batch).await?.and_then(|batch| {
                let result = batch.results.files().find(|result| result.file.id == id)?;
                let stored = StoredFile {
                    key: result.key.clone(),
                    preview: None,
                    draft: None,
                };
                Some((result.file.clone(), stored))
            }));
        }
        let Some(run) = RunId::of_file(owner, id) else {
            return Ok(None);
        };
        let (run, chat) = tokio::try_join!(self.store.load(&run), self.store.chat(&run.chat))?;
        Ok(chat.and(run).and_then(|run| {
            let (file, stored) = run.files().find(|(file, _)| file.id == id)?;
            Some((file.clone(), stored.clone()))
        }))
    }

    /// The inner error is for the call that named the file.
    pub async fn draft(&self, owner: &Owner, file_id: &str) -> Result<Result<Draft, Problem>> {
        let Some(key) = self
            .file(owner, file_id)
            .await?
            .and_then(|(_, stored)| stored.draft)
        else {
            let detail = Detail::new("/file_id", "is not the id of a document");
            let message = "There is no such document. Use the id from an earlier result.";
            return Ok(Err(
                Problem::new(Code::NotFound, message).with_details(vec![detail])
            ));
        };
        Ok(Ok(serde_json::from_slice(&self.bucket.get(&key).await?)?))
    }
}
