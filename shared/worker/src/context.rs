//! What an executor may know of its call and its run, and its way to show progress.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::Stream;
use moratus_core::decide::{Progress, Report};
use moratus_core::fact::StoredFile;
use moratus_core::ids::Owner;
use moratus_core::locale::Locale;
use moratus_core::output::{File, Source};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use moratus_core::time::Time;
use moratus_store::streaming::Streamed;
use moratus_store::{JobCaps, Store, clock, deleted};
use moratus_tools::{AppTool, DocumentSource};
use serde_json::Value;

use crate::attempt::Attempt;
use crate::error::WorkError;
use crate::output::ToolResult;

/// For one storage request, so that an outage cannot use up the call's time.
const MAX_STORAGE_WAIT: Duration = Duration::from_secs(5);
/// How long a call that could not be prepared is tried again. A user is waiting.
const PREPARE_FOR: Duration = Duration::from_secs(45);
const PREPARE_PAUSE: Duration = Duration::from_secs(2);

pub(crate) async fn briefly<T>(request: impl Future<Output = Result<T>>) -> Result<T> {
    let result = tokio::time::timeout(MAX_STORAGE_WAIT, request).await;
    result.context("storage did not answer in time")?
}

pub struct ToolContext<'a> {
    pub(crate) attempt: &'a Attempt,
    pub(crate) call: &'a Call,
}

impl ToolContext<'_> {
    pub fn owner(&self) -> &Owner {
        self.attempt.run.id.chat.owner()
    }

    pub fn locale(&self) -> Locale {
        self.attempt.run.options.locale
    }

    /// How long ago the call was first tried.
    pub fn age(&self) -> Duration {
        let begun_at = self.call.begun_at.unwrap_or(self.attempt.run.updated_at);
        clock::now().since(begun_at)
    }

    /// What an earlier try gave with [`Wait`](ToolResult::Wait).
    pub fn ticket(&self) -> Option<&Value> {
        self.call.ticket.as_ref()
    }

    /// When its owner was asked to approve the call, if they were.
    pub fn asked_at(&self) -> Option<Time> {
        self.call.asked_at
    }

    /// Counts the call as one of today's paid jobs. The inner error is a cap that refuses it.
    pub async fn count_job(&self, caps: JobCaps) -> Result<Result<(), Problem>> {
        let Attempt { run, services, .. } = self.attempt;
        let counted = services
            .store
            .admit_job(&run.id.chat, self.call, caps, clock::now());
        briefly(counted).await
    }

    /// The tool that was called, if it is an app's.
    pub async fn app_tool(&self) -> Result<AppTool> {
        let mut tools = briefly(self.attempt.app_tools()).await?.into_iter();
        let tool = tools.find(|tool| tool.name == self.call.name);
        tool.context("the run has no such tool")
    }

    /// For an error before anything was sent. Returned as it is, it would end a call that must not
    /// run twice as `outcome_unknown`.
    pub fn put_off(&self, error: &anyhow::Error) -> Result<ToolResult, WorkError> {
        tracing::warn!(error = format!("{error:#}"), "a call was not prepared");
        if self.age() > PREPARE_FOR {
            return Err(Problem::new(Code::Internal, "The server could not start this.").into());
        }
        Ok(ToolResult::NotSent {
            pause: PREPARE_PAUSE,
        })
    }

    /// Progress is a courtesy, so a failure to log it does not fail the call.
    pub async fn progress(&self, fraction: impl Into<Option<f64>>, detail: String) {
        let fraction = fraction.into();
        let report = Report::Progress(Progress { fraction, detail });
        if let Err(error) = briefly(self.attempt.report(report)).await {
            tracing::warn!(error = format!("{error:#}"), "progress was not logged");
        }
    }

    /// Stores a file that is too large to hold, for an output's `uploads`.
    pub async fn upload(
        &self,
        pieces: impl Stream<Item = Result<Bytes, WorkError>>,
    ) -> Result<Streamed, WorkError> {
        let Attempt { run, services, .. } = self.attempt;
        services.bucket.upload(&run.id.chat, pieces).await
    }

    /// The chat's sources that have these numbers.
    pub async fn sources(&self, numbers: &BTreeSet<u32>) -> Result<Vec<Source>> {
        self.attempt
            .services
            .store
            .sources(&self.attempt.run, numbers, &[])
            .await
    }

    pub async fn source_at(&self, url: &str) -> Result<Option<Source>> {
        let Attempt { run, services, .. } = self.attempt;
        Ok(services
            .store
            .sources(run, &BTreeSet::new(), &[url])
            .await?
            .pop())
    }

    /// One of the owner's files. The inner error is for the model.
    pub async fn file(&self, id: &str) -> Result<Result<(File, StoredFile), Problem>> {
        self.store().file(self.owner(), id).await
    }

    /// A file's bytes, or what was stored of a source.
    pub async fn object(&self, key: &str) -> Result<Result<Bytes, Problem>> {
        Ok(self
            .store()
            .object(self.owner(), key)
            .await?
            .ok_or_else(deleted))
    }

    pub async fn document_source(&self, file_id: &str) -> Result<Result<DocumentSource, Problem>> {
        self.attempt.document_source(file_id).await
    }

    /// For what only reads the chat, such as all that it saw of its sources.
    pub fn store(&self) -> &Store {
        &self.attempt.services.store
    }

    pub fn run(&self) -> &Run {
        &self.attempt.run
    }
}
