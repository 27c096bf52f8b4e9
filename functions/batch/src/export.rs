//! The end of a batch: its files, their copies in the outbox, and its notice.

use std::convert::Infallible;
use std::fs::File;
use std::io::{Seek, Write};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_batches::{Batch, Batches, HeldBatch, Missed, Plan, ResultFile, Results};
use moratus_core::message::Outgoing;
use moratus_core::output;
use moratus_store::{Services, clock};
use serde_json::json;
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;

use crate::archive::Archive;
use crate::workbook::Workbook;

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const PAGES_AT_ONCE: usize = 4;
const READ_BYTES: usize = 256 * 1024;

pub async fn when_settled(services: &Services, mut held: HeldBatch, plan: &Plan) -> Result<()> {
    let (batches, Services { queues, lease, .. }) = (Batches::new(services), services);
    let claim = |batch: &mut Batch| batch.claim_export(*lease, clock::now());
    if !batches.change(&mut held, claim).await? {
        return Ok(());
    }
    let results = match held.batch.is_past_exporting() {
        true => held.batch.results.clone(),
        false => tokio::select! {
            results = export(services, held.clone(), plan) => results?,
            never = heartbeat(services, held.clone()) => match never {},
        },
    };
    batches
        .change(&mut held, |batch| batch.finish(&results, clock::now()))
        .await?;
    tracing::info!(status = ?held.batch.status(), "batch ended");
    queues
        .send_one(Outgoing::notice(held.batch.notice_id()))
        .await
}

/// A missed beat is not fatal: a second export writes the same.
async fn heartbeat(services: &Services, mut held: HeldBatch) -> Infallible {
    let (batches, lease) = (Batches::new(services), &services.lease);
    loop {
        tokio::time::sleep(*lease / 3).await;
        let renew = |batch: &mut Batch| batch.renew_export(*lease, clock::now());
        if let Err(error) = batches.change(&mut held, renew).await {
            tracing::warn!(error = format!("{error:#}"), "a heartbeat failed");
        }
    }
}

async fn export(services: &Services, mut held: HeldBatch, plan: &Plan) -> Result<Results> {
    let (batches, batch) = (&Batches::new(services), &held.batch.clone());
    let (mut workbook, mut lines, mut archive) = (
        Workbook::new(batch, plan)?,
        tempfile::tempfile()?,
        Archive::new(),
    );
    let pages = stream::iter(0..batches.row_pages(batch).await?)
        .map(|page| batches.rows(batch, plan, page));
    let mut pages = pages.buffered(PAGES_AT_ONCE);
    while let Some(rows) = pages.try_next().await? {
        for state in rows {
            workbook.add(&state, &archive.add(&state))?;
            lines.write_all(format!("{}\n", json!(state.view())).as_bytes())?;
        }
    }
    let workbook = spawn_blocking(|| workbook.finish()).await??;
    let mut saver = Saver {
        services,
        batch,
        missed: None,
    };
    let mut results = Results {
        workbook: Some(
            saver
                .save(workbook, "workbook", "results.xlsx", XLSX)
                .await?,
        ),
        jsonl: Some(
            saver
                .save(lines, "jsonl", "results.jsonl", "application/jsonl")
                .await?,
        ),
        ..Results::default()
    };
    if !archive.is_empty() {
        batches
            .change(&mut held, |it| it.note_tables(&results))
            .await?;
        let zip = archive.write(services).await?;
        results.archive = Some(
            saver
                .save(zip, "archive", "documents.zip", "application/zip")
                .await?,
        );
    }
    // Last, so that whoever watches the outbox finds the rest beside it.
    let mut ended = batch.clone();
    ended.finish(
        &Results {
            missed: saver.missed,
            ..results.clone()
        },
        clock::now(),
    );
    let summary = format!("{:#}\n", json!(ended.view()));
    saver.note(
        services
            .bucket
            .put_at(&(batch.outbox() + "batch.json"), summary.into())
            .await,
    );
    Ok(Results {
        missed: saver.missed,
        ..results
    })
}

struct Saver<'a> {
    services: &'a Services,
    batch: &'a Batch,
    missed: Option<Missed>,
}

impl Saver<'_> {
    /// The results stand without their copies.
    fn note(&mut self, copied: Result<()>) {
        if let Err(error) = copied {
            tracing::error!(
                error = format!("{error:#}"),
                "a result was not copied to the outbox"
            );
            self.missed = Some(Missed::Outbox);
        }
    }

    async fn save(
        &mut self,
        mut file: File,
        kind: &str,
        name: &str,
        media_type: &str,
    ) -> Result<ResultFile> {
        let (bucket, batch) = (&self.services.bucket, self.batch);
        file.rewind()?;
        let pieces = ReaderStream::with_capacity(tokio::fs::File::from_std(file), READ_BYTES);
        let upload = bucket
            .upload(&batch.id.0, pieces.map_err(anyhow::Error::from))
            .await?;
        self.note(bucket.copy(&upload.key, &(batch.outbox() + name)).await);
        let file = output::File {
            id: batch.id.file_id(kind),
            name: format!("{} {name}", batch.name),
            media_type: media_type.to_owned(),
            size: upload.size,
            ..Default::default()
        };
        Ok(ResultFile {
            file,
            key: upload.key,
        })
    }
}
