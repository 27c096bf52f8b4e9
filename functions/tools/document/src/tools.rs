//! `create_document` and `edit_document`: each makes the document's source, and both write it the same way.

use std::panic::resume_unwind;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use moratus_core::ids::RunId;
use moratus_evidence::{Figure, may_have_figures};
use moratus_markdown::references;
use moratus_store::seen::Seen;
use moratus_tools::{CreateDocument, DocumentSource, EditDocument};
use moratus_worker::{Checked, Tool, ToolContext, ToolOutput, ToolResult, WorkError};
use moratus_writer_template::Template;
use serde::Deserialize;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;

use crate::writing::{Edited, Materials};
use crate::{pictures, sources, templates};

const REPORT_EVERY: Duration = Duration::from_millis(500);

/// Bounds the writers' memory. Each holds its permit until its thread stops, also after a cancel.
static WRITERS: Semaphore = Semaphore::const_new(4);

/// Only an edit has a `file_id`.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum DocumentCall {
    Edit(EditDocument),
    Create(CreateDocument),
}

pub struct Documents;

#[async_trait]
impl Tool for Documents {
    type Arguments = DocumentCall;

    async fn run(
        &self,
        call: Checked<DocumentCall>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError> {
        let mut edited = None;
        let (mut document, asked) = match call.into_arguments() {
            DocumentCall::Edit(edit) => {
                let mut before = context.document_source(&edit.file_id).await??;
                let made_in = RunId::of_file(context.owner(), &edit.file_id);
                let elsewhere = made_in.filter(|it| it.chat != context.run().id.chat);
                if let Some(run) = &elsewhere {
                    sources::recall_texts(&mut before, run, context).await?;
                }
                edited = Some(Edited {
                    id: edit.file_id.clone(),
                    markdown: before.markdown.clone(),
                    is_from_this_chat: elsewhere.is_none(),
                });
                let template = edit.template.clone();
                (sources::edited(before, edit, context).await?, template)
            }
            DocumentCall::Create(call) => (
                DocumentSource::new(&call, context.locale().tag()),
                call.template,
            ),
        };
        let chosen = templates::choose(
            asked.as_deref(),
            document.template.as_deref(),
            document.format,
            context,
        );
        let (id, template) = chosen.await?.unzip();
        document.template = id.or(asked).or(document.template);
        Ok(ToolResult::Done(
            publish(document, template, edited, context).await?,
        ))
    }
}

async fn publish(
    mut document: DocumentSource,
    template: Option<Template>,
    edited: Option<Edited>,
    context: &ToolContext<'_>,
) -> Result<ToolOutput, WorkError> {
    let markdown = document.markdown.clone();
    let named = spawn_blocking(move || references(&markdown))
        .await
        .context("reading a document")?;
    let cited = sources::update(&mut document, &named, context).await?;
    let has_sources = context.run().source_count() > 0 || !document.sources.is_empty();
    let seen = match has_sources && may_have_figures(&document.markdown) {
        true => {
            context
                .store()
                .seen(context.run(), document.sources.clone())
                .await?
        }
        false => Seen::default(),
    };
    let materials = Materials {
        source: document,
        template,
        seen,
        earlier: earlier_figures(edited.as_ref().map(|it| it.id.as_str()), context).await?,
        edited,
        locale: context.locale(),
        pictures: pictures::load(context, &named.files).await?,
    };

    let (progress, mut changes) = watch::channel(0.0);
    let place = WRITERS.acquire().await.context("waiting to write")?;
    let writing = spawn_blocking(move || {
        let _place = place;
        // A thread cannot be dropped, so once nobody listens it unwinds at its next report.
        materials.write(&|fraction| {
            if progress.send(fraction).is_err() {
                resume_unwind(Box::new("the call has ended"));
            }
        })
    });
    // It ends when the writer does, which drops the sender.
    while changes.changed().await.is_ok() {
        let fraction = *changes.borrow_and_update();
        context.progress(fraction, String::new()).await;
        // Pauses between reports, but wakes as soon as the writer ends.
        tokio::time::timeout(REPORT_EVERY, changes.clone().wait_for(|_| false))
            .await
            .ok();
    }
    Ok(ToolOutput {
        cited,
        ..writing.await.context("writing a document")??
    })
}

async fn earlier_figures(
    file_id: Option<&str>,
    context: &ToolContext<'_>,
) -> Result<Vec<Figure>, WorkError> {
    let Some(id) = file_id else {
        return Ok(Vec::new());
    };
    let Some(key) = context.file(id).await??.1.figures else {
        return Ok(Vec::new());
    };
    Ok(serde_json::from_slice(&context.object(&key).await??)
        .context("reading a document's figures")?)
}
