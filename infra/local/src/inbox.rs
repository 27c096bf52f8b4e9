//! A folder that stands in for the bucket's inbox: each file is put there, and told of as S3 would.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use aws_config::SdkConfig;
use axum::Router;
use axum::middleware::map_response;
use axum::response::Response;
use moratus_api::Erased;
use moratus_core::ids::Owner;
use moratus_http::ApiError;
use moratus_store::bucket::Bucket;
use moratus_store::{Services, Settings, clock};
use moratus_worker::{Consumer, Delivery};
use serde_json::json;

use crate::embedded::BUCKET;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Longer than a copy usually stalls, for the writers that cannot be seen.
const QUIET_FOR: Duration = Duration::from_secs(6);
const TAKEN: &str = ".taken";
/// Just over what the intake takes, so that it refuses a larger file and none is read whole.
const MAX_READ_BYTES: u64 = (16 << 20) + 1;
const MAX_DEPTH: usize = 4;

pub struct Inbox {
    pub folder: PathBuf,
    /// Of a file that is in no owner's folder.
    default_owner: String,
    bucket: Bucket,
    intake: Arc<dyn Consumer>,
}

type Stamp = (u64, SystemTime);

impl Inbox {
    pub fn open(
        data: &Path,
        default_owner: &Owner,
        aws: &SdkConfig,
        settings: &Settings,
    ) -> Result<Inbox> {
        let (folder, outbox) = (
            data.join("inbox"),
            Path::new("objects").join(BUCKET).join("outbox"),
        );
        fs::create_dir_all(&folder)?;
        fs::create_dir_all(data.join(&outbox))?;
        #[cfg(unix)]
        if fs::symlink_metadata(data.join("outbox")).is_err() {
            std::os::unix::fs::symlink(outbox, data.join("outbox"))?;
        }
        let services = Services::new(aws, settings)?;
        Ok(Inbox {
            folder,
            default_owner: default_owner.folder(),
            bucket: services.bucket.clone(),
            intake: moratus_intake::consumer(services, settings)?,
        })
    }

    /// A file is taken once it has stopped changing, and nothing is writing it.
    pub async fn watch(self) {
        let mut before = HashMap::<PathBuf, (Stamp, Instant)>::new();
        loop {
            let mut now = HashMap::new();
            gather(&self.folder, MAX_DEPTH, &mut now).ok();
            before.retain(|path, (stamp, _)| now.get(path) == Some(stamp));
            for (path, stamp) in &now {
                let (_, since) = before
                    .entry(path.clone())
                    .or_insert((*stamp, Instant::now()));
                if since.elapsed() < QUIET_FOR || is_being_written(path) {
                    continue;
                }
                if let Err(error) = self.take(path, *stamp).await {
                    tracing::warn!(
                        error = format!("{error:#}"),
                        "a file of the inbox was not taken"
                    );
                }
            }

            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// The queue is not used, since it would not outlast a crash. The file moves last, so a crash
    /// only repeats its event.
    async fn take(&self, path: &Path, stamp: Stamp) -> Result<()> {
        let (key, mut keys) = (self.key_of(path)?, Vec::new());
        let own_options = path.with_added_extension("options.json");
        for file in [&path.with_file_name("options.json"), &own_options, path] {
            if let Ok(opened) = fs::File::open(file) {
                let mut bytes = Vec::new();
                io::copy(&mut io::Read::take(opened, MAX_READ_BYTES), &mut bytes)?;
                keys.push(self.key_of(file)?);
                self.bucket
                    .put_at(&self.key_of(file)?, bytes.into())
                    .await?;
            }
        }
        let object = json!({"key": key, "sequencer": format!("{stamp:?}")});
        let event = Delivery {
            id: key,
            body: json!({"source": "aws.s3", "detail": {"object": object}}).to_string(),
            receipt: String::new(),
            is_redelivery: false,
            deadline: clock::now(),
        };
        self.intake.consume(event).await?;
        self.bucket.delete(keys).await?;
        let taken = self
            .folder
            .join(TAKEN)
            .join(path.strip_prefix(&self.folder)?);
        fs::create_dir_all(taken.parent().unwrap_or(&self.folder))?;
        Ok(fs::rename(path, taken)?)
    }

    fn key_of(&self, path: &Path) -> Result<String> {
        let parts = path
            .strip_prefix(&self.folder)?
            .iter()
            .map(|part| part.to_string_lossy());
        Ok(match Vec::from_iter(parts).as_slice() {
            [name] => format!("inbox/{}/{name}", self.default_owner),
            parts => format!("inbox/{}", parts.join("/")),
        })
    }
}

/// Makes an erasure remove the owner's files from the inbox too, the taken ones included.
pub fn erased_with_owners(routes: Router, data: &Path, default_owner: &Owner) -> Router {
    let (inbox, default_owner) = (data.join("inbox"), default_owner.clone());
    routes.layer(map_response(move |response: Response| {
        let erased = response.extensions().get().map(|Erased(owner)| {
            let mut folders = [inbox.clone(), inbox.join(TAKEN)].into_iter();
            folders.try_for_each(|folder| erase(&folder, owner, *owner == default_owner))
        });
        std::future::ready(match erased {
            Some(Err(error)) => Err(ApiError::from(anyhow::Error::from(error))),
            _ => Ok(response),
        })
    }))
}

fn erase(folder: &Path, owner: &Owner, has_loose_files: bool) -> io::Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let entry = entry?;
        match entry.path().is_dir() {
            true if *entry.file_name() == *owner.folder() => fs::remove_dir_all(entry.path())?,
            false if has_loose_files => fs::remove_file(entry.path())?,
            _ => {}
        }
    }
    Ok(())
}

fn gather(folder: &Path, depth: usize, found: &mut HashMap<PathBuf, Stamp>) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let (name, Ok(about)) = (entry.file_name(), fs::metadata(entry.path())) else {
            continue;
        };
        if !moratus_intake::is_list(&name.to_string_lossy()) {
            continue;
        }
        if about.is_file() {
            found.insert(entry.path(), (about.len(), about.modified()?));
        } else if about.is_dir() && depth > 0 {
            gather(&entry.path(), depth - 1, found).ok();
        }
    }
    Ok(())
}

/// Linux shows the open files of this user's processes, as links that are writable if the file is.
fn is_being_written(path: &Path) -> bool {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let path = path.canonicalize().ok();
    let mut open = entries("/proc".into()).flat_map(|process| entries(process.path().join("fd")));
    open.any(|link| {
        fs::read_link(link.path()).is_ok_and(|target| Some(target) == path)
            && link.metadata().is_ok_and(|it| !it.permissions().readonly())
    })
}
