//! Removes what a deletion leaves of a row: SQLite's free pages, and its log.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dynoxide::Database;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;

use super::TABLE_FILE;

/// A purge is many deletions, which one scrub can follow.
const GATHER_FOR: Duration = Duration::from_secs(1);
/// Rewriting the table holds up every request, so it gets at most a hundredth of the time.
const REST_PER_WORK: u32 = 100;

pub async fn after_deletions(deleted: Arc<Notify>, data: PathBuf, database: Database) {
    loop {
        deleted.notified().await;
        tokio::time::sleep(GATHER_FOR).await;
        let (started, data, database) = (Instant::now(), data.clone(), database.clone());
        let scrub = move || scrub_table(&data, &database);
        if let Ok(Err(error)) = spawn_blocking(scrub).await {
            tracing::warn!(
                error = format!("{error:#}"),
                "deleted data is still on the disk"
            );
            deleted.notify_one();
            tokio::time::sleep(GATHER_FOR * 30).await;
        }
        tokio::time::sleep(started.elapsed() * REST_PER_WORK).await;
    }
}

fn scrub_table(data: &Path, database: &Database) -> Result<()> {
    database.vacuum()?;
    // dynoxide has no call for this.
    let connection = rusqlite::Connection::open(data.join(TABLE_FILE))?;
    let is_busy: bool =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    ensure!(!is_busy, "the table's log could not be emptied");
    Ok(())
}
