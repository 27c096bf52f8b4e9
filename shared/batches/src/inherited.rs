//! What a retry or a rerun takes over from the batch before it. It keeps its own copy, so the
//! earlier batches can be deleted.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::json::digest;
use moratus_sheet::Item;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::changes::Values;
use crate::handle::Batches;
use crate::item::ItemState;
use crate::plan::{ITEMS_PER_PAGE, Plan};
use crate::state::{Batch, Lineage};

const AT_ONCE: usize = 8;
const REQUESTS_PER_PART: usize = 100;
/// More than one, since the latest may be deleted.
const RERUNS_NOTED: usize = 10;
/// Past this, the requests that have longest been off the list are forgotten.
const MAX_REMEMBERED: usize = 3 * moratus_sheet::MAX_ITEMS;

/// Keys in the bucket.
#[derive(Default, Serialize, Deserialize)]
struct Inherited {
    /// Of a retry: the whole list, in pages of [`Carried`].
    rows: Vec<String>,
    /// The parts of a [`History`], by the digest of a request.
    history: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Carried {
    Kept(Box<ItemState>),
    /// It is run again, as the retry's item at this place.
    Retried(usize),
}

/// By the digest of a request: its values, and for how many batches it has been off the list.
type History = HashMap<String, (Values, u32)>;

/// A request that is on the list twice may get two answers, so its later rows go by their ids too.
fn keys_of(item: &Item) -> [String; 2] {
    [json!(item.input), json!([item.input, item.id])].map(|it| digest(&it))
}

fn part_of(request_digest: &str, parts: usize) -> usize {
    let start = request_digest
        .get(..6)
        .and_then(|it| usize::from_str_radix(it, 16).ok());
    start.unwrap_or(0) % parts.max(1)
}

impl Batches {
    /// Gives the key of what `batch` has taken from `earlier`: all that has been found so far.
    pub async fn inherit(&self, batch: &Batch, earlier: &Batch) -> Result<String> {
        let (plan, theirs) = (self.plan(earlier).await?, self.inherited(earlier).await?);
        let parts =
            stream::iter(theirs.history).map(|key| async move { self.json::<History>(&key).await });
        let parts: Vec<History> = parts.buffered(AT_ONCE).try_collect().await?;
        let mut history = History::from_iter(parts.into_iter().flatten());
        let (mut own, mut retried) = (Inherited::default(), 0..);
        let mut seen = HashSet::new();
        let is_retry = batch.lineage.retry_of.is_some();
        history
            .values_mut()
            .for_each(|it| it.1 += u32::from(!is_retry));
        for page in 0..self.row_pages(earlier).await? {
            let rows = self.rows(earlier, &plan, page).await?;
            if is_retry {
                let rows = rows.into_iter().map(|row| match row.can_be_retried() {
                    true => Carried::Retried(retried.next().unwrap_or_default()),
                    false => Carried::Kept(row.into()),
                });
                let json = json!(Vec::from_iter(rows)).to_string();
                own.rows
                    .push(self.bucket.put(&batch.id.0, json.into()).await?);
                continue;
            }
            for row in rows {
                let [request, of_row] = keys_of(&row.item);
                let key = if seen.insert(request.clone()) {
                    request
                } else {
                    of_row
                };
                let (values, absences) = history.entry(key).or_default();
                row.result
                    .and_then(|it| it.findings())
                    .iter()
                    .for_each(|it| values.update(it));
                *absences = 0;
            }
        }
        own.history = self.put_history(batch, history).await?;
        self.bucket
            .put(&batch.id.0, json!(own).to_string().into())
            .await
    }

    async fn put_history(&self, batch: &Batch, history: History) -> Result<Vec<String>> {
        let mut requests = Vec::from_iter(history);
        requests.sort_by_key(|(_, (_, absences))| *absences);
        requests.truncate(MAX_REMEMBERED);
        let count = requests.len().div_ceil(REQUESTS_PER_PART);
        let mut parts = vec![History::new(); count];
        for (request, values) in requests {
            parts[part_of(&request, count)].insert(request, values);
        }
        let puts = stream::iter(parts)
            .map(|part| self.bucket.put(&batch.id.0, json!(part).to_string().into()));
        puts.buffered(AT_ONCE).try_collect().await
    }

    /// Those that earlier batches of the chain last found for this request.
    pub async fn last_values(&self, batch: &Batch, item: &Item) -> Result<Values> {
        let parts = self.inherited(batch).await?.history;
        for key in keys_of(item).iter().rev() {
            if let Some(part) = parts.get(part_of(key, parts.len()))
                && let Some((values, absences)) = self.json::<History>(part).await?.remove(key)
                && (absences == 0 || *key == keys_of(item)[0])
            {
                return Ok(values);
            }
        }
        Ok(Values::default())
    }

    /// Lets the first batch of a list name its last retry.
    pub async fn note_retry(&self, batch: &Batch) -> Result<()> {
        if let Some(first) = &batch.lineage.retry_of
            && let Some(mut first) = self.hold(first).await?
        {
            self.change(&mut first, |it| it.retried_by = Some(batch.id.clone()))
                .await?;
        }
        Ok(())
    }

    /// Lets a later rerun of an earlier batch find this one. The chain's first batch may be deleted.
    pub async fn note_rerun(&self, batch: &Batch) -> Result<()> {
        let Lineage {
            previous,
            first,
            retry_of,
            ..
        } = &batch.lineage;
        let earlier = previous
            .iter()
            .chain(first.iter().filter(|_| first != previous));
        for id in earlier.filter(|_| retry_of.is_none()) {
            if let Some(mut earlier) = self.hold(id).await? {
                let note = |it: &mut Batch| {
                    if !it.reruns.contains(&batch.id) {
                        it.reruns.insert(0, batch.id.clone());
                        it.reruns.truncate(RERUNS_NOTED);
                    }
                };
                self.change(&mut earlier, note).await?;
            }
        }
        Ok(())
    }

    /// The batch of its chain that has the latest results, if that is a later rerun.
    pub async fn later_rerun(&self, batch: &Batch) -> Result<Option<Batch>> {
        let first = self.get(batch.first_of_chain()).await?;
        for id in first.iter().flat_map(|it| &it.reruns).chain(&batch.reruns) {
            let rerun = self.get(id).await?;
            if let Some(rerun) = rerun.filter(|it| it.created_at > batch.created_at) {
                return self.with_retries(rerun).await.map(Some);
            }
        }
        Ok(None)
    }

    /// How many pages [`Batches::rows`] has.
    pub async fn row_pages(&self, batch: &Batch) -> Result<usize> {
        let own = (batch.counts.total as usize).div_ceil(ITEMS_PER_PAGE);
        Ok(own.max(self.inherited(batch).await?.rows.len()))
    }

    /// One page of the whole list. A retry's has the rows that it did not run too.
    pub async fn rows(&self, batch: &Batch, plan: &Plan, page: usize) -> Result<Vec<ItemState>> {
        let inherited = self.inherited(batch).await?;
        let Some(key) = inherited.rows.get(page) else {
            return self
                .item_states(batch, plan, page * ITEMS_PER_PAGE, ITEMS_PER_PAGE)
                .await;
        };
        let carried: Vec<Carried> = self.json(key).await?;
        let places = Vec::from_iter(carried.iter().filter_map(|row| match row {
            Carried::Retried(place) => Some(*place),
            Carried::Kept(_) => None,
        }));
        let mut own = match places.first() {
            Some(first) => self.item_states(batch, plan, *first, places.len()).await?,
            None => Vec::new(),
        }
        .into_iter();
        let row = |row| match row {
            Carried::Kept(state) => Some(*state),
            Carried::Retried(_) => own.next(),
        };
        Ok(carried.into_iter().filter_map(row).collect())
    }

    /// The batch that has the latest results for its list: its last retry, or else itself.
    pub async fn with_retries(&self, batch: Batch) -> Result<Batch> {
        let first = match &batch.lineage.retry_of {
            Some(first) => self.get(first).await?,
            None => Some(batch.clone()),
        };
        Ok(match first.and_then(|it| it.retried_by) {
            Some(last) => self
                .get(&last)
                .await?
                .filter(|it| it.created_at >= batch.created_at)
                .unwrap_or(batch),
            None => batch,
        })
    }

    async fn inherited(&self, batch: &Batch) -> Result<Inherited> {
        match &batch.inherited {
            Some(key) => self.json(key).await,
            None => Ok(Inherited::default()),
        }
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        Ok(serde_json::from_slice(&self.bucket.get(key).await?)?)
    }
}
