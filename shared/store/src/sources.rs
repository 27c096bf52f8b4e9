//! The sources of a run's ancestors. A run starts with a small index that says which run holds
//! each, so that no step has to read the whole chat.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::decide::Citations;
use moratus_core::json::digest;
use moratus_core::output::{Body, Source, page_address};
use moratus_core::run::Run;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::store::Store;
use crate::table::Key;

const RUNS_AT_ONCE: usize = 16;
/// A collision costs one needless read.
const HASH_CHARS: usize = 8;

/// By source number: a hash of the address, and the latest run that had it.
#[derive(Default, Serialize, Deserialize)]
struct SourceIndex(BTreeMap<u32, (String, u32)>);

/// Format 2 has a row for each source in place of the index.
#[derive(Deserialize)]
struct SourceRow {
    source: u32,
    url: String,
    indexed_run: u32,
}

fn hash(url: &str) -> String {
    digest(&page_address(url).into())[..HASH_CHARS].to_owned()
}

impl Store {
    /// The index for a run that goes on from `previous`, in a chat that has numbered `count` sources.
    pub async fn source_index_after(
        &self,
        previous: Option<&Run>,
        count: u32,
    ) -> Result<Option<Body>> {
        let Some(previous) = previous.filter(|it| it.source_count() > 0) else {
            return Ok((count > 0).then(|| Body::Inline(json!({}))));
        };
        let inherited = &previous.options.source_index;
        if previous.sources.is_empty() && inherited.is_some() {
            return Ok(inherited.clone());
        }
        let mut index = self.source_index(previous).await?;
        for (number, source) in &previous.sources {
            let entry = (hash(&source.url), previous.id.number);
            index.0.insert(*number, entry);
        }
        let body = self.bucket.keep(&previous.id.chat, json!(index)).await?;
        Ok(Some(body))
    }

    async fn source_index(&self, run: &Run) -> Result<SourceIndex> {
        if let Some(body) = &run.options.source_index {
            return Ok(serde_json::from_value(self.bucket.open(body).await?)?);
        }
        if run.options.earlier_sources == 0 {
            return Ok(SourceIndex::default());
        }
        let first = Key::in_chat(&run.id.chat, "source#");
        let rows: Vec<SourceRow> = self
            .table
            .all(self.table.between(&first, "source$"))
            .await?;
        let entry = |row: SourceRow| (row.source, (hash(&row.url), row.indexed_run));
        let earlier = rows
            .into_iter()
            .filter(|row| row.source <= run.options.earlier_sources);
        Ok(SourceIndex(earlier.map(entry).collect()))
    }

    /// Those that the run can cite: its own and its ancestors'. A child has its parent's.
    pub async fn source_numbers(&self, run: &Run) -> Result<BTreeSet<u32>> {
        let parent = self.parent_of_child(run).await?;
        let run = parent.as_deref().unwrap_or(run);
        let earlier = self.source_index(run).await?.0.into_keys();
        Ok(earlier.chain(run.sources.keys().copied()).collect())
    }

    /// The chat's sources that have one of these numbers or addresses.
    pub async fn sources(
        &self,
        run: &Run,
        numbers: &BTreeSet<u32>,
        urls: &[&str],
    ) -> Result<Vec<Source>> {
        if numbers.is_empty() && urls.is_empty() {
            return Ok(Vec::new());
        }
        // The parent holds all that its children have seen, but a sibling may have read a page since.
        if let Some(parent) = self.parent_of_child(run).await? {
            let shared = Box::pin(self.sources(&parent, numbers, urls)).await?;
            let own = |it: &Source| run.sources.get(&it.source).filter(|it| it.text.is_some());
            return Ok(shared
                .into_iter()
                .map(|it| own(&it).map_or(it, |own| Source::clone(own)))
                .collect());
        }
        let addresses: HashSet<&str> = urls.iter().map(|url| page_address(url)).collect();
        let hashes: HashSet<String> = addresses.iter().map(|url| hash(url)).collect();
        let mut holders = BTreeMap::<u32, Vec<u32>>::new();
        for (number, (hash, holder)) in self.source_index(run).await?.0 {
            let may_match = numbers.contains(&number) || hashes.contains(&hash);
            if may_match && !run.sources.contains_key(&number) {
                holders.entry(holder).or_default().push(number);
            }
        }
        let reads = stream::iter(holders).map(|(holder, numbers)| async move {
            let holder = self.digest(&run.id.chat.run(holder)).await?;
            let held = numbers.iter().filter_map(|it| holder.sources.get(it));
            anyhow::Ok(Vec::from_iter(held.cloned()))
        });
        let earlier = reads.buffered(RUNS_AT_ONCE).try_concat().await?;
        let candidates = run.sources.values().chain(&earlier);
        let mut found: Vec<Source> = candidates
            .filter(|it| numbers.contains(&it.source) || addresses.contains(page_address(&it.url)))
            .map(|source| Source::clone(source))
            .collect();
        found.sort_by_key(|source| source.source);
        Ok(found)
    }

    pub async fn citations(
        &self,
        run: &Run,
        numbers: BTreeSet<u32>,
        urls: &[&str],
    ) -> Result<Citations> {
        let earlier = self.sources(run, &numbers, urls).await?;
        Ok(Citations { numbers, earlier })
    }
}
