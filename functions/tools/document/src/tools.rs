//! `create_document` and `edit_document`: each makes the document's source, and both write it the same way.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use moratus_core::output::Source;
use moratus_markdown::references;
use moratus_tools::{CreateDocument, DocumentSource, EditDocument};
use moratus_worker::{Checked, Tool, ToolContext, ToolOutput, ToolResult, WorkError};
use serde::Deserialize;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;

use crate::pictures;
use crate::writing::Materials;

const REPORT_EVERY: Duration = Duration::from_millis(500);

/// Bounds their memory. A writer keeps its place until it stops, also after a cancel.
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
        let document = match call.into_arguments() {
            DocumentCall::Edit(edit) => {
                let before = context.document_source(&edit.file_id).await??;
                before.edited(&edit)?
            }
            DocumentCall::Create(call) => DocumentSource {
                title: call.title,
                markdown: call.markdown,
                format: call.format,
                language: call
                    .language
                    .unwrap_or_else(|| context.locale().tag().to_owned()),
                max_pages: call.max_pages,
                sources: Vec::new(),
            },
        };
        Ok(ToolResult::Done(publish(document, context).await?))
    }
}

async fn publish(
    mut document: DocumentSource,
    context: &ToolContext<'_>,
) -> Result<ToolOutput, WorkError> {
    let markdown = document.markdown.clone();
    let named = spawn_blocking(move || references(&markdown))
        .await
        .context("reading a document")?;
    let sources = cited_in_this_chat(&mut document, &named.cited, context).await?;
    let materials = Materials {
        source: document,
        texts: context.store().seen_of(context.owner(), &sources).await?,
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
        tokio::time::timeout(REPORT_EVERY, changes.clone().wait_for(|_| false))
            .await
            .ok();
    }
    Ok(ToolOutput {
        cited: sources.iter().map(|source| source.source).collect(),
        ..writing.await.context("writing a document")??
    })
}

/// Brings the document's sources up to date. A number that it already has keeps its meaning, also in
/// a chat that gives that number to another page.
async fn cited_in_this_chat(
    document: &mut DocumentSource,
    cited: &BTreeSet<u32>,
    context: &ToolContext<'_>,
) -> anyhow::Result<Vec<Source>> {
    let inputs_of = |sources: &[Source]| {
        let cited = sources.iter().filter(|it| cited.contains(&it.source));
        BTreeSet::from_iter(cited.flat_map(|it| it.inputs.clone()))
    };
    let inputs = inputs_of(&document.sources);
    document
        .sources
        .retain(|it| cited.contains(&it.source) || inputs.contains(&it.source));
    let mut sources = context.sources(cited).await?;
    // A calculation is printed with the sources of its inputs.
    sources.extend(context.sources(&(&inputs_of(&sources) - cited)).await?);
    sources.retain(|source| {
        match document
            .sources
            .iter()
            .find(|kept| kept.source == source.source)
        {
            Some(kept) => kept.url == source.url,
            None => {
                document.sources.push(Source {
                    snippets: Vec::new(),
                    text: None,
                    ..source.clone()
                });
                true
            }
        }
    });
    Ok(sources)
}
