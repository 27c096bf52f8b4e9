//! Fires an owner's schedules. A firing's time is its batch's idempotency key, and the schedule moves
//! on only after that has started. So a firing that is repeated, late or broken off starts one batch.

use anyhow::Result;
use moratus_admission::BatchStart;
use moratus_batches::{Batches, Schedule};
use moratus_core::ids::{BatchId, Owner};
use moratus_core::locale::Locale;
use moratus_core::problem::Code;
use moratus_http::ApiError;
use moratus_store::clock;
use moratus_store::metrics::{self, Metric};
use serde_json::json;

use crate::Intake;

impl Intake {
    pub(crate) async fn fire_schedules(&self, owner: &Owner) -> Result<()> {
        let batches = Batches::new(&self.services);
        let mut due = Vec::from_iter(batches.schedules(owner).await?);
        due.retain(|(_, it)| it.next_at <= clock::now());
        // There may be room for only some.
        due.sort_by_key(|(_, it)| it.next_at);
        for (name, schedule) in due {
            let outcome = self
                .fire(&batches, &name, &schedule)
                .await
                .map_err(|it| it.problem().clone());
            match &outcome {
                // It stays due, so the next sweep asks again.
                Err(it)
                    if matches!(
                        it.code,
                        Code::BatchRunning | Code::RateLimited | Code::Unavailable
                    ) =>
                {
                    continue;
                }
                Err(refusal) => {
                    tracing::warn!(code = ?refusal.code, "a scheduled batch was refused");
                    metrics::record(&[Metric::Count("BatchesRefused", 1)]);
                }
                Ok(_) => {}
            }
            let outcome = outcome.map_err(|it| it.for_user(Locale::En));
            let is_kept = batches
                .change_schedules(owner, |all| {
                    let is_unfired = |it: &&mut Schedule| {
                        it.batch_id == schedule.batch_id && it.recent == schedule.recent
                    };
                    if let Some(current) = all.get_mut(&name).filter(is_unfired) {
                        current.note_firing(outcome.clone(), clock::now());
                    }
                    all.contains_key(&name)
                })
                .await?;
            // It was ended meanwhile, perhaps with all else of its owner's.
            if let (false, Ok(batch)) = (is_kept, &outcome) {
                batches.delete(batch, clock::now()).await?;
            }
        }
        Ok(())
    }

    async fn fire(
        &self,
        batches: &Batches,
        name: &str,
        schedule: &Schedule,
    ) -> Result<BatchId, ApiError> {
        let (latest, key) = (
            batches.latest_of(schedule).await?.ok_or_else(no_list)?,
            json!(["schedule", name, schedule.batch_id, schedule.next_at]),
        );
        let request = self
            .admission
            .rerun_request(&latest, None, Some(key.to_string()))
            .await?;
        match self
            .admission
            .begin_batch(latest.id.owner(), request, async { Ok(()) })
            .await?
        {
            BatchStart::Batch(batch) => Ok(batch.id),
            BatchStart::DryRun(_) => Err(ApiError::invalid("A dry run cannot be scheduled.")),
        }
    }
}

fn no_list() -> ApiError {
    ApiError::new(
        Code::NotFound,
        "The schedule's batches have been deleted, so it has no list to run.",
    )
}
