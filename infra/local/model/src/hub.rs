//! Downloads a model's files from Hugging Face, and goes on where an earlier download stopped.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use reqwest::header::RANGE;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::fs::{self, OpenOptions};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const DESCRIPTIONS: [&str; 4] = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
];
/// A download is given up when this many connections in a row bring nothing.
const MAX_IDLE_TRIES: u32 = 8;
/// It doubles with each of those, so that they span two minutes.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

pub struct Hub {
    endpoint: String,
    token: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct RemoteFile {
    pub path: String,
    pub size: u64,
    lfs: Option<Checksum>,
}

#[derive(Deserialize)]
struct Checksum {
    oid: String,
}

impl Hub {
    pub fn new(endpoint: &str, token: Option<String>) -> Hub {
        let endpoint = endpoint.trim_end_matches('/').to_owned();
        Hub { endpoint, token }
    }

    /// Reads the variables that Hugging Face's own clients do.
    pub fn from_environment() -> Hub {
        let read = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let endpoint = read("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        Hub::new(&endpoint, read("HF_TOKEN"))
    }

    /// The files that running a model takes, or `None` if the hub does not offer it to us.
    pub(crate) async fn files(&self, name: &str) -> Result<Option<Vec<RemoteFile>>> {
        let listing = self.get(&format!("api/models/{name}/tree/main"))?.send();
        let response = listing.await.context("Hugging Face cannot be reached")?;
        if matches!(response.status().as_u16(), 401 | 403 | 404) {
            return Ok(None);
        }
        let mut files: Vec<RemoteFile> = response.error_for_status()?.json().await?;
        files.retain(|file| DESCRIPTIONS.contains(&file.path.as_str()) || is_weights(&file.path));
        Ok(Some(files))
    }

    pub(crate) async fn download(
        &self,
        name: &str,
        file: &RemoteFile,
        folder: &Path,
        progress: &ProgressBar,
    ) -> Result<()> {
        let (whole, start) = (folder.join(&file.path), progress.position());
        let part = PathBuf::from(format!("{}.part", whole.display()));
        if !whole.exists() {
            let mut idle_tries = 0;
            while length(&part).await < file.size {
                let before = length(&part).await;
                progress.set_position(start + before);
                let result = self.append(name, file, &part, progress).await;
                idle_tries = if length(&part).await > before {
                    0
                } else {
                    idle_tries + 1
                };
                let status = result
                    .as_ref()
                    .err()
                    .and_then(|error| error.downcast_ref::<reqwest::Error>()?.status());
                let is_refused = status
                    .is_some_and(|it| it.is_client_error() && it != StatusCode::TOO_MANY_REQUESTS);
                if idle_tries == MAX_IDLE_TRIES || is_refused {
                    result.context("the download stopped, and will go on from there next time")?;
                    bail!("Hugging Face sends less of {} than it lists", file.path);
                } else if idle_tries > 0 {
                    tokio::time::sleep(FIRST_PAUSE * 2u32.pow(idle_tries)).await;
                }
            }
            let is_sound = is_sound(file, &part).await?;
            if !is_sound {
                fs::remove_file(&part).await?;
            }
            ensure!(is_sound, "{} arrived damaged: try again", file.path);
            fs::rename(part, whole).await?;
        }
        progress.set_position(start + file.size);
        Ok(())
    }

    async fn append(
        &self,
        name: &str,
        file: &RemoteFile,
        part: &Path,
        progress: &ProgressBar,
    ) -> Result<()> {
        let held = length(part).await;
        let request = self.get(&format!("{name}/resolve/main/{}", file.path))?;
        let request = request.header(RANGE, format!("bytes={held}-"));
        let mut response = request.send().await?.error_for_status()?;
        let mut output = OpenOptions::new()
            .create(true)
            .append(true)
            .open(part)
            .await?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            output.set_len(0).await?;
            progress.dec(held);
        }
        while let Some(chunk) = response.chunk().await? {
            output.write_all(&chunk).await?;
            output.flush().await?;
            progress.inc(chunk.len() as u64);
        }
        Ok(())
    }

    fn get(&self, path: &str) -> Result<RequestBuilder> {
        // A range counts stored bytes, so nothing may be compressed on the way.
        let client = Client::builder()
            .no_gzip()
            .no_brotli()
            .no_deflate()
            .no_zstd();
        let client = client.connect_timeout(Duration::from_secs(20));
        let client = client.read_timeout(Duration::from_secs(300)).build()?;
        let request = client.get(format!("{}/{path}", self.endpoint));
        Ok(match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        })
    }
}

pub(crate) fn is_weights(name: &str) -> bool {
    name.starts_with("model") && name.ends_with(".safetensors") && !name.contains(['/', '\\'])
}

async fn length(path: &Path) -> u64 {
    fs::metadata(path).await.map_or(0, |file| file.len())
}

async fn is_sound(file: &RemoteFile, path: &Path) -> Result<bool> {
    let Some(expected) = &file.lfs else {
        return Ok(length(path).await == file.size);
    };
    let (mut input, mut hash) = (fs::File::open(path).await?, Sha256::new());
    let mut buffer = vec![0; 1 << 21];
    while let count @ 1.. = input.read(&mut buffer).await? {
        hash.update(&buffer[..count]);
    }
    Ok(hex::encode(hash.finalize()) == expected.oid)
}
