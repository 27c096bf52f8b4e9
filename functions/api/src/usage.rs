//! `GET /v1/usage`.

use axum::Json;
use axum::extract::State;
use moratus_core::price::Cost;
use moratus_core::time::Time;
use moratus_http::{ApiError, Caller, Query, USER_RULE, is_user_id};
use moratus_store::usage::UsageLine;
use moratus_store::{Services, clock};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::paging::{List, Paging, page};

const MAX_CURSOR_BYTES: usize = 512;

#[derive(Deserialize)]
pub struct Filter {
    from: Option<String>,
    to: Option<String>,
    user: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct DailyUsage {
    #[schemars(extend("format" = "date"))]
    date: String,
    /// Null for the key's owner.
    user: Option<String>,
    /// Null for calls that no model made.
    model: Option<String>,
    input_tokens: u64,
    output_tokens: u64,
    /// Part of `input_tokens`.
    cached_input_tokens: u64,
    /// Of tools.
    calls: u64,
    /// In dollars. Null unless the price of every token is known.
    cost: Option<Cost>,
}

pub async fn list(
    State(Services { store, .. }): State<Services>,
    Caller(owner): Caller,
    Query(Filter { from, to, user }): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<DailyUsage>>, ApiError> {
    let day = |name: &str, date: Option<String>| {
        let invalid = || ApiError::invalid(format!("`{name}` must be a date such as 2026-12-25."));
        date.map(|it| Time::of_date(&it).ok_or_else(invalid))
            .transpose()
    };
    let (first, last) = (day("from", from)?, day("to", to)?);
    if first.zip(last).is_some_and(|(first, last)| first > last) {
        return Err(ApiError::invalid("`from` must not be after `to`."));
    }
    let last = last.unwrap_or_else(clock::now);
    let after = paging.after(|cursor| {
        let place = hex::decode(cursor)
            .ok()
            .filter(|it| it.len() <= MAX_CURSOR_BYTES)?;
        String::from_utf8(place).ok()
    })?;
    let owner = match user {
        Some(id) if !is_user_id(&id) => {
            return Err(ApiError::invalid(format!("`user` {USER_RULE}.")));
        }
        Some(id) if owner.user_id().is_none() => owner.user(&id),
        Some(id) if owner.user_id() != Some(&id) => return Ok(page(Vec::new(), None)),
        _ => owner,
    };
    let (days, limit) = ((first.unwrap_or(last), last), paging.limit());
    let mut lines = store
        .usage(&owner, days, after.as_deref(), limit + 1)
        .await?;
    let next = (lines.len() > limit).then(|| hex::encode(&lines[limit - 1].place));
    lines.truncate(limit);
    let item = |UsageLine {
                    date,
                    user,
                    model,
                    spent,
                    ..
                }| DailyUsage {
        date,
        user,
        model,
        input_tokens: spent.input_tokens,
        output_tokens: spent.output_tokens,
        cached_input_tokens: spent.cached_input_tokens,
        calls: spent.calls,
        cost: spent.cost(),
    };
    Ok(page(lines.into_iter().map(item).collect(), next))
}
