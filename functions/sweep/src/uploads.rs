//! The stages for uploads.

use anyhow::Result;
use moratus_core::time::Time;
use moratus_store::Services;
use moratus_store::uploads::Due;

use crate::each::each;

pub async fn close(Services { store, .. }: &Services, now: Time) -> Result<()> {
    each(store.due_uploads(Due::Open, now), |upload| {
        (upload.id.0.clone(), async move {
            store.close_upload(&upload).await
        })
    })
    .await
}

pub async fn delete_old(Services { store, .. }: &Services, idle_since: Time) -> Result<()> {
    each(store.due_uploads(Due::Idle, idle_since), |upload| {
        (upload.id.0.clone(), async move {
            store.expire_upload(&upload).await
        })
    })
    .await
}

pub async fn purge(Services { store, .. }: &Services, until: Time, now: Time) -> Result<()> {
    each(store.due_uploads(Due::Purge, until), |upload| {
        (upload.id.0.clone(), async move {
            store.purge_upload(&upload, now).await
        })
    })
    .await
}
