//! The messages that a chat was imported with.

use anyhow::Result;
use moratus_core::options::ImportedMessage;
use moratus_core::run::Run;

use crate::bucket::Bucket;

impl Bucket {
    pub async fn history(&self, run: &Run) -> Result<Vec<ImportedMessage>> {
        self.open_list(run.options.history.as_ref()).await
    }
}
