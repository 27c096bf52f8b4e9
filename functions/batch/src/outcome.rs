//! What an item's finished run comes to.

use anyhow::Result;
use moratus_batches::{Batch, Batches, ItemResult, Plan};
use moratus_core::event::Status;
use moratus_core::fact::StoredFile;
use moratus_core::output::{File, Warning};
use moratus_core::run::{Call, Run};
use moratus_store::Services;
use moratus_tools::{Arguments, CreateDocument, EditDocument};
use serde_json::json;

use crate::{evidence, outage};

/// The warnings of a document that put what it says in doubt.
const DOUBTS: [&str; 3] = ["unsupported_figure", "misplaced_figure", "unknown_source"];

/// `None` while it runs.
pub async fn of(
    services: &Services,
    batch: &Batch,
    plan: &Plan,
    slot: u32,
    run: &Run,
) -> Result<Option<ItemResult>> {
    let Some(ending) = &run.ending else {
        return Ok(None);
    };
    let files = last_versions(run);
    let doubts = files.iter().flat_map(|(call, file, _)| doubts(call, file));
    let mut result = ItemResult {
        text: run.answer().map(str::to_owned),
        output: run.output.as_deref().cloned(),
        warnings: run
            .warnings()
            .into_iter()
            .chain(doubts.map(|it| it.for_user(batch.locale)))
            .collect(),
        evidence: evidence::of(services, run).await?,
        sources: run.announced_sources().iter().map(|it| json!(it)).collect(),
        files: files
            .iter()
            .map(|(_, file, stored)| (File::clone(file), stored.key.clone()))
            .collect(),
        stop_reason: ending.stop_reason,
        ..ItemResult::bare(ending.status, ending.error.as_ref())
    };
    if result.status == Status::Completed {
        let children = services.store.children(run.children().collect()).await?;
        outage::report(run, &children, &mut result);
    }
    if let Some(findings) = result
        .findings()
        .filter(|_| batch.lineage.previous.is_some())
    {
        let batches = Batches::new(services);
        let item = batches.item_in(plan, slot).await?;
        result.changes = batches.last_values(batch, &item).await?.changes(&findings);
    }
    Ok(Some(result))
}

/// Without the drafts that were edited or written again. A copy in another format is no draft.
fn last_versions(run: &Run) -> Vec<(&Call, &File, &StoredFile)> {
    let is_document = |call: &Call| {
        [CreateDocument::SPEC.name, EditDocument::SPEC.name].contains(&call.name.as_str())
    };
    let mut kept: Vec<(&Call, &File, &StoredFile)> = Vec::new();
    for call in run.calls() {
        for (file, stored) in call.row.files.iter().flatten().zip(&call.stored.files) {
            kept.retain(|(maker, earlier, _)| {
                let is_edited = call.arguments["file_id"] == earlier.id
                    && earlier.media_type == file.media_type;
                let is_rewritten = earlier.name == file.name && !in_one_step(run, call, maker);
                !(is_document(call) && is_document(maker) && (is_edited || is_rewritten))
            });
            kept.push((call, file, stored));
        }
    }
    kept
}

fn in_one_step(run: &Run, one: &Call, other: &Call) -> bool {
    let step_of = |call: &Call| {
        run.steps
            .iter()
            .position(|step| step.calls.iter().any(|it| it.id == call.id))
    };
    step_of(one) == step_of(other)
}

/// An edit does not repeat the warnings of the version before it, so the figures are counted too.
fn doubts(call: &Call, file: &File) -> Vec<Warning> {
    let told = call
        .row
        .warnings
        .iter()
        .flatten()
        .filter(|it| DOUBTS.contains(&it.code.as_str()));
    let mut told = Vec::from_iter(told.cloned());
    let count = |status| {
        file.figures
            .as_ref()
            .and_then(|it| it.get(status))
            .copied()
            .unwrap_or(0)
    };
    let doubtful = count("unsupported") + count("misplaced");
    if told.is_empty() && doubtful > 0 {
        told.push(Warning::new(
            DOUBTS[0],
            format!(
                "{doubtful} of the figures in {} are not borne out by their sources.",
                file.name
            ),
        ));
    }
    told
}
