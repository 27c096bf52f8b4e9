//! Tasks that end with their deployment.

use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

#[derive(Clone)]
pub(crate) struct Tasks {
    stopped: CancellationToken,
    /// No new work is taken.
    draining: CancellationToken,
    under_way: TaskTracker,
}

impl Default for Tasks {
    fn default() -> Tasks {
        let stopped = CancellationToken::new();
        Tasks {
            draining: stopped.child_token(),
            stopped,
            under_way: TaskTracker::new(),
        }
    }
}

impl Tasks {
    pub fn until_dropped(&self) -> DropGuard {
        self.stopped.clone().drop_guard()
    }

    pub async fn draining(self) {
        self.draining.cancelled_owned().await;
    }

    pub fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(task));
    }

    /// Work that a drain waits for, and that does not begin during one.
    pub async fn unless_draining(&self, work: impl Future<Output = ()>) {
        let _counted = self.under_way.token();
        if !self.draining.is_cancelled() {
            work.await;
        }
    }

    pub async fn drain(&self) {
        self.draining.cancel();
        self.under_way.close();
        self.under_way.wait().await;
    }
}
