//! One try at one unit of work.

use std::sync::Arc;

use anyhow::Result;
use moratus_core::decide::{Command, Progress, Report};
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::run::Run;
use moratus_core::work::Work;
use moratus_store::Services;
use moratus_tools::{AppTool, DocumentSource, Function};
use tokio::sync::Mutex;

pub struct Attempt {
    /// They wait out an outage for as long as the function may run, so finished work is not lost.
    pub services: Services,
    /// The run as it was when the work began.
    pub run: Arc<Run>,
    pub work: Work,
    pub(crate) id: String,
    latest: Mutex<Arc<Run>>,
}

impl Attempt {
    pub(crate) fn new(services: Services, run: Arc<Run>, work: Work, id: String) -> Attempt {
        Attempt {
            services,
            latest: Mutex::new(run.clone()),
            run,
            work,
            id,
        }
    }

    /// Appends to the log. It has no effect once the work has been cancelled or taken over.
    pub async fn report(&self, report: Report) -> Result<Arc<Run>> {
        let mut latest = self.latest.lock().await;
        *latest = self.append(latest.clone(), report).await?;
        Ok(latest.clone())
    }

    /// For a call that began with no claim, and has reported nothing since.
    pub(crate) async fn claim(&self) -> Result<()> {
        let mut latest = self.latest.lock().await;
        if latest.is_unclaimed(&self.work) {
            let running = Report::Progress(Progress::default());
            *latest = self.append(latest.clone(), running).await?;
        }
        Ok(())
    }

    async fn append(&self, latest: Arc<Run>, report: Report) -> Result<Arc<Run>> {
        let (work, attempt, report) = (self.work.clone(), self.id.clone(), Box::new(report));
        let command = match self.run.is_unclaimed(&work) {
            true => Command::ClaimAndReport {
                work,
                attempt,
                lease: self.services.lease,
                report,
            },
            false => Command::Report {
                work,
                attempt,
                report,
            },
        };
        self.services.store.update(latest, &command).await
    }

    /// Whether the work is still this attempt's in that state of the run.
    pub fn is_current(&self, run: &Run) -> bool {
        run.is_held_by(&self.work, &self.id) || run.is_unclaimed(&self.work)
    }

    /// The apps' tools that the run offers.
    pub async fn app_tools(&self) -> Result<Vec<AppTool>> {
        self.services
            .bucket
            .open_list(self.run.options.app_tools.as_ref())
            .await
    }

    /// The caller's functions that the run offers.
    pub async fn functions(&self) -> Result<Vec<Function>> {
        self.services
            .bucket
            .open_list(self.run.options.functions.as_ref())
            .await
    }

    /// What one of the owner's documents was written from. The inner error is for the model.
    pub async fn document_source(&self, file_id: &str) -> Result<Result<DocumentSource, Problem>> {
        let Services { store, bucket, .. } = &self.services;
        let file = store.file(self.run.id.chat.owner(), file_id).await?;
        let Some(key) = file.ok().and_then(|(_, stored)| stored.source) else {
            let detail = Detail::new("/file_id", "is not the id of a document");
            let message = "There is no such document. Use the id from an earlier result. An upload cannot be edited: read it, and create a new document.";
            let problem = Problem::new(Code::NotFound, message);
            return Ok(Err(problem.with_details(vec![detail])));
        };
        Ok(Ok(serde_json::from_slice(&bucket.get(&key).await?)?))
    }
}
