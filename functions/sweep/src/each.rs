//! Visits the rows of one stage.

use std::future::ready;

use anyhow::Result;
use futures::StreamExt;
use moratus_core::ids::ChatId;
use moratus_store::table::Rows;

pub const AT_ONCE: usize = 16;

/// `visit` gives a row's chat, for the log, and what to do about it. One row's failure holds up no
/// other, and it is still due at the next pass. Only a list that cannot be read is an error.
pub async fn each<T, F>(rows: Rows<T>, visit: impl Fn(T) -> (ChatId, F)) -> Result<()>
where
    F: Future<Output = Result<()>>,
{
    let visits = rows.map(|row| logged(row.map(&visit)));
    let results = visits.buffer_unordered(AT_ONCE);
    results.fold(Ok(()), |all, one| ready(all.and(one))).await
}

async fn logged(visit: Result<(ChatId, impl Future<Output = Result<()>>)>) -> Result<()> {
    let (chat, visiting) = visit?;
    if let Err(error) = visiting.await {
        tracing::warn!(%chat, error = format!("{error:#}"), "a row was not swept");
    }
    Ok(())
}
