//! Tells a process's readers of its own appends. On one machine that is every append, so they need
//! hardly look at the table.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use moratus_core::ids::RunId;
use tokio::sync::watch;

static READERS: LazyLock<Mutex<HashMap<RunId, watch::Sender<()>>>> = LazyLock::new(Mutex::default);

/// Changes with each later append to the run's log by this process.
pub fn follow(run: &RunId) -> watch::Receiver<()> {
    let mut readers = READERS.lock().unwrap_or_else(PoisonError::into_inner);
    readers.retain(|_, sender| !sender.is_closed());
    readers.entry(run.clone()).or_default().subscribe()
}

pub(crate) fn tell(run: &RunId) {
    let readers = READERS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(sender) = readers.get(run) {
        sender.send_replace(());
    }
}
