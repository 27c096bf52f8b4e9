//! All that a chat has to hold a figure against: what it read, and what its user said.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::ids::ChatId;
use moratus_core::options::Role;
use moratus_core::output::{Source, SourceKind};
use moratus_core::run::{Call, Run};

use crate::echoes::Sent;
use crate::store::Store;

const READS_AT_ONCE: usize = 8;
/// Of the results of the caller's functions and of apps.
const LATEST_RESULTS: usize = 40;

/// How many of its latest sources a number is looked for in, if nothing is cited for it.
const LATEST_SOURCES: usize = 40;
/// And how many of those that its researchers cited or read.
const NOTED_SOURCES: usize = 160;

/// What figures are held against.
#[derive(Default)]
pub struct Seen {
    pub sources: Vec<Source>,
    pub texts: BTreeMap<u32, String>,
    /// What the user said, and what the caller's functions returned.
    pub users_words: String,
}

impl Store {
    /// The `cited` sources, and the chat's latest under the other numbers.
    pub async fn seen(&self, run: &Run, cited: Vec<Source>) -> Result<Seen> {
        let line = self.line_of(run).await?;
        let (mut sources, users_words) =
            tokio::try_join!(self.latest_sources(run, &line), self.users_words(&line))?;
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
        let lists: HashMap<String, Vec<String>> = reads.try_collect().await?;
        let seen = sources.iter().filter_map(|source| {
            let text = match &source.text {
                Some(stored) if stored.is_by_model => return Some((source.source, String::new())),
                // Two may share a text, as when a document from another chat cites an upload of this one.
                Some(stored) => Some(lists.get(&stored.key)?.get(stored.index)?),
                None => None,
            };
            let mut texts = Vec::from_iter(text);
            for stored in &source.other_texts {
                let other = lists.get(&stored.key).and_then(|it| it.get(stored.index));
                texts.extend(other.filter(|it| !stored.is_by_model && !texts.contains(it)));
            }
            // A calculation's title is the model's own words.
            let title = (source.kind != SourceKind::Calculation).then_some(&source.title);
            let parts = title
                .into_iter()
                .chain(&source.snippets)
                .chain(texts)
                .map(String::as_str);
            Some((source.source, Vec::from_iter(parts).join("\n\n")))
        });
        Ok(seen.collect())
    }

    async fn latest_sources(&self, run: &Run, line: &[Arc<Run>]) -> Result<Vec<Source>> {
        let all = self.source_numbers(run).await?;
        // Searches number many sources that nobody reads, which must not crowd out those that were.
        let runs = [run].into_iter().chain(line.iter().map(|it| &**it));
        let (mut read, mut files) = (BTreeSet::new(), BTreeSet::new());
        for source in runs.flat_map(|it| it.sources.values().rev()) {
            let latest = match source.kind {
                SourceKind::File => &mut files,
                _ => &mut read,
            };
            if source.text.is_some() && latest.len() < LATEST_SOURCES {
                latest.insert(source.source);
            }
        }
        let own = read.into_iter().chain(files);
        // Researchers read more than one context holds, and a figure may come from any of their notes.
        let calls = line.iter().rev().flat_map(|it| it.calls());
        let results = calls.filter_map(|call| call.result.as_ref());
        let noted = results.flat_map(|it| it.sources.iter().flatten().map(|it| it.source));
        let latest = all.into_iter().rev().take(LATEST_SOURCES);
        let numbers = own.chain(latest).chain(noted.rev().take(NOTED_SOURCES));
        self.sources(run, &numbers.collect(), &[]).await
    }

    async fn users_words(&self, line: &[Arc<Run>]) -> Result<String> {
        let instructions = line.first().and_then(|it| it.options.instructions.clone());
        let (mut words, mut results) = (Vec::new(), Vec::new());
        let calls = line.iter().flat_map(|it| it.calls());
        let mut later = calls.filter(|it| gives_users_data(it)).count();
        // From the oldest on, since one function may give back what another was sent.
        let mut sent = Sent::default();
        for run in line.iter().rev() {
            for message in self.bucket.history(run).await? {
                for call in message.calls {
                    sent.add(&call.arguments.to_string());
                    results.push(sent.left_out_of(&call.result));
                }
                words.extend((message.role == Role::User).then_some(message.content));
            }
            words.extend(run.input().map(str::to_owned));
            for call in run.calls().filter(|it| gives_users_data(it)) {
                sent.add(&self.bucket.whole_arguments(call).await?.to_string());
                later -= 1;
                if later < LATEST_RESULTS {
                    let result = self.whole_result(run.id.chat.owner(), call).await?;
                    let returned = result.filter(|it| it.error.is_none());
                    results.extend(returned.map(|it| sent.left_out_of(&it.text())));
                }
            }
        }
        // A check reads only so many numbers, so the latest come first.
        let latest = instructions
            .into_iter()
            .chain(words.into_iter().rev())
            .chain(results.into_iter().rev());
        Ok(Vec::from_iter(latest).join("\n\n"))
    }
}

fn gives_users_data(call: &Call) -> bool {
    call.is_function() || moratus_tools::app_of(&call.name).is_some()
}
