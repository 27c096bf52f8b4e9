//! Folded runs that this process has seen. A log only grows, so a cached fold is never wrong,
//! only behind, and a reader fetches just the entries after it.

use std::convert::Infallible;
use std::sync::Arc;

use moratus_core::ids::RunId;
use moratus_core::run::Run;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::{Mutex, OwnedMutexGuard};

const EXPECTED_RUNS: usize = 1000;
const MEMORY_PER_STORED_BYTE: usize = 4;
const CAPACITY_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub(crate) struct RunCache(Arc<Cache<RunId, Arc<Run>, RoughSize>>);

#[derive(Clone)]
struct RoughSize;

impl Weighter<RunId, Arc<Run>> for RoughSize {
    fn weight(&self, _: &RunId, run: &Arc<Run>) -> u64 {
        (MEMORY_PER_STORED_BYTE * run.stored_bytes) as u64
    }
}

impl RunCache {
    pub(crate) fn new() -> RunCache {
        let cache = Cache::with_weighter(EXPECTED_RUNS, CAPACITY_BYTES, RoughSize);
        RunCache(Arc::new(cache))
    }

    pub(crate) fn get(&self, id: &RunId) -> Option<Arc<Run>> {
        self.0.get(id)
    }

    pub(crate) fn keep(&self, run: Run) -> Arc<Run> {
        let run = Arc::new(run);
        if self.get(&run.id).is_none_or(|it| it.length < run.length) {
            self.0.insert(run.id.clone(), run.clone());
        }
        run
    }
}

/// Lets a process's writers to one log take turns. A lock that is evicted costs only a lost race.
#[derive(Clone)]
pub(crate) struct AppendLocks(Arc<Cache<RunId, Arc<Mutex<()>>>>);

impl AppendLocks {
    pub(crate) fn new() -> AppendLocks {
        AppendLocks(Arc::new(Cache::new(EXPECTED_RUNS)))
    }

    pub(crate) async fn lock(&self, id: &RunId) -> OwnedMutexGuard<()> {
        let new = || Ok::<_, Infallible>(Arc::default());
        let Ok(lock) = self.0.get_or_insert_with(id, new);
        lock.lock_owned().await
    }
}
