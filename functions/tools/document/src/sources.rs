//! The sources that a document keeps, through edits in any chat.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result};
use moratus_core::ids::RunId;
use moratus_core::output::{Source, file_url, page_address};
use moratus_edits::{Brought, edited_beside, is_same_source};
use moratus_markdown::References;
use moratus_tools::{DocumentSource, EditDocument};
use moratus_worker::{ToolContext, WorkError};
use tokio::task::spawn_blocking;

/// Applies an edit, so that its citations mean this chat's sources and the earlier ones keep theirs.
pub async fn edited(
    document: DocumentSource,
    change: EditDocument,
    context: &ToolContext<'_>,
) -> Result<DocumentSource, WorkError> {
    let reading = spawn_blocking(move || (Brought::by(&change, &document), change, document));
    let (brought, change, document) = reading.await.context("reading an edit")?;
    let links = Vec::from_iter(brought.links.iter().map(|it| page_address(it)));
    let (store, run) = (context.store(), context.run());
    let mut sources = store.sources(run, &brought.cited, &links).await?;
    // A document that is attached to be edited is the chat's first source, and never cites itself.
    sources.retain(|it| it.url != file_url(&change.file_id));
    let inputs = BTreeSet::from_iter(sources.iter().flat_map(|it| it.inputs.clone()));
    sources.extend(context.sources(&inputs).await?);
    let count = run.source_count();
    let editing = spawn_blocking(move || edited_beside(document, change, &sources, count));
    Ok(editing.await.context("editing a document")??)
}

/// Updates the document's sources from this chat. Returns the numbers that it cites, directly or as
/// a calculation's inputs, and that mean the same source in this chat.
pub async fn update(
    document: &mut DocumentSource,
    named: &References,
    context: &ToolContext<'_>,
) -> Result<BTreeSet<u32>> {
    let (cited, links) = (
        &named.cited,
        Vec::from_iter(named.links.iter().map(|it| page_address(it))),
    );
    let inputs_of = |sources: &[Source]| {
        let cited = sources.iter().filter(|it| cited.contains(&it.source));
        BTreeSet::from_iter(cited.flat_map(|it| it.inputs.clone()))
    };
    let (inputs, linked) = (
        inputs_of(&document.sources),
        HashSet::<&str>::from_iter(links.iter().copied()),
    );
    document.sources.retain(|it| {
        cited.contains(&it.source)
            || inputs.contains(&it.source)
            || linked.contains(page_address(&it.url))
    });
    let mut sources = context
        .store()
        .sources(context.run(), cited, &links)
        .await?;
    sources.retain(|source| {
        let kept = document
            .sources
            .iter()
            .find(|it| it.source == source.source);
        kept.is_none_or(|it| is_same_source(it, source))
    });
    // A calculation is printed with the sources of its inputs.
    let inputs = inputs_of(&sources);
    sources.extend(context.sources(&(&inputs - cited)).await?);
    let mut own = BTreeSet::new();
    for source in sources {
        let number = source.source;
        match document
            .sources
            .iter_mut()
            .find(|kept| kept.source == number)
        {
            Some(kept) if !is_same_source(kept, &source) => continue,
            // This chat may have seen only its snippet.
            Some(kept) if source.text.is_none() && kept.text.is_some() => {}
            Some(kept) => *kept = source,
            None => document.sources.push(source),
        }
        own.extend((cited.contains(&number) || inputs.contains(&number)).then_some(number));
    }
    Ok(own)
}

/// A document of formats 1 and 2 does not say where its sources' texts are, but the run that made it does.
pub async fn recall_texts(
    document: &mut DocumentSource,
    made_in: &RunId,
    context: &ToolContext<'_>,
) -> Result<()> {
    let is_bare = |it: &Source| it.text.is_none() && it.snippets.is_empty();
    let numbers = BTreeSet::from_iter(
        document
            .sources
            .iter()
            .filter(|it| is_bare(it))
            .map(|it| it.source),
    );
    if !numbers.is_empty()
        && let Some(run) = context.store().load(made_in).await?
    {
        for source in context.store().sources(&run, &numbers, &[]).await? {
            let same = document
                .sources
                .iter_mut()
                .find(|it| it.source == source.source && it.url == source.url);
            same.into_iter().for_each(|it| it.clone_from(&source));
        }
    }
    Ok(())
}
