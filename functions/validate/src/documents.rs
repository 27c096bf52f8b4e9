//! What a document may cite, and whether its charts and edits can be carried out.

use std::collections::HashSet;

use anyhow::Result;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::text::shorten;
use moratus_edits::edited;
use moratus_markdown::references;
use moratus_tools::{Arguments, CreateDocument, EditDocument, ToolSpec};
use moratus_worker::Attempt;
use serde::Deserialize;
use serde_json::Value;

use crate::files;
use crate::provenance::unseen;

const MAX_DETAILS: usize = 20;
const MAX_URL_CHARS: usize = 300;

/// `None` also for a tool that writes no document.
pub async fn objection(
    attempt: &Attempt,
    tool: &ToolSpec,
    arguments: &Value,
) -> Result<Option<Problem>> {
    if tool.name == CreateDocument::SPEC.name {
        let call = CreateDocument::deserialize(arguments)?;
        if let Some(problem) = in_template(attempt, call.template.as_deref()).await? {
            return Ok(Some(problem));
        }
        return in_markdown(attempt, "/markdown", call.markdown, String::new()).await;
    }
    if tool.name != EditDocument::SPEC.name {
        return Ok(None);
    }
    let change = EditDocument::deserialize(arguments)?;
    if let Some(problem) = in_template(attempt, change.template.as_deref()).await? {
        return Ok(Some(problem));
    }
    let source = attempt.document_source(&change.file_id).await?;
    match source.and_then(|source| Ok((source.markdown.clone(), edited(source, &change)?))) {
        Ok((before, edited)) => in_markdown(attempt, "/edits", edited.markdown, before).await,
        Err(problem) => Ok(Some(problem)),
    }
}

async fn in_template(attempt: &Attempt, id: Option<&str>) -> Result<Option<Problem>> {
    match id
        .filter(|id| !id.is_empty() && attempt.run.options.templates.iter().all(|it| it.id != *id))
    {
        Some(id) => files::objection(attempt, "/template", id).await,
        None => Ok(None),
    }
}

/// What the text cited and linked to `before` an edit has passed already.
async fn in_markdown(
    attempt: &Attempt,
    path: &str,
    markdown: String,
    before: String,
) -> Result<Option<Problem>> {
    let (found, passed) =
        tokio::task::spawn_blocking(move || (references(&markdown), references(&before))).await?;
    let citable = attempt.services.store.source_numbers(&attempt.run).await?;
    let is_users_own = attempt.run.input().is_none();
    // A user may number footnotes of their own. From a model, that would pass for a source.
    let is_known =
        |number: &u32| citable.contains(number) || (is_users_own && found.defined.contains(number));
    let numbers = found
        .cited
        .difference(&passed.cited)
        .filter(|number| !is_known(number) && !found.loosely_cited.contains(number));
    let old_links: HashSet<&String> = passed.links.iter().collect();
    let links = unseen(
        attempt,
        found
            .links
            .iter()
            .filter(|link| !old_links.contains(link))
            .map(String::as_str)
            .collect(),
    )
    .await?;
    let link_problems = links.iter().take(MAX_DETAILS).map(|link| {
        format!(
            "links to {}, which no tool returned and the user did not give",
            shorten(link, MAX_URL_CHARS)
        )
    });
    let number_problems =
        numbers.map(|number| format!("cites [^{number}], but no source has that number"));
    let mut messages: Vec<String> = number_problems
        .take(MAX_DETAILS)
        .chain(link_problems)
        .collect();
    let (code, known) = match (messages.is_empty(), citable.last()) {
        (true, _) => (Code::InvalidArguments, String::new()),
        (false, None) => (
            Code::UnknownSource,
            " This chat has no sources yet.".to_owned(),
        ),
        // The numbers between belong to other branches.
        (false, Some(last)) if *last as usize > citable.len() => (
            Code::UnknownSource,
            " Cite only numbers that a tool has returned.".to_owned(),
        ),
        (false, Some(count)) => (
            Code::UnknownSource,
            format!(" This chat's sources are numbered 1 to {count}."),
        ),
    };
    let ignored = found
        .ignored_in_charts
        .iter()
        .filter(|it| !passed.ignored_in_charts.contains(it));
    messages.extend(
        found
            .chart_problems
            .iter()
            .chain(ignored)
            .take(MAX_DETAILS)
            .map(|problem| format!("a chart {problem}")),
    );
    let details: Vec<Detail> = messages
        .into_iter()
        .map(|message| Detail::new(path, message))
        .collect();
    let message =
        format!("The document was not written. Correct or remove what the details name.{known}");
    Ok((!details.is_empty()).then(|| Problem::new(code, message).with_details(details)))
}
