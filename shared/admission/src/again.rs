//! The request for a retry or a rerun of a batch.

use bytes::Bytes;
use moratus_batches::{Batch, Item, Lineage, Plan};
use moratus_core::problem::Code;
use moratus_http::ApiError;
use moratus_sheet::Sheet;

use crate::source::{List, Source};
use crate::{Admission, BatchRequest};

fn still_running(code: Code) -> ApiError {
    ApiError::new(
        code,
        "The batch, or a retry of it, is still running. Wait for it, or cancel it.",
    )
}

impl Admission {
    pub async fn retry_request(
        &self,
        batch: &Batch,
        key: Option<String>,
    ) -> Result<BatchRequest, ApiError> {
        let retry = self
            .retry_of(&self.batches.with_retries(batch.clone()).await?)
            .await;
        let json = self.batches.plan(batch).await?.asked;
        Ok(BatchRequest {
            json,
            source: Source::Retry(batch.id.clone(), retry),
            key,
            locale: None,
        })
    }

    async fn retry_of(&self, batch: &Batch) -> Result<(Box<List>, Vec<Item>), ApiError> {
        if batch.finished_at.is_none() {
            return Err(still_running(Code::NothingToRetry));
        }
        let plan = self.batches.plan(batch).await?;
        let failed = self.batches.failed_items(batch, &plan).await?;
        if failed.is_empty() && !batch.lacks_files() {
            let message = "No failed item of this batch is left that could pass. Bad rows must be mended in the file.";
            return Err(ApiError::new(Code::NothingToRetry, message));
        }
        let lineage = Lineage {
            previous: batch.lineage.previous.clone(),
            first: Some(batch.first_of_chain().clone()),
            retry_of: Some(batch.lineage.retry_of.as_ref().unwrap_or(&batch.id).clone()),
            source: Some(batch.id.clone()),
        };
        Ok((self.list_of(batch, &plan, lineage).await?, failed))
    }

    /// `file` has a name and bytes.
    pub async fn rerun_request(
        &self,
        batch: &Batch,
        file: Option<(String, Bytes)>,
        key: Option<String>,
    ) -> Result<BatchRequest, ApiError> {
        let latest = self.batches.with_retries(batch.clone()).await?;
        if latest.finished_at.is_none() {
            return Err(still_running(Code::BatchRunning));
        }
        let plan = self.batches.plan(batch).await?;
        let latest = self.batches.later_rerun(batch).await?.unwrap_or(latest);
        let lineage = Lineage {
            previous: Some(batch.id.clone()),
            first: Some(batch.first_of_chain().clone()),
            retry_of: None,
            // One that has only just started has taken nothing over yet.
            source: latest.lineage.source.or(Some(latest.id)),
        };
        let list = self.list_of(batch, &plan, lineage).await?;
        let mut runnable = list.sheet.items.iter().filter(|it| it.flaw.is_none());
        let mut had_template = || runnable.any(|it| !it.cells.contains(&it.input));
        if file.is_some() && !plan.asked.contains_key("template") && had_template() {
            let rule = "cannot be given for a batch of an earlier release, which did not keep its template";
            return Err(ApiError::invalid_field("/file_id", rule));
        }
        Ok(BatchRequest {
            json: plan.asked,
            source: Source::Rerun(batch.id.clone(), list, file),
            key,
            locale: None,
        })
    }

    async fn list_of(
        &self,
        batch: &Batch,
        plan: &Plan,
        lineage: Lineage,
    ) -> Result<Box<List>, ApiError> {
        let mut warnings = batch.warnings.clone();
        warnings.retain(|it| it.code != "earlier_batch_deleted");
        let sheet = Sheet {
            columns: plan.columns.clone(),
            items: self.batches.whole_list(plan).await?,
            warnings,
        };
        Ok(List { lineage, sheet }.into())
    }
}
