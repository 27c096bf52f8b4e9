//! The items' files as one ZIP, with a folder for each item.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;

use anyhow::Result;
use moratus_batches::ItemState;
use moratus_core::file_name::file_name;
use moratus_store::Services;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// What the function's disk holds, and S3 copies in one request.
const MAX_BYTES: u64 = 3 << 30;
const NOTE: &str = "Left out.txt";

pub struct Archive {
    zip: ZipWriter<File>,
    /// Each name in lower case, as many disks see it, and how often it was asked for.
    taken: HashMap<String, u32>,
    bytes: u64,
    left_out: Vec<String>,
}

/// Documents and media are compressed already.
fn stored() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
}

impl Archive {
    pub fn new() -> Result<Archive> {
        Ok(Archive {
            zip: ZipWriter::new(tempfile::tempfile()?),
            taken: HashMap::from([(NOTE.to_lowercase(), 1)]),
            bytes: 0,
            left_out: Vec::new(),
        })
    }

    /// Gives the path of each of the item's files.
    pub async fn add(&mut self, services: &Services, state: &ItemState) -> Result<Vec<String>> {
        let files = state.result.as_ref().map(|result| &result.files);
        let (Some(run), Some(files)) = (&state.run, files.filter(|files| !files.is_empty())) else {
            return Ok(Vec::new());
        };
        let is_deleted = services.store.chat(&run.chat).await?.is_none();
        let folder = self.unique(file_name(&state.item.id, "").trim_end_matches('.'), "");
        let mut paths = Vec::new();
        for (file, key) in files {
            let (stem, extension) = file
                .name
                .split_at(file.name.rfind('.').unwrap_or(file.name.len()));
            let path = self.unique(&format!("{folder}/{stem}"), extension);
            if is_deleted {
                self.left_out.push(format!("{path}: its chat was deleted"));
            } else if self.bytes + file.size > MAX_BYTES {
                self.left_out.push(format!(
                    "{path}: the archive is full; get /v1/files/{}",
                    file.id
                ));
            } else {
                self.bytes += file.size;
                self.zip.start_file(&path, stored())?;
                let mut object = services.bucket.stream(key).await?;
                while let Some(piece) = object.try_next().await? {
                    self.zip.write_all(&piece)?;
                }
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// `None` if no item made a file.
    pub fn finish(mut self) -> Result<Option<File>> {
        if !self.left_out.is_empty() {
            self.zip.start_file(NOTE, stored())?;
            self.zip.write_all(self.left_out.join("\r\n").as_bytes())?;
        }
        let has_any = self.taken.len() > 1;
        Ok(Some(self.zip.finish()?).filter(|_| has_any))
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
