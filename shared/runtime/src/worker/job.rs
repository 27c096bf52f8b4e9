//! What an executor may know of its run, and its way to show progress.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::Stream;
use moratus_core::decide::{Progress, Report};
use moratus_core::draft::Draft;
use moratus_core::locale::Locale;
use moratus_core::output::{Source, StoredText};
use moratus_core::problem::Problem;

use super::{Attempt, Setback};
use crate::upload::Upload;

pub struct Job<'a>(pub(super) &'a Attempt);

impl Job<'_> {
    pub fn locale(&self) -> Locale {
        self.0.run.options.locale
    }

    /// Progress is a courtesy, so a failure to log it does not fail the call.
    pub async fn progress(&self, fraction: impl Into<Option<f64>>, detail: String) {
        let fraction = fraction.into();
        let report = Report::Progress(Progress { fraction, detail });
        if let Err(error) = self.0.report(report).await {
            tracing::warn!(error = format!("{error:#}"), "progress was not logged");
        }
    }

    /// Stores a file that is too large to hold, for a product's `uploads`.
    pub async fn upload(
        &self,
        pieces: impl Stream<Item = Result<Bytes, Setback>>,
    ) -> Result<Upload, Setback> {
        let Attempt { run, services, .. } = self.0;
        services.bucket.upload(&run.id.chat, pieces).await
    }

    /// The chat's sources that have these numbers.
    pub async fn sources(&self, numbers: &BTreeSet<u32>) -> Result<Vec<Source>> {
        self.0
            .services
            .store
            .sources(&self.0.run, numbers, &[])
            .await
    }

    pub async fn source_at(&self, url: &str) -> Result<Option<Source>> {
        let Attempt { run, services, .. } = self.0;
        Ok(services
            .store
            .sources(run, &BTreeSet::new(), &[url])
            .await?
            .pop())
    }

    /// One of the owner's files, unless it is larger than `max_bytes`.
    pub async fn file(&self, id: &str, max_bytes: u64) -> Result<Option<Bytes>> {
        let Attempt { run, services, .. } = self.0;
        match services.file(run.id.chat.owner(), id).await? {
            Some((file, stored)) if file.size <= max_bytes => {
                Ok(Some(services.bucket.get(&stored.key).await?))
            }
            _ => Ok(None),
        }
    }

    pub async fn draft(&self, file_id: &str) -> Result<Result<Draft, Problem>> {
        self.0
            .services
            .draft(self.0.run.id.chat.owner(), file_id)
            .await
    }

    pub async fn text(&self, stored: &StoredText) -> Result<String> {
        let texts = self.0.services.bucket.texts(&stored.key).await?;
        texts
            .into_iter()
            .nth(stored.index)
            .context("a stored text is missing")
    }

    /// Each source's title, snippets and text, by its number.
    pub async fn all_seen_of(&self, sources: &[Source]) -> Result<BTreeMap<u32, String>> {
        let (mut seen, mut lists) = (BTreeMap::new(), BTreeMap::new());
        for source in sources {
            let mut parts = vec![source.title.clone()];
            parts.extend_from_slice(&source.snippets);
            if let Some(StoredText { key, index }) = &source.text {
                if !lists.contains_key(key) {
                    lists.insert(key, self.0.services.bucket.texts(key).await?);
                }
                parts.extend(
                    lists
                        .get_mut(key)
                        .and_then(|texts| texts.get_mut(*index))
                        .map(std::mem::take),
                );
            }
            seen.insert(source.source, parts.join("\n\n"));
        }
        Ok(seen)
    }
}
