//! The models on this machine: each is fetched and converted once.

use std::fs::{self, File};
use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};
use tokio::task::spawn_blocking;

use crate::hub::{Hub, RemoteFile, is_weights};
use crate::network::Shape;
use crate::quantize;

const CONVERTED: &str = "weights.gguf";

pub struct Library {
    pub folder: PathBuf,
    pub hub: Hub,
}

/// A model that is ready to load.
pub(crate) struct Files {
    /// Holds `config.json` and the tokenizer.
    pub descriptions: PathBuf,
    pub weights: PathBuf,
}

impl Library {
    /// Of these names or paths, the first that needs no download.
    pub fn present<'a>(&self, names: &'a [String]) -> Option<&'a String> {
        let is_converted = |name: &str| self.place(name).join(CONVERTED).exists();
        names
            .iter()
            .find(|name| Path::new(name).is_dir() || is_converted(name))
    }

    pub(crate) async fn fetch(&self, names: &[String]) -> Result<Files> {
        fs::create_dir_all(&self.folder)?;
        // Another moratus may be fetching the same model.
        let lock = File::create(self.folder.join("lock"))?;
        let _lock = spawn_blocking(move || lock.lock().map(|()| lock)).await??;
        let name = match self.present(names) {
            Some(name) => name,
            None => self.download_first(names).await?,
        };
        let (place, is_own_folder) = (self.place(name), Path::new(name).is_dir());
        let files = Files {
            descriptions: if is_own_folder {
                name.into()
            } else {
                place.clone()
            },
            weights: place.join(CONVERTED),
        };
        if !files.weights.exists() {
            Shape::read(&files.descriptions)?;
            let sources = weights_in(&files.descriptions)?;
            ensure!(!sources.is_empty(), "{name} has no safetensors weights");
            fs::create_dir_all(&place)?;
            eprintln!("Converting {name} for this machine, once.");
            let (input, output) = (sources.clone(), files.weights.clone());
            let progress = progress_bar(0, "{wide_bar} {percent}%, {eta} left")?;
            spawn_blocking(move || quantize::convert(&input, &output, &progress)).await??;
            if !is_own_folder {
                sources.iter().try_for_each(fs::remove_file)?;
            }
        }
        Ok(files)
    }

    async fn download_first<'a>(&self, names: &'a [String]) -> Result<&'a String> {
        for (place, name) in names.iter().enumerate() {
            ensure!(
                is_hub_name(name),
                "{name} is neither a folder nor a Hugging Face name"
            );
            if let Some(files) = self.hub.files(name).await? {
                self.download(name, files).await?;
                return Ok(name);
            }
            if let Some(next) = names.get(place + 1) {
                eprintln!("Hugging Face does not offer {name} here, so {next} takes its place.");
            }
        }
        bail!(
            "Hugging Face does not offer {} (a gated model needs HF_TOKEN)",
            names.join(" or ")
        )
    }

    async fn download(&self, name: &str, files: Vec<RemoteFile>) -> Result<()> {
        let (place, size) = (self.place(name), files.iter().map(|file| file.size).sum());
        let (weights, descriptions): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| is_weights(&file.path));
        ensure!(!weights.is_empty(), "{name} has no safetensors weights");
        fs::create_dir_all(&place)?;
        eprintln!(
            "Downloading {name} ({}) to {}, once.",
            DecimalBytes(size),
            place.display()
        );
        let template = "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";
        let progress = progress_bar(size, template)?;
        for file in &descriptions {
            self.hub.download(name, file, &place, &progress).await?;
        }
        // Refuses a model of another kind before its gigabytes arrive.
        Shape::read(&place)?;
        for file in &weights {
            self.hub.download(name, file, &place, &progress).await?;
        }
        progress.finish_and_clear();
        Ok(())
    }

    /// A folder of the user's is known by its weights' paths and times, so a change is noticed.
    fn place(&self, name: &str) -> PathBuf {
        let Ok(weights) = Path::new(name)
            .canonicalize()
            .and_then(|path| weights_in(&path))
        else {
            return self.folder.join(name.replace(['/', '\\'], "--"));
        };
        let changed = |path: &PathBuf| fs::metadata(path).and_then(|file| file.modified()).ok();
        let identity = format!(
            "{weights:?}{:?}",
            Vec::from_iter(weights.iter().map(changed))
        );
        self.folder
            .join(hex::encode(&Sha256::digest(identity)[..12]))
    }
}

fn is_hub_name(name: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    name.split_once('/')
        .is_some_and(|(owner, model)| is_word(owner) && is_word(model))
}

fn weights_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if is_weights(&entry.file_name().to_string_lossy()) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// Where no bar can be drawn, as in a log, a line is printed now and then.
fn progress_bar(length: u64, template: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(template).context("a progress bar is malformed")?;
    let bar = ProgressBar::new(length).with_style(style);
    if !stderr().is_terminal() {
        let watched = bar.downgrade();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(20)).await;
                let Some(bar) = watched.upgrade() else { return };
                eprintln!(
                    "{}%",
                    100 * bar.position() / bar.length().unwrap_or(0).max(1)
                );
            }
        });
    }
    Ok(bar)
}
