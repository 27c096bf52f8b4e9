//! All that a chat has to hold a figure against: what it read, and what its user said.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::ids::ChatId;
use moratus_core::output::{Source, SourceKind};
use moratus_core::run::Run;

use crate::store::Store;

const READS_AT_ONCE: usize = 8;
/// How far back the user's own numbers are looked for.
const EARLIER_RUNS: usize = 20;

/// How many of its latest sources a number is looked for in, if nothing is cited for it.
const LATEST_SOURCES: usize = 40;
/// And how many of those that its researchers cited or read.
const NOTED_SOURCES: usize = 160;

/// What figures are held against.
#[derive(Default)]
pub struct Seen {
    pub sources: Vec<Source>,
    pub texts: BTreeMap<u32, String>,
    pub users_words: String,
}

impl Store {
    /// The `cited` sources, and the chat's latest under the other numbers.
    pub async fn seen(&self, run: &Run, cited: Vec<Source>) -> Result<Seen> {
        let (mut sources, users_words) =
            tokio::try_join!(self.latest_sources(run), self.users_words(run))?;
        sources.retain(|latest| cited.iter().all(|it| it.source != latest.source));
        sources.extend(cited);
        let texts = self.seen_of(&run.id.chat, &sources).await?;
        Ok(Seen {
            sources,
            texts,
            users_words,
        })
    }

    /// A document that another chat made points at that chat's texts.
    async fn texts_if_kept(&self, chat: &ChatId, key: &str) -> Result<Vec<String>> {
        let home = key
            .split_once('/')
            .and_then(|it| ChatId::parse(chat.owner(), it.0));
        match home.filter(|it| it != chat) {
            Some(other) if self.chat(&other).await?.is_none() => Ok(Vec::new()),
            _ => self.texts(chat.owner(), key).await,
        }
    }

    /// Each source's title, snippets and text, by its number. It is empty for what a model wrote, and
    /// missing for what has been deleted.
    async fn seen_of(&self, chat: &ChatId, sources: &[Source]) -> Result<BTreeMap<u32, String>> {
        let keys = BTreeSet::from_iter(
            sources
                .iter()
                .flat_map(|it| it.text.iter().chain(&it.other_texts))
                .map(|it| it.key.clone()),
        );
        let reads = stream::iter(keys)
            .map(|key| async move { anyhow::Ok((self.texts_if_kept(chat, &key).await?, key)) });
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
            let mut texts = Vec::from_iter(text);
            for stored in &source.other_texts {
                let other = lists.get(&stored.key).and_then(|it| it.get(stored.index));
                texts.extend(
                    other
                        .filter(|it| !stored.is_by_model && !texts.contains(it))
                        .cloned(),
                );
            }
            // A calculation's title is the model's own words.
            let title = (source.kind != SourceKind::Calculation).then(|| source.title.clone());
            let parts = title
                .into_iter()
                .chain(source.snippets.iter().cloned())
                .chain(texts);
            Some((source.source, Vec::from_iter(parts).join("\n\n")))
        });
        Ok(seen.collect())
    }

    async fn latest_sources(&self, run: &Run) -> Result<Vec<Source>> {
        let all = self.source_numbers(run).await?;
        // An attachment that was read again has an old number.
        let own = run
            .sources
            .values()
            .filter(|it| it.text.is_some())
            .map(|it| it.source)
            .rev()
            .take(LATEST_SOURCES);
        // Researchers read more than one context holds, and a figure may come from any of their notes.
        let results = run.calls().filter_map(|call| call.result.as_ref());
        let noted = results.flat_map(|it| it.sources.iter().flatten().map(|it| it.source));
        let latest = all.into_iter().rev().take(LATEST_SOURCES);
        let numbers = own.chain(latest).chain(noted.rev().take(NOTED_SOURCES));
        self.sources(run, &numbers.collect(), &[]).await
    }

    /// The chat's latest questions, and the caller's instructions. A child's question is a model's.
    async fn users_words(&self, run: &Run) -> Result<String> {
        let starter = self.parent_of_child(run).await?;
        let run = starter.as_deref().unwrap_or(run);
        let mut words = Vec::from_iter(
            [run.input(), run.options.instructions.as_deref()]
                .into_iter()
                .flatten()
                .map(str::to_owned),
        );
        words.extend(self.bucket.imported_questions(run).await?);
        let mut parent = run.parent();
        for _ in 0..EARLIER_RUNS {
            let Some(id) = parent else { break };
            let earlier = self.digest(&id).await?;
            words.extend(earlier.input().map(str::to_owned));
            words.extend(self.bucket.imported_questions(&earlier).await?);
            parent = earlier.parent();
        }
        Ok(words.join("\n\n"))
    }
}
