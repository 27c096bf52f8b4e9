//! What an executor returns, and how its bulk gets from there to the bucket.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use futures::future::OptionFuture;
use moratus_core::decide::{Outcome, Progress};
use moratus_core::event::MAX_ARGUMENT_CHARS;
use moratus_core::fact::{StoredFile, StoredResult};
use moratus_core::output::{Block, Body, File, Output, StoredText};
use moratus_core::text::shorten;
use moratus_store::upload::Upload;
use moratus_tools::DocumentSource;
use serde_json::{Value, json};

use crate::attempt::Attempt;

/// Of more than this, the event has only the start.
const MAX_LOGGED_CONTENT_BYTES: usize = 4096;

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
    /// One for each page of `output` that was read.
    pub whole_texts: Vec<WholeText>,
    pub files: Vec<NewFile>,
    pub uploads: Vec<UploadedFile>,
    pub cited: BTreeSet<u32>,
}

pub enum WholeText {
    /// The page's `text` is all of it.
    Returned,
    Longer(String),
    AlreadyStored(StoredText),
}

pub struct NewFile {
    pub name: String,
    pub media_type: String,
    pub bytes: Bytes,
    /// A self-contained HTML page.
    pub preview: Option<String>,
    pub source: Option<DocumentSource>,
}

pub struct UploadedFile {
    pub name: String,
    pub media_type: &'static str,
    pub upload: Upload,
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
        let texts: Vec<String> = output
            .read_pages_mut()
            .map(|page| page.text.take().unwrap_or_default())
            .collect();
        if !texts.is_empty() {
            let key = bucket.put_texts(chat, &texts).await?;
            for (index, whole) in self.whole_texts.into_iter().enumerate() {
                stored.copies.push(match whole {
                    WholeText::Returned => StoredText {
                        key: key.clone(),
                        index,
                    },
                    WholeText::Longer(text) => StoredText {
                        key: bucket.put_texts(chat, &[text]).await?,
                        index: 0,
                    },
                    WholeText::AlreadyStored(text) => text,
                });
            }
            stored.texts = Some(key);
        }
        let said = json!([output.content, output.structured_content]).to_string();
        if said.len() > MAX_LOGGED_CONTENT_BYTES {
            stored.content = Some(Body::Stored(bucket.put(chat, said.into()).await?));
            let text = shorten(&output.text(), MAX_ARGUMENT_CHARS);
            (output.content, output.structured_content) = (Some(vec![Block::Text { text }]), None);
        }
        let mut list = |name, media_type: &str, size| {
            output.files.get_or_insert_default().push(File {
                id: String::new(),
                name,
                media_type: media_type.to_owned(),
                size,
            });
        };
        for file in self.uploads {
            list(file.name, file.media_type, file.upload.size);
            stored.files.push(StoredFile {
                key: file.upload.key,
                preview: None,
                source: None,
            });
        }
        for file in self.files {
            list(file.name, &file.media_type, file.bytes.len() as u64);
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
            let (key, preview, source) =
                tokio::try_join!(bucket.put(chat, file.bytes), put(file.preview), put(source))?;
            stored.files.push(StoredFile {
                key,
                preview,
                source,
            });
        }
        let urls: Vec<&str> = output.urls().collect();
        let citations = services.store.citations(run, self.cited, &urls).await?;
        Ok(Outcome::Result {
            output,
            stored,
            citations,
        })
    }
}
