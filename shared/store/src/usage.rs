//! What is spent, by day, user and model. The daily caps read the same rows as the report.
//!
//! All are in the account's partition, and each is spread over shards:
//!
//! - `day#DATE#MODEL` is what the account spent itself.
//! - `day#DATE` is the sum of what its end users spent, so that its cap needs one short read.
//! - `day#DATE~USER #MODEL` is what one of them spent.

use std::time::Duration;

use anyhow::Result;
use futures::TryStreamExt;
use moratus_core::ids::Owner;
use moratus_core::price::Cost;
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::Deserialize;

use crate::counters::{SHARDS, every_shard, shard_key};
use crate::table::{Key, number, readable};
use crate::write::Write;
use crate::{DAY, Store, clock};

const KEPT_FOR: Duration = Duration::from_secs(400 * DAY.as_secs());

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_input_tokens: u64,
    pub calls: u64,
    priced_tokens: u64,
    picodollars: u64,
}

impl Spent {
    pub(crate) fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// `None` unless every token had a price.
    pub fn cost(self) -> Option<Cost> {
        (self.priced_tokens == self.tokens()).then_some(Cost(self.picodollars))
    }

    fn plus(self, more: Spent) -> Spent {
        let sum = |field: fn(&Spent) -> u64| field(&self).saturating_add(field(&more));
        Spent {
            input_tokens: sum(|it| it.input_tokens),
            output_tokens: sum(|it| it.output_tokens),
            cached_input_tokens: sum(|it| it.cached_input_tokens),
            calls: sum(|it| it.calls),
            priced_tokens: sum(|it| it.priced_tokens),
            picodollars: sum(|it| it.picodollars),
        }
    }
}

/// One user's use of one model on one day.
pub struct UsageLine {
    /// Lines are in the order of this.
    pub place: String,
    pub date: String,
    pub user: Option<String>,
    /// `None` for calls that no model made.
    pub model: Option<String>,
    pub spent: Spent,
}

#[derive(Deserialize)]
struct Row {
    sk: String,
    #[serde(flatten)]
    spent: Spent,
}

impl Row {
    /// `None` for a sum.
    fn into_line(self) -> Option<UsageLine> {
        let (place, _shard) = self.sk.rsplit_once('#')?;
        let (day, model) = place.strip_prefix("day#")?.rsplit_once('#')?;
        let (date, user) = day.split_once('~').unwrap_or((day, ""));
        let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        Some(UsageLine {
            place: place.to_owned(),
            date: date.to_owned(),
            user: named(user.trim_end()),
            model: named(model),
            spent: self.spent,
        })
    }
}

fn day_key(owner: &Owner, at: Time) -> Key {
    let user = owner.user_id().map(|id| format!("~{id} "));
    let sk = format!("day#{}{}", at.date(), user.unwrap_or_default());
    Key::in_owner(&owner.account(), sk)
}

/// Counts what a run has spent since `before`, for its owner, their account and the deployment.
pub(crate) fn on_change(before: &Run, after: &Run) -> Vec<Write> {
    let usage = after.own_usage().without(before.own_usage());
    let (calls, now) = (after.new_calls_since(before), after.updated_at);
    if usage.total() == 0 && calls == 0 {
        return Vec::new();
    }
    let cost = after.model.as_ref().and_then(|it| it.priced(usage).cost);
    let count = |key: Key, kept_for: Duration| {
        let assignments = "expires_at = :expiry ADD input_tokens :input, output_tokens :output, \
            cached_input_tokens :cached, calls :calls, priced_tokens :priced, picodollars :cost";
        Write::update(&shard_key(&key, fastrand::u64(..SHARDS)), assignments)
            .value(":expiry", number((now + kept_for).seconds()))
            .value(":input", number(usage.input_tokens))
            .value(":output", number(usage.output_tokens))
            .value(":cached", number(usage.cached_input_tokens))
            .value(":calls", number(calls))
            .value(":priced", number(cost.map_or(0, |_| usage.total())))
            .value(":cost", number(cost.unwrap_or_default().0))
    };
    let owner = after.id.chat.owner();
    let mut own = day_key(owner, now);
    own.sk += &format!("#{}", after.model.as_ref().map_or("", |it| &it.name));
    let sums = [
        owner.user_id().map(|_| owner.account()),
        (usage.total() > 0).then(Owner::operator),
    ];
    let sums = sums
        .iter()
        .flatten()
        .map(|it| count(day_key(it, now), DAY * 2));
    [count(own, KEPT_FOR)].into_iter().chain(sums).collect()
}

impl Store {
    /// An account's includes its end users'.
    pub async fn spent_on(&self, owner: &Owner, day: Time) -> Result<Spent> {
        let shards: Vec<Spent> = every_shard(&self.table, &day_key(owner, day)).await?;
        Ok(shards.into_iter().fold(Spent::default(), Spent::plus))
    }

    /// Up to `count` lines of the days from `first` to `last`, past the one whose place is `after`.
    pub async fn usage(
        &self,
        owner: &Owner,
        (first, last): (Time, Time),
        after: Option<&str>,
        count: usize,
    ) -> Result<Vec<UsageLine>> {
        let today = clock::now();
        let (mut day, last) = (first.max(today - KEPT_FOR), last.min(today));
        let mut lines: Vec<UsageLine> = Vec::new();
        while day.date() <= last.date() {
            let mut start = day_key(owner, day);
            // An account's days lie side by side, but a user's have other users' between them.
            let (end, until) = match owner.user_id() {
                Some(_) => (format!("{}$", start.sk), day),
                None => (format!("{}\u{7f}", day_key(owner, last).sk), last),
            };
            day = until + DAY;
            start.sk = start
                .sk
                .max(after.map(|it| format!("{it}$")).unwrap_or_default());
            if start.sk > end {
                continue;
            }
            let mut rows = readable::<Row>(self.table.between(&start, &end));
            while let Some(row) = rows.try_next().await? {
                let (Some(line), is_full) = (row.into_line(), lines.len() == count) else {
                    continue;
                };
                match lines.last_mut().filter(|it| it.place == line.place) {
                    Some(same) => same.spent = same.spent.plus(line.spent),
                    None if is_full => return Ok(lines),
                    None => lines.push(line),
                }
            }
        }
        Ok(lines)
    }
}
