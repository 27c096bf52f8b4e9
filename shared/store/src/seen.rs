//! All that a chat has to hold a figure against: what it read, and what its user said.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::ids::Owner;
use moratus_core::output::{Source, SourceKind};
use moratus_core::run::Run;

use crate::store::Store;

const READS_AT_ONCE: usize = 8;
/// How far back the user's own numbers are looked for.
const EARLIER_RUNS: usize = 20;

impl Store {
    /// Each source's title, snippets and text, by its number. It is empty for what a model wrote, and
    /// missing for an upload that has been deleted.
    pub async fn seen_of(
        &self,
        owner: &Owner,
        sources: &[Source],
    ) -> Result<BTreeMap<u32, String>> {
        let keys = BTreeSet::from_iter(
            sources
                .iter()
                .filter_map(|it| Some(it.text.as_ref()?.key.clone())),
        );
        let reads = stream::iter(keys)
            .map(|key| async move { anyhow::Ok((self.texts(owner, &key).await?, key)) });
        let reads = reads
            .buffer_unordered(READS_AT_ONCE)
            .map_ok(|(texts, key)| (key, texts));
        let mut lists: HashMap<String, Vec<String>> = reads.try_collect().await?;
        let seen = sources.iter().filter_map(|source| {
            let text = match &source.text {
                Some(stored) if stored.is_by_model => return Some((source.source, String::new())),
                Some(stored) => Some(std::mem::take(
                    lists.get_mut(&stored.key)?.get_mut(stored.index)?,
                )),
                None => None,
            };
            // A calculation's title is the model's own words.
            let title = (source.kind != SourceKind::Calculation).then(|| source.title.clone());
            let parts = title
                .into_iter()
                .chain(source.snippets.iter().cloned())
                .chain(text);
            Some((source.source, Vec::from_iter(parts).join("\n\n")))
        });
        Ok(seen.collect())
    }

    /// The chat's latest sources, up to `count`.
    pub async fn latest_sources(&self, run: &Run, count: usize) -> Result<Vec<Source>> {
        // An attachment that was read again has an old number.
        let own = run
            .sources
            .values()
            .filter(|it| it.text.is_some())
            .map(|it| it.source)
            .rev()
            .take(count);
        let numbers = own.chain((1..=run.source_count()).rev().take(count));
        self.sources(run, &numbers.collect(), &[]).await
    }

    /// The chat's latest questions, and the caller's instructions.
    pub async fn users_words(&self, run: &Run) -> Result<String> {
        let mut words = Vec::from_iter(
            [run.input(), run.options.instructions.as_deref()]
                .into_iter()
                .flatten()
                .map(str::to_owned),
        );
        let mut parent = run.parent();
        for _ in 0..EARLIER_RUNS {
            let Some(id) = parent else { break };
            let earlier = self.digest(&id).await?;
            words.extend(earlier.input().map(str::to_owned));
            parent = earlier.parent();
        }
        Ok(words.join("\n\n"))
    }
}
