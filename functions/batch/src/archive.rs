//! The items' files as one ZIP, with a folder for each item.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;

use anyhow::Result;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_batches::ItemState;
use moratus_core::file_name::file_name;
use moratus_core::ids::ChatId;
use moratus_store::Services;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// What the function's disk holds, and S3 copies in one request.
const MAX_BYTES: u64 = 3 << 30;
const NOTE: &str = "Left out.txt";
const FETCHES_AT_ONCE: usize = 32;
/// A larger file is not fetched ahead, so that those which are fit in memory.
const MAX_FETCHED_BYTES: u64 = 4 << 20;

/// It is planned first, since the workbook names its paths and must not wait for its files.
pub struct Archive {
    /// Each name in lower case, as many disks see it, and how often it was asked for.
    taken: HashMap<String, u32>,
    bytes: u64,
    entries: Vec<Entry>,
    left_out: Vec<String>,
}

struct Entry {
    path: String,
    chat: ChatId,
    key: String,
    size: u64,
}

enum Fetched {
    Whole(Bytes),
    Large,
    Deleted,
}

/// Documents and media are compressed already.
fn stored() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
}

impl Entry {
    async fn fetch(self, Services { store, bucket, .. }: &Services) -> Result<(Entry, Fetched)> {
        let fetched = match store.chat(&self.chat).await? {
            None => Fetched::Deleted,
            Some(_) if self.size > MAX_FETCHED_BYTES => Fetched::Large,
            Some(_) => Fetched::Whole(bucket.get(&self.key).await?),
        };
        Ok((self, fetched))
    }
}

impl Archive {
    pub fn new() -> Archive {
        Archive {
            taken: HashMap::from([(NOTE.to_lowercase(), 1)]),
            bytes: 0,
            entries: Vec::new(),
            left_out: Vec::new(),
        }
    }

    /// Gives the path of each of the item's files.
    pub fn add(&mut self, state: &ItemState) -> Vec<String> {
        let files = state.result.as_ref().map(|result| &result.files);
        let (Some(run), Some(files)) = (&state.run, files.filter(|files| !files.is_empty())) else {
            return Vec::new();
        };
        let folder = self.unique(file_name(&state.item.id, "").trim_end_matches('.'), "");
        let mut paths = Vec::new();
        for (file, key) in files {
            let (stem, extension) = file
                .name
                .split_at(file.name.rfind('.').unwrap_or(file.name.len()));
            let path = self.unique(&format!("{folder}/{stem}"), extension);
            if self.bytes + file.size > MAX_BYTES {
                self.left_out.push(format!(
                    "{path}: the archive is full; get /v1/files/{}",
                    file.id
                ));
            } else {
                self.bytes += file.size;
                self.entries.push(Entry {
                    path: path.clone(),
                    chat: run.chat.clone(),
                    key: key.clone(),
                    size: file.size,
                });
            }
            paths.push(path);
        }
        paths
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.left_out.is_empty()
    }

    pub async fn write(mut self, services: &Services) -> Result<File> {
        let mut zip = ZipWriter::new(tempfile::tempfile()?);
        let mut fetches = stream::iter(self.entries)
            .map(|entry| entry.fetch(services))
            .buffered(FETCHES_AT_ONCE);
        while let Some((Entry { path, key, .. }, fetched)) = fetches.try_next().await? {
            match fetched {
                Fetched::Deleted => self.left_out.push(format!("{path}: its chat was deleted")),
                Fetched::Whole(bytes) => {
                    zip.start_file(path, stored())?;
                    zip.write_all(&bytes)?;
                }
                Fetched::Large => {
                    zip.start_file(path, stored())?;
                    let mut object = services.bucket.stream(&key).await?;
                    while let Some(piece) = object.try_next().await? {
                        zip.write_all(&piece)?;
                    }
                }
            }
        }
        if !self.left_out.is_empty() {
            zip.start_file(NOTE, stored())?;
            zip.write_all(self.left_out.join("\r\n").as_bytes())?;
        }
        Ok(zip.finish()?)
    }

    fn unique(&mut self, stem: &str, extension: &str) -> String {
        let mut name = format!("{stem}{extension}");
        let plain = name.to_lowercase();
        while self.taken.contains_key(&name.to_lowercase()) {
            let copies = self.taken.entry(plain.clone()).or_default();
            *copies += 1;
            name = format!("{stem} ({copies}){extension}");
        }
        self.taken.insert(name.to_lowercase(), 1);
        name
    }
}
