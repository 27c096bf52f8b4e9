//! The messages that a chat was imported with.

use anyhow::Result;
use moratus_core::options::{ImportedMessage, Role};
use moratus_core::run::Run;

use crate::bucket::Bucket;

impl Bucket {
    pub async fn history(&self, run: &Run) -> Result<Vec<ImportedMessage>> {
        self.open_list(run.options.history.as_ref()).await
    }

    /// What the user said in them.
    pub async fn imported_questions(&self, run: &Run) -> Result<Vec<String>> {
        let messages = self.history(run).await?.into_iter();
        Ok(messages
            .filter(|it| it.role == Role::User)
            .map(|it| it.content)
            .collect())
    }
}
