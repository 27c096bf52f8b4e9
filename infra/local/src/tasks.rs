//! Tasks that end with their deployment.

use tokio_util::sync::{CancellationToken, DropGuard};

#[derive(Clone, Default)]
pub(crate) struct Tasks(CancellationToken);

impl Tasks {
    pub fn until_dropped(&self) -> DropGuard {
        self.0.clone().drop_guard()
    }

    pub async fn stopped(self) {
        self.0.cancelled_owned().await;
    }

    pub fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.0.clone().run_until_cancelled_owned(task));
    }
}
