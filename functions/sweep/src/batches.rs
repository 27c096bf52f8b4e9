//! The stages for batches.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_batches::{Batch, Batches};
use moratus_core::ids::Owner;
use moratus_core::locale::Locale;
use moratus_core::message::{INTAKE_QUEUE, Message, Outgoing};
use moratus_core::problem::{Code, Problem};
use moratus_core::time::Time;
use moratus_store::{Due, Services};
use moratus_worker::Delivery;
use serde_json::{Value, json};

use crate::each::{AT_ONCE, each};

/// As many chats as one pass can purge in its time.
const DELETIONS_PER_PASS: u32 = 500;

/// Also for a busy batch: a lost message stops one of its items, and the others hide that.
pub async fn resend(services: &Services, now: Time) -> Result<()> {
    each(Batches::new(services).due(Due::Active, now), |batch| {
        let message = Outgoing::whole_batch(&batch.id);
        (batch.id.0, services.queues.send_one(message))
    })
    .await
}

pub async fn fire_schedules(services: &Services, now: Time) -> Result<()> {
    let owners = Batches::new(services).owners_with_due_schedules(now);
    let send = |owner| {
        services
            .queues
            .send_one(Outgoing::to(INTAKE_QUEUE, Message::Schedules(owner)))
    };
    owners.try_for_each_concurrent(AT_ONCE, send).await
}

pub async fn delete_old(services: &Services, idle_since: Time, now: Time) -> Result<()> {
    let batches = &Batches::new(services);
    each(batches.due(Due::Idle, idle_since), |batch| {
        (batch.id.0.clone(), async move {
            // A schedule goes on from its latest batch, however rarely it fires.
            let first = batch.lineage.retry_of.as_ref().unwrap_or(&batch.id);
            for schedule in batches.schedules(batch.id.owner()).await?.values() {
                let latest = batches.latest_of(schedule).await?;
                if latest.is_some_and(|it| [first, &batch.id].contains(&&it.id)) {
                    return Ok(());
                }
            }
            batches.delete(&batch.id, now).await
        })
    })
    .await
}

pub async fn purge(services: &Services, now: Time) -> Result<()> {
    let (mut due, mut left) = (
        Batches::new(services).due(Due::Purge, now),
        DELETIONS_PER_PASS,
    );
    while let Some(batch) = due.try_next().await? {
        let until = batch.next.min(batch.deleted_items + left);
        left -= until - batch.deleted_items;
        if let Err(error) = purge_batch(services, &batch, until).await {
            tracing::warn!(batch = %batch.id, error = format!("{error:#}"), "a batch was not purged");
        }
    }
    Ok(())
}

/// Deletes its items' chats up to the slot `until`, and after the last of them the batch itself.
async fn purge_batch(services: &Services, batch: &Batch, until: u32) -> Result<()> {
    let (store, batches) = (&services.store, Batches::new(services));
    let ended_at = batch.finished_at.unwrap_or_default();
    let deletions = stream::iter(batch.deleted_items..until).map(|slot| async move {
        store
            .tombstone(&batch.run_of(slot), ended_at)
            .await
            .map(drop)
    });
    deletions
        .buffer_unordered(AT_ONCE)
        .try_collect::<()>()
        .await?;
    if until == batch.next {
        return batches.purge(batch).await;
    }
    match batches.hold(&batch.id).await? {
        Some(mut held) => {
            batches
                .change(&mut held, |it| it.deleted_items = until)
                .await
        }
        None => Ok(()),
    }
}

/// A request on the intake queue is the one message that holds what is nowhere else.
pub async fn return_request(services: &Services, delivery: &Delivery) -> Result<()> {
    let message = "This request could not be taken in after ten tries. Send it again.";
    let error = json!({"error": Problem::new(Code::Internal, message).for_user(Locale::En), "request": delivery.body});
    // In its owner's folder, erasure finds it.
    let request: Value = serde_json::from_str(&delivery.body).unwrap_or_default();
    let owner = request["owner"]
        .as_str()
        .or(request["detail"]["owner"].as_str());
    let folder = owner.filter(|name| Owner::is_folder_name(name));
    let key = format!(
        "outbox/{}/{}.error.json",
        folder.unwrap_or("_unknown"),
        delivery.id
    );
    services
        .bucket
        .put_at(&key, format!("{error:#}\n").into())
        .await
}
