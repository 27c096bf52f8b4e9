//! What an executor returns, and how its bulk gets from there to the bucket.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use futures::future::{OptionFuture, try_join_all};
use moratus_core::decide::{Citations, Outcome, Progress};

use moratus_core::fact::{Calculation, StoredFile, StoredImage, StoredResult};
use moratus_core::output::{File, Output, StoredText, TableInfo};

use moratus_store::bucket::Bucket;
use moratus_store::streaming::Streamed;
use moratus_store::{Home, MAX_LOGGED_CONTENT_BYTES, StoredPage};
use moratus_tools::DocumentSource;
use serde_json::{Value, json};

use crate::attempt::Attempt;

pub enum ToolResult {
    Done(ToolOutput),
    /// A provider is working on it. `run` is called again after `pause`.
    Wait {
        /// The job's id, given once, when the provider has taken it.
        ticket: Option<Value>,
        /// `None` leaves the row as it is.
        progress: Option<Progress>,
        pause: Duration,
    },
    /// It was not sent, since it has come to need approval. `run` is called again if it gets that.
    Ask {
        arguments: Value,
        wait: Duration,
    },
    /// It has certainly had no effect, so `run` is called again after `pause`.
    NotSent {
        pause: Duration,
    },
}

#[derive(Default)]
pub struct ToolOutput {
    /// Source numbers and `files` are filled in afterwards.
    pub output: Output,
    /// One for each page of `output` that was read, or for a calculation.
    pub whole_texts: Vec<WholeText>,
    pub images: Vec<NewImage>,
    /// Makes the result a source.
    pub calculation: Option<Calculation>,
    /// The key of the object that the texts, images and rows come from. If that is an upload's, they
    /// are deleted with it.
    pub made_from: Option<String>,
    pub files: Vec<NewFile>,
    pub uploads: Vec<UploadedFile>,
    pub cited: BTreeSet<u32>,
}

pub enum WholeText {
    New {
        /// `None` if the page's `text` is all of it.
        text: Option<String>,
        /// Its tables, as SQL has them.
        tables: Option<Bytes>,
        is_by_model: bool,
    },
    AlreadyStored(StoredText),
}

pub struct NewImage {
    pub media_type: &'static str,
    pub bytes: Bytes,
    pub page: Option<u32>,
}

#[derive(Default)]
pub struct NewFile {
    pub name: String,
    pub media_type: String,
    pub bytes: Bytes,
    /// A self-contained HTML page.
    pub preview: Option<String>,
    pub source: Option<DocumentSource>,
    pub pages: Option<u32>,
    /// The count of each status.
    pub figure_counts: Option<BTreeMap<String, u32>>,
    /// As a JSON list.
    pub figures: Option<String>,
}

pub struct UploadedFile {
    pub name: String,
    pub media_type: &'static str,
    pub upload: Streamed,
}

impl WholeText {
    /// `returned` is the key of the list of pages, in which this one has `index`.
    async fn store(
        self,
        bucket: &Bucket,
        home: &Home,
        returned: &str,
        index: usize,
        described: Vec<TableInfo>,
    ) -> Result<StoredText> {
        let (text, tables, is_by_model) = match self {
            WholeText::AlreadyStored(stored) => return Ok(stored),
            WholeText::New {
                text,
                tables,
                is_by_model,
            } => (text, tables, is_by_model),
        };
        let whole = async {
            anyhow::Ok(match text {
                Some(text) => (
                    bucket
                        .put_pages(home, &[StoredPage::new(text, described)])
                        .await?,
                    0,
                ),
                None => (returned.to_owned(), index),
            })
        };
        let tables = OptionFuture::from(tables.map(|image| bucket.put_in(home, image)));
        let ((key, index), tables) = tokio::try_join!(whole, async { tables.await.transpose() })?;
        Ok(StoredText {
            key,
            index,
            tables,
            is_by_model,
        })
    }
}

impl NewImage {
    async fn store(self, bucket: &Bucket, home: &Home) -> Result<StoredImage> {
        Ok(StoredImage {
            key: bucket.put_in(home, self.bytes).await?,
            media_type: self.media_type.to_owned(),
            page: self.page,
        })
    }
}

impl From<Output> for ToolOutput {
    fn from(output: Output) -> ToolOutput {
        ToolOutput {
            output,
            ..ToolOutput::default()
        }
    }
}

impl ToolOutput {
    /// Puts the texts and files in the bucket, and returns the small rest for the log.
    pub(crate) async fn store(self, attempt: &Attempt) -> Result<Outcome> {
        let Attempt { run, services, .. } = attempt;
        let (chat, bucket) = (&run.id.chat, &services.bucket);
        let (mut output, mut stored) = (self.output, StoredResult::default());
        let home = Home::beside(chat, self.made_from.as_deref().unwrap_or_default());
        let mut described =
            Vec::from_iter(output.read_pages().map(|it| it.tables.clone())).into_iter();
        let pages = output.read_pages_mut().map(|page| {
            StoredPage::new(page.text.take().unwrap_or_default(), take(&mut page.tables))
        });
        let pages = Vec::from_iter(pages);
        if !pages.is_empty() {
            stored.texts = Some(bucket.put_pages(&home, &pages).await?);
        }
        let returned = stored.texts.clone().unwrap_or_default();
        let copies = self.whole_texts.into_iter().enumerate();
        stored.copies = try_join_all(copies.map(|(index, whole)| {
            whole.store(
                bucket,
                &home,
                &returned,
                index,
                described.next().unwrap_or_default(),
            )
        }))
        .await?;
        stored.images = try_join_all(
            self.images
                .into_iter()
                .map(|image| image.store(bucket, &home)),
        )
        .await?;
        stored.calculation = self.calculation;
        if let Some(rows) = &mut output.rows {
            stored.rows = Some(bucket.put_in(&home, json!(rows).to_string().into()).await?);
            let mut bytes = 0;
            rows.retain(|row| {
                bytes += json!(row).to_string().len();
                bytes <= MAX_LOGGED_CONTENT_BYTES
            });
        }
        stored.content = bucket.put_content(chat, &mut output).await?;
        let mut list = |name, media_type: &str, size, figures, pages| {
            let media_type = media_type.to_owned();
            output.files.get_or_insert_default().push(File {
                id: String::new(),
                name,
                media_type,
                size,
                figures,
                pages,
            });
        };
        for file in self.uploads {
            list(file.name, file.media_type, file.upload.size, None, None);
            stored.files.push(StoredFile {
                key: file.upload.key,
                ..StoredFile::default()
            });
        }
        for file in self.files {
            list(
                file.name,
                &file.media_type,
                file.bytes.len() as u64,
                file.figure_counts,
                file.pages,
            );
            let source = file
                .source
                .as_ref()
                .map(serde_json::to_string)
                .transpose()?;
            let put = |text: Option<String>| async move {
                OptionFuture::from(text.map(|text| bucket.put(chat, text.into())))
                    .await
                    .transpose()
            };
            let (key, preview, source, figures) = tokio::try_join!(
                bucket.put(chat, file.bytes),
                put(file.preview),
                put(source),
                put(file.figures)
            )?;
            stored.files.push(StoredFile {
                key,
                preview,
                source,
                figures,
            });
        }
        let urls: Vec<&str> = output.urls().collect();
        let citations = match run.is_child() {
            true => Citations {
                numbers: self.cited,
                earlier: services.store.share_sources(run, &output, &stored).await?,
            },
            false => services.store.citations(run, self.cited, &urls).await?,
        };
        Ok(Outcome::Result {
            output,
            stored,
            citations,
        })
    }
}
