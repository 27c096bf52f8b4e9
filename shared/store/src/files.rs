//! Finds one of an owner's files by its id.

use anyhow::Result;
use moratus_core::fact::StoredFile;
use moratus_core::ids::{Owner, RunId, UploadId};
use moratus_core::output::File;
use moratus_core::problem::{Code, Problem};

use crate::store::Store;

pub fn no_such_file() -> Problem {
    Problem::new(
        Code::NotFound,
        "There is no such file. It may have been deleted.",
    )
}

impl Store {
    /// An upload, which this counts as a use of, or a file that a run made or was sent. Another owner's is not
    /// found, nor one of a deleted chat.
    pub async fn file(
        &self,
        owner: &Owner,
        id: &str,
    ) -> Result<Result<(File, StoredFile), Problem>> {
        let Some(id) = UploadId::parse(owner, id) else {
            return Ok(self.made_file(owner, id).await?.ok_or_else(no_such_file));
        };
        let Some(upload) = self.use_upload(&id).await? else {
            return Ok(Err(no_such_file()));
        };
        let stored = upload.key.map(|key| StoredFile {
            key,
            ..StoredFile::default()
        });
        let message = "The file's bytes have not arrived. Send them to its `upload_url` first.";
        Ok(stored
            .map(|it| (upload.file, it))
            .ok_or_else(|| Problem::new(Code::UploadIncomplete, message)))
    }

    async fn made_file(&self, owner: &Owner, id: &str) -> Result<Option<(File, StoredFile)>> {
        let Some(run) = RunId::of_file(owner, id) else {
            return Ok(None);
        };
        let (run, chat) = tokio::try_join!(self.load(&run), self.chat(&run.chat))?;
        Ok(chat.and(run).and_then(|run| {
            if let Some(key) = run.options.sent_files.get(id).cloned() {
                let file = run.options.attachments.iter().find(|it| it.id == id)?;
                return Some((
                    file.clone(),
                    StoredFile {
                        key,
                        ..StoredFile::default()
                    },
                ));
            }
            let (file, stored) = run.files().find(|(file, _)| file.id == id)?;
            Some((file.clone(), stored.clone()))
        }))
    }
}
