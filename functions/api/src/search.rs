//! Finds chats by their titles and questions. There is no index, so nothing more is stored or must
//! be erased, and old chats are found too. A search reads one row for each turn that it passes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::ids::{ChatId, Owner, RunId};
use moratus_core::time::Time;
use moratus_store::{Chat, Store};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

const CHATS_A_READ: usize = 100;
const CHATS_AT_ONCE: usize = 8;
const QUESTIONS_AT_ONCE: usize = 4;
/// After this a page ends early, and its `next` goes on from there.
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(3);
const CACHED_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub struct Search {
    store: Store,
    /// A search is repeated at each letter that is typed, and a question never changes.
    questions: Arc<Cache<RunId, Arc<str>, Length>>,
}

#[derive(Clone)]
struct Length;

impl Weighter<RunId, Arc<str>> for Length {
    fn weight(&self, _: &RunId, text: &Arc<str>) -> u64 {
        200 + text.len() as u64
    }
}

/// In lower case, with no accents.
fn folded(text: &str) -> String {
    deunicode::deunicode(text).to_lowercase()
}

impl Search {
    pub fn new(store: &Store) -> Search {
        Search {
            store: store.clone(),
            questions: Arc::new(Cache::with_weighter(10_000, CACHED_BYTES, Length)),
        }
    }

    /// The chats that hold every word, and the last that was looked at if there may be more.
    pub async fn page(
        &self,
        owner: &Owner,
        query: &str,
        mut after: Option<(Time, ChatId)>,
        limit: usize,
    ) -> Result<(Vec<Chat>, Option<(Time, ChatId)>)> {
        let (query, started, mut found) = (&folded(query), Instant::now(), Vec::new());
        loop {
            let chats = self.store.chats(owner, after.clone(), CHATS_A_READ).await?;
            let is_last = chats.len() < CHATS_A_READ;
            let judged = stream::iter(chats)
                .map(|chat| async move { anyhow::Ok((self.matches(&chat, query).await?, chat)) });
            let mut judged = judged.buffered(CHATS_AT_ONCE);
            while let Some((is_match, chat)) = judged.try_next().await? {
                if is_match && found.len() == limit {
                    return Ok((found, after));
                }
                after = Some((chat.updated_at, chat.id.clone()));
                found.extend(is_match.then_some(chat));
                if started.elapsed() > TIME_FOR_A_PAGE {
                    return Ok((found, after));
                }
            }
            if is_last {
                return Ok((found, None));
            }
        }
    }

    async fn matches(&self, chat: &Chat, query: &str) -> Result<bool> {
        let title = folded(&chat.title);
        let mut missing = Vec::from_iter(query.split_whitespace().map(str::to_owned));
        missing.retain(|word| !title.contains(word));
        let runs = stream::iter(chat.id.run(chat.latest_run + 1).earlier());
        let mut questions = runs
            .map(|run| self.question(run))
            .buffered(QUESTIONS_AT_ONCE);
        while !missing.is_empty()
            && let Some(question) = questions.try_next().await?
        {
            missing.retain(|word| !question.contains(word));
        }
        Ok(missing.is_empty())
    }

    async fn question(&self, run: RunId) -> Result<Arc<str>> {
        if let Some(known) = self.questions.get(&run) {
            return Ok(known);
        }
        let question = self.store.question(&run).await?.unwrap_or_default();
        let question: Arc<str> = folded(&question).into();
        self.questions.insert(run, question.clone());
        Ok(question)
    }
}
