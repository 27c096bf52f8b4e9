//! Removes from the data folder what a deletion leaves: SQLite's free pages and its log, the files
//! that describe an object, and empty folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use dynoxide::Database;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use walkdir::WalkDir;

use super::{BUCKET, OBJECTS, TABLE_FILE};

/// A purge is many deletions, which one scrub can follow.
const GATHER_FOR: Duration = Duration::from_secs(1);
/// Rewriting the table holds up every request, so it gets at most a hundredth of the time.
const REST_PER_WORK: u32 = 100;

pub async fn after_deletions(deleted: Arc<Notify>, data: PathBuf, database: Database) {
    loop {
        deleted.notified().await;
        tokio::time::sleep(GATHER_FOR).await;
        let (started, data, database) = (Instant::now(), data.clone(), database.clone());
        let scrub = move || scrub_bucket(&data.join(OBJECTS)).and(scrub_table(&data, &database));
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

fn scrub_bucket(objects: &Path) -> Result<()> {
    let bucket = objects.join(BUCKET);
    for entry in fs::read_dir(objects)? {
        let entry = entry?;
        let described = key_described_by(&entry.file_name().to_string_lossy());
        if described.is_some_and(|key| !bucket.join(key).is_file()) {
            fs::remove_file(entry.path())?;
        }
    }
    let entries = WalkDir::new(&bucket).min_depth(1).contents_first(true);
    let folders = entries
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_dir());
    // The data folder links to the outbox.
    for folder in folders.filter(|folder| folder.path() != bucket.join("outbox")) {
        // Only an empty one goes. A write that loses its folder just now is repeated.
        fs::remove_dir(folder.path()).ok();
    }
    Ok(())
}

/// s3s-fs names them `.bucket-BUCKET.object-KEY.internal.json` and `….metadata.json`.
fn key_described_by(name: &str) -> Option<String> {
    let (key, ending) = name.split_once(".object-")?.1.split_once('.')?;
    let key = BASE64_URL_SAFE_NO_PAD.decode(key).ok()?;
    String::from_utf8(key)
        .ok()
        .filter(|_| !ending.starts_with("upload-"))
}
