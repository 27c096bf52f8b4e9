//! A finished run in one row, so that a later step reads that and not the run's whole log. It is
//! written when the chat goes on, since most chats never do.

use std::sync::Arc;

use anyhow::Result;
use moratus_core::ids::RunId;
use moratus_core::run::Run;
use serde::{Deserialize, Serialize};

use crate::payload::Payload;
use crate::store::Store;
use crate::table::Key;
use crate::write::Write;

/// Before compression. It holds a long answer and a few searches.
const MAX_INLINE_BYTES: usize = 128 * 1024;
/// As many as a model's context can hold.
const ANCESTORS: usize = 100;

#[derive(Serialize, Deserialize)]
struct DigestRow {
    #[serde(flatten)]
    payload: Payload,
}

fn key(run: &RunId) -> Key {
    Key::in_chat(&run.chat, format!("digest#{:010}", run.number))
}

impl Store {
    /// Harmless to repeat.
    pub async fn write_digest(&self, run: &Run) -> Result<()> {
        let json = serde_json::to_string(&run.digest())?;
        let payload = self.bucket.pack(&run.id.chat, json, MAX_INLINE_BYTES);
        let row = DigestRow {
            payload: payload.await?,
        };
        let write = Write::put(&key(&run.id), &row)?;
        self.table.write(write).await.map(drop)
    }

    /// The run and its latest ancestors, newest first. For a child, those are its parent's, since its
    /// own question is a model's.
    pub async fn line_of(&self, run: &Run) -> Result<Vec<Arc<Run>>> {
        let starter = self.parent_of_child(run).await?;
        let mut line = vec![starter.unwrap_or_else(|| Arc::new(run.clone()))];
        while line.len() <= ANCESTORS
            && let Some(id) = line.last().and_then(|it| it.parent())
        {
            line.push(self.digest(&id).await?);
        }
        Ok(line)
    }

    /// An earlier run's question, steps and sources. Its events and cursor may not be the real ones.
    pub async fn digest(&self, id: &RunId) -> Result<Arc<Run>> {
        let whole = self.runs.get(id).filter(|run| run.is_finished());
        if let Some(known) = whole.or_else(|| self.digests.get(id)) {
            return Ok(known);
        }
        let Some(DigestRow { payload }) = self.table.get(&key(id)).await? else {
            // Format 2 has no digests.
            return self.load_earlier(id).await;
        };
        let json = self.bucket.unpack(payload).await?;
        let mut run = Run::empty(id.clone());
        run.apply(serde_json::from_slice(&json)?);
        run.stored_bytes = json.len();
        Ok(self.digests.keep(run))
    }
}
