//! The daily caps on tokens and calls, and what has been spent of them. Days are UTC's.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::limits::Usage;
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_core::time::Time;
use serde::Deserialize;

use crate::counters::{SHARDS, every_shard, shard_key};
use crate::table::{Key, number};
use crate::write::Write;
use crate::{DAY, Services, Settings, Store, clock};

/// Batches leave a tenth of each cap to chats.
const KEPT_FOR_CHATS: u64 = 10;

#[derive(Clone, Copy)]
pub struct Caps {
    pub tokens: u64,
    pub calls: u64,
}

#[derive(Clone, Copy)]
pub struct DailyCaps {
    owner: Caps,
    user: Caps,
    pub total_tokens: u64,
}

impl DailyCaps {
    pub fn from_settings(settings: &Settings) -> Result<DailyCaps> {
        let owner = Caps {
            tokens: settings.limit("MORATUS_MAX_TOKENS_PER_DAY", 100_000_000)?,
            calls: settings.limit("MORATUS_MAX_CALLS_PER_DAY", 50_000)?,
        };
        let user_tokens = settings.limit("MORATUS_USER_MAX_TOKENS_PER_DAY", 5_000_000)?;
        let user_calls = settings.limit("MORATUS_USER_MAX_CALLS_PER_DAY", 1000)?;
        let total = (2 * owner.tokens).max(200_000_000);
        Ok(DailyCaps {
            owner,
            user: Caps {
                tokens: user_tokens.min(owner.tokens),
                calls: user_calls.min(owner.calls),
            },
            total_tokens: settings.limit("MORATUS_TOTAL_TOKENS_PER_DAY", total)?,
        })
    }

    pub fn of(&self, owner: &Owner) -> Caps {
        match owner.is_user() {
            true => self.user,
            false => self.owner,
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Spent {
    pub input_tokens: u64,
    pub output_tokens: u64,
    #[serde(default)]
    pub calls: u64,
}

impl Spent {
    fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

/// Where an owner stands against each daily cap.
#[derive(Clone, Copy)]
pub struct Quota {
    caps: Caps,
    total_cap: u64,
    tokens: u64,
    calls: u64,
    total_tokens: u64,
    pub renews_at: Time,
}

impl Quota {
    /// Why nothing more may start, if that is so.
    pub fn refusal(&self) -> Option<Problem> {
        let spent = if self.tokens >= self.caps.tokens {
            format!("Today's {} tokens", self.caps.tokens)
        } else if self.calls >= self.caps.calls {
            format!("Today's {} tool calls", self.caps.calls)
        } else if self.total_tokens >= self.total_cap {
            "The whole deployment's tokens for today".to_owned()
        } else {
            return None;
        };
        let message = format!("{spent} are spent. The budget renews at midnight UTC.");
        Some(Problem::new(Code::QuotaExceeded, message))
    }

    pub fn for_batches(self) -> Quota {
        let lower = |cap: u64| cap - cap / KEPT_FOR_CHATS;
        Quota {
            caps: Caps {
                tokens: lower(self.caps.tokens),
                calls: lower(self.caps.calls),
            },
            total_cap: lower(self.total_cap),
            ..self
        }
    }

    /// Once these are counted too.
    pub fn after(self, usage: Usage, calls: u64) -> Quota {
        Quota {
            tokens: self.tokens.saturating_add(usage.total()),
            total_tokens: self.total_tokens.saturating_add(usage.total()),
            calls: self.calls + calls,
            ..self
        }
    }

    /// Whether other runs could reach a cap within the time of one reply.
    pub fn is_near(&self) -> bool {
        let others = Usage {
            input_tokens: 10_000_000,
            ..Usage::default()
        };
        self.after(others, 5000).refusal().is_some()
    }
}

fn day_key(owner: &Owner, at: Time) -> Key {
    Key::in_owner(owner, format!("day#{}", at.date()))
}

/// Counts what a run has spent since `before`, for its owner and for the deployment.
pub(crate) fn on_change(before: &Run, after: &Run) -> Vec<Write> {
    let input = after.usage.input_tokens - before.usage.input_tokens;
    let output = after.usage.output_tokens - before.usage.output_tokens;
    let (calls, now) = (after.new_calls_since(before), after.updated_at);
    let count = |owner: &Owner| {
        let key = shard_key(&day_key(owner, now), fastrand::u64(..SHARDS));
        let assignments =
            "expires_at = :expiry ADD input_tokens :input, output_tokens :output, calls :calls";
        Write::update(&key, assignments)
            .value(":expiry", number((now + DAY * 2).seconds()))
            .value(":input", number(input))
            .value(":output", number(output))
            .value(":calls", number(calls))
    };
    let has_tokens = input > 0 || output > 0;
    let own = (has_tokens || calls > 0).then(|| count(after.id.chat.owner()));
    let total = has_tokens.then(|| count(&Owner::operator()));
    own.into_iter().chain(total).collect()
}

impl Store {
    pub async fn spent_on(&self, owner: &Owner, day: Time) -> Result<Spent> {
        let shards: Vec<Spent> = every_shard(&self.table, &day_key(owner, day)).await?;
        let sum = |field: fn(&Spent) -> u64| shards.iter().map(field).fold(0, u64::saturating_add);
        Ok(Spent {
            input_tokens: sum(|shard| shard.input_tokens),
            output_tokens: sum(|shard| shard.output_tokens),
            calls: sum(|shard| shard.calls),
        })
    }
}

impl Services {
    pub async fn quota(&self, owner: &Owner) -> Result<Quota> {
        let (now, everyone) = (clock::now(), Owner::operator());
        let (own, total) = tokio::try_join!(
            self.store.spent_on(owner, now),
            self.store.spent_on(&everyone, now)
        )?;
        Ok(Quota {
            caps: self.daily_caps.of(owner),
            total_cap: self.daily_caps.total_tokens,
            tokens: own.tokens(),
            calls: own.calls,
            total_tokens: total.tokens(),
            renews_at: now + now.until_next(DAY),
        })
    }
}
