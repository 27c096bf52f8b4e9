//! Puts the bulk of an executor's output in the bucket.

use std::mem::take;

use anyhow::Result;
use futures::future::{OptionFuture, try_join_all};
use moratus_core::decide::{Citations, Outcome};
use moratus_core::fact::{StoredFile, StoredImage, StoredResult};
use moratus_core::ids::ChatId;
use moratus_core::output::{File, StoredText, TableInfo};
use moratus_store::bucket::Bucket;
use moratus_store::{Home, MAX_LOGGED_CONTENT_BYTES, StoredPage};
use serde_json::json;

use crate::attempt::Attempt;
use crate::output::{NewFile, NewImage, ToolOutput, UploadedFile, WholeText};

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
        let mut files = Vec::from_iter(self.uploads.into_iter().map(UploadedFile::stored));
        for file in self.files {
            files.push(file.store(bucket, chat).await?);
        }
        for (listed, file) in files {
            output.files.get_or_insert_default().push(listed);
            stored.files.push(file);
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

impl NewFile {
    async fn store(self, bucket: &Bucket, chat: &ChatId) -> Result<(File, StoredFile)> {
        let listed = File {
            id: String::new(),
            name: self.name,
            media_type: self.media_type,
            size: self.bytes.len() as u64,
            figures: self.figure_counts,
            pages: self.pages,
        };
        let source = self.source.as_ref().map(serde_json::to_string);
        let source = source.transpose()?;
        let put = |text: Option<String>| async move {
            OptionFuture::from(text.map(|text| bucket.put(chat, text.into())))
                .await
                .transpose()
        };
        let (key, preview, source, figures) = tokio::try_join!(
            bucket.put(chat, self.bytes),
            put(self.preview),
            put(source),
            put(self.figures)
        )?;
        Ok((
            listed,
            StoredFile {
                key,
                preview,
                source,
                figures,
            },
        ))
    }
}

impl UploadedFile {
    fn stored(self) -> (File, StoredFile) {
        let listed = File {
            id: String::new(),
            name: self.name,
            media_type: self.media_type.to_owned(),
            size: self.upload.size,
            figures: None,
            pages: None,
        };
        (
            listed,
            StoredFile {
                key: self.upload.key,
                ..StoredFile::default()
            },
        )
    }
}
