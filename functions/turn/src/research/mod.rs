//! A `research` call: starts its child run, and logs the child's notes as its result. Between the
//! two, nothing runs for the parent.

mod notes;

use std::sync::Arc;

use anyhow::{Context, Result};
use moratus_core::decide::{Command, Decision, open_child};
use moratus_core::next::{ChildTask, Trigger, child_task};
use moratus_core::run::{Call, Run};
use moratus_store::{Services, clock};
use moratus_tools::{Function, Research};

pub use notes::{WARNINGS, room as room_for_notes};

pub async fn follow(
    services: &Services,
    mut run: Arc<Run>,
    call_id: &str,
    context_tokens: usize,
) -> Result<Arc<Run>> {
    let store = &services.store;
    let mut child = store.load(&run.id.child_of(call_id)).await?;
    loop {
        let call = run.call(call_id).context("the run has no such call")?;
        match (child_task(&run, call, child.as_deref()), child.clone()) {
            (Some(ChildTask::Open), _) => {
                child = Some(
                    store
                        .open_child(opening(services, &run, call).await?)
                        .await?,
                );
            }
            (Some(ChildTask::Start), _) => {
                let call_id = call_id.to_owned();
                run = store.update(run, &Command::StartChild { call_id }).await?;
            }
            (Some(ChildTask::End), Some(child)) => {
                let calls = run.steps.last().map_or(1, |step| step.calls.len());
                let output = notes::result(store, &child, notes::room(context_tokens, calls))
                    .await?
                    .into();
                run = store
                    .update(run, &Command::EndChild { child, output })
                    .await?;
            }
            (Some(ChildTask::Cancel), Some(unwanted)) => {
                child = Some(store.update(unwanted, &Command::CANCEL).await?);
            }
            (_, child) => {
                if run.cancelled_jobs().any(|it| it.id == call_id) {
                    store.note_job_cancelled(&run.id.chat, call_id).await?;
                }
                if let Some(child) = child {
                    services.send_next(&child, Trigger::Followed).await?;
                }
                return Ok(run);
            }
        }
    }
}

async fn opening(Services { bucket, .. }: &Services, run: &Run, call: &Call) -> Result<Decision> {
    let asked: Research = serde_json::from_value(bucket.checked_arguments(call).await?)?;
    let functions: Vec<Function> = bucket.open_list(run.options.functions.as_ref()).await?;
    let mut tools = run.options.tools.clone();
    // The caller's function may have taken a built-in tool's name.
    tools.retain(|name| {
        Research::TOOLS.contains(&&**name) && functions.iter().all(|it| it.name != *name)
    });
    Ok(open_child(
        run,
        &call.id,
        asked.first_message(),
        tools,
        clock::now(),
    ))
}
