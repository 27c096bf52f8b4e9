//! The stages that keep runs going.

use std::time::Duration;

use anyhow::Result;
use moratus_core::decide::Command;
use moratus_core::ids::RunId;
use moratus_core::next::Trigger;
use moratus_core::run::Run;
use moratus_core::time::Time;
use moratus_store::{Due, PendingCancel, Services, clock};

use crate::each::each;

/// A job that could not be cancelled for this long has ended by itself.
const CANCEL_FOR: Duration = Duration::from_secs(60 * 60);

pub async fn resend_lost(services: &Services, now: Time) -> Result<()> {
    let overdue = now - services.lease;
    each(services.store.due(Due::Active, overdue), |chat| {
        (chat.id.clone(), recheck(services, chat.latest(), overdue))
    })
    .await
}

/// Resends each piece of the run's work that has shown no sign of life since `overdue`.
pub async fn recheck(services: &Services, id: RunId, overdue: Time) -> Result<()> {
    let store = &services.store;
    let Some(run) = store.load(&id).await? else {
        return Ok(());
    };
    let length = run.length;
    let before = store.update(run, &Command::Expire).await?;
    if before.length > length {
        services.send_next(&before, Trigger::Changed).await?;
    }
    let (mut run, mut attended) = (before.clone(), Vec::new());
    for work in before.pending() {
        let is_lost = |renewed| before.is_unattended(&work, renewed, overdue, clock::now());
        let mut renewed_until = Time::default();
        // The heartbeat is read only if the log itself shows no life.
        if is_lost(renewed_until)
            && let Some(renewal) = store.renewal(&before, &work).await?
        {
            renewed_until = renewal.until;
        }
        if is_lost(renewed_until) {
            let review = Command::Review {
                work,
                renewed_until,
            };
            run = store.update(run, &review).await?;
        } else {
            attended.push(work);
        }
    }
    let mut lost = run.pending();
    lost.retain(|work| !attended.contains(work));
    services.send_next(&run, Trigger::Lost(&lost)).await?;
    for child in Vec::from_iter(run.open_children()) {
        Box::pin(recheck(services, child, overdue)).await?;
    }
    tell_parent(services, &run, overdue).await
}

/// The news of a child's end may have been lost too.
async fn tell_parent(services: &Services, run: &Run, overdue: Time) -> Result<()> {
    if run.is_child() && run.is_finished() && run.updated_at <= overdue {
        services.send_next(run, Trigger::Changed).await?;
    }
    Ok(())
}

/// Closes the approvals that nobody answered, and lets their runs go on without them.
pub async fn expire_approvals(services: &Services, now: Time) -> Result<()> {
    let store = &services.store;
    each(store.due(Due::Asleep, now), |chat| {
        (chat.id.clone(), async move {
            let Some(run) = store.load(&chat.latest()).await? else {
                return Ok(());
            };
            let run = store.update(run, &Command::Expire).await?;
            services.send_next(&run, Trigger::Changed).await
        })
    })
    .await
}

pub async fn retry_cancels(services: &Services, now: Time) -> Result<()> {
    let cancels = services.store.pending_cancels(now - services.lease);
    each(cancels, |cancel| {
        (cancel.run.chat.clone(), retry_cancel(services, cancel, now))
    })
    .await
}

/// Asks again for each of a cancelled run's jobs whose provider has not been told.
async fn retry_cancel(services: &Services, cancel: PendingCancel, now: Time) -> Result<()> {
    let store = &services.store;
    let mut untold = Vec::new();
    if let Some(run) = store.load(&cancel.run).await? {
        for call in run.cancelled_jobs() {
            if !store.is_job_cancelled(&run.id.chat, &call.id).await? {
                untold.push(call.work());
            }
        }
        services.send_next(&run, Trigger::Lost(&untold)).await?;
    }
    if untold.is_empty() || now.since(cancel.due_at) > CANCEL_FOR {
        store.close_pending_cancel(&cancel.run).await?;
    }
    Ok(())
}

pub async fn resume_all(services: &Services) -> Result<()> {
    let store = &services.store;
    each(store.due(Due::Active, Time(u64::MAX)), |chat| {
        (chat.id.clone(), async move {
            let Some(run) = store.load(&chat.latest()).await? else {
                return Ok(());
            };
            let children = store.children(run.open_children().collect()).await?;
            for run in [run].into_iter().chain(children) {
                let run = store.update(run, &Command::Resume).await?;
                services
                    .send_next(&run, Trigger::Lost(&run.pending()))
                    .await?;
                tell_parent(services, &run, Time(u64::MAX)).await?;
            }
            Ok(())
        })
    })
    .await
}
