//! `/v1/schedules`.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use moratus_admission::{MAX_NAME_BYTES, is_name};
use moratus_batches::{Schedule, ScheduleView, Timetable};
use moratus_http::{ApiError, Caller, Path, Query, body};
use moratus_store::clock;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Api;
use crate::paging::{List, Paging};

const MAX_SCHEDULES: usize = 20;
const MAX_CRON_BYTES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleRequest {
    batch_id: String,
    /// Minute, hour, day of the month, month and day of the week. The minute is one number.
    #[schemars(length(max = MAX_CRON_BYTES))]
    cron: String,
    /// An IANA name. UTC by default.
    timezone: Option<String>,
}

pub async fn list(
    State(api): State<Api>,
    Caller(owner): Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<List<ScheduleView>>, ApiError> {
    let all = api.batches.schedules(&owner).await?;
    Ok(paging.page_by_name(all.iter().map(|(name, it)| it.view(name)), |it| &it.name))
}

pub async fn read(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
) -> Result<Json<ScheduleView>, ApiError> {
    let found = api.batches.schedules(&owner).await?.remove(&name);
    Ok(Json(found.ok_or_else(missing)?.view(&name)))
}

pub async fn put(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
    body: Body,
) -> Result<Json<ScheduleView>, ApiError> {
    let asked: ScheduleRequest = body::read(body).await?;
    if !is_name(&name) {
        return Err(ApiError::invalid(format!(
            "A schedule's name has up to {MAX_NAME_BYTES} letters, digits and `_.-`, and starts with a letter or a digit."
        )));
    } else if asked.cron.len() > MAX_CRON_BYTES {
        return Err(ApiError::invalid_field("/cron", "is too long"));
    }
    let timetable = Timetable {
        cron: asked.cron,
        timezone: asked.timezone.unwrap_or_else(|| "UTC".into()),
    };
    let next_at = timetable
        .next_after(clock::now())
        .map_err(|it| ApiError::invalid_fields(vec![it]))?;
    // Its first batch may have been deleted since, and its times can still be changed.
    let current = api.batches.schedules(&owner).await?.remove(&name);
    let batch_id = match current.filter(|it| it.batch_id.to_string() == asked.batch_id) {
        Some(current) => current.batch_id,
        None => api.batch(&owner, &asked.batch_id).await?.id,
    };
    api.admission.admit_write(&owner).await?;
    let new = Schedule {
        batch_id,
        timetable,
        next_at,
        recent: Vec::new(),
        error: None,
    };
    let stored = api.batches.change_schedules(&owner, |all| {
        let schedule = match all.get(&name) {
            None if all.len() >= MAX_SCHEDULES => return None,
            Some(old) if old.batch_id != new.batch_id => new.clone(),
            // A repeat must not put off a firing that is due.
            Some(old) if old.timetable == new.timetable => old.clone(),
            Some(old) => Schedule {
                recent: old.recent.clone(),
                ..new.clone()
            },
            None => new.clone(),
        };
        let view = schedule.view(&name);
        all.insert(name.clone(), schedule);
        Some(view)
    });
    let full = || {
        ApiError::invalid(format!(
            "An owner may have at most {MAX_SCHEDULES} schedules."
        ))
    };
    Ok(Json(stored.await?.ok_or_else(full)?))
}

/// Not counted as a write: stopping must work when an owner is over every limit.
pub async fn delete(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(name): Path<String>,
) -> Result<StatusCode, ApiError> {
    api.batches
        .schedules(&owner)
        .await?
        .get(&name)
        .ok_or_else(missing)?;
    api.batches
        .change_schedules(&owner, |all| drop(all.remove(&name)))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

fn missing() -> ApiError {
    ApiError::not_found("schedule")
}
