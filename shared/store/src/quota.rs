//! The daily caps on tokens and calls, and where an owner stands against them. Days are UTC's.

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::limits::Usage;
use moratus_core::problem::{Code, Problem};

use moratus_core::time::Time;

use crate::{DAY, Services, Settings, clock};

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

/// What one owner has spent of their caps.
#[derive(Clone, Copy)]
struct Budget {
    caps: Caps,
    tokens: u64,
    calls: u64,
}

impl Budget {
    fn exhausted(&self) -> Option<String> {
        if self.tokens >= self.caps.tokens {
            Some(format!("{} tokens", self.caps.tokens))
        } else {
            (self.calls >= self.caps.calls).then(|| format!("{} tool calls", self.caps.calls))
        }
    }
}

/// Where an owner stands against each daily cap.
#[derive(Clone, Copy)]
pub struct Quota {
    own: Budget,
    /// For an end user, that of the key's owner.
    account: Option<Budget>,
    total: Budget,
    pub renews_at: Time,
}

impl Quota {
    /// Why nothing more may start, if that is so.
    pub fn refusal(&self) -> Option<Problem> {
        let spent = if let Some(cap) = self.own.exhausted() {
            format!("Today's {cap}")
        } else if let Some(cap) = self.account.and_then(|it| it.exhausted()) {
            format!("Today's {cap} of the key's owner")
        } else {
            self.total.exhausted()?;
            "The whole deployment's tokens for today".to_owned()
        };
        let message = format!("{spent} are spent. The budget renews at midnight UTC.");
        Some(Problem::new(Code::QuotaExceeded, message))
    }

    pub fn for_batches(self) -> Quota {
        let lower = |cap: u64| cap - cap / KEPT_FOR_CHATS;
        self.map(|budget| Budget {
            caps: Caps {
                tokens: lower(budget.caps.tokens),
                calls: lower(budget.caps.calls),
            },
            ..budget
        })
    }

    /// Once these are counted too.
    pub fn after(self, usage: Usage, calls: u64) -> Quota {
        self.map(|budget| Budget {
            tokens: budget.tokens.saturating_add(usage.total()),
            calls: budget.calls + calls,
            ..budget
        })
    }

    fn map(self, change: impl Fn(Budget) -> Budget) -> Quota {
        Quota {
            own: change(self.own),
            account: self.account.map(&change),
            total: change(self.total),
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

impl Services {
    pub async fn quota(&self, owner: &Owner) -> Result<Quota> {
        let (now, account, everyone) = (clock::now(), owner.account(), Owner::operator());
        let of_account = async {
            match account == *owner {
                true => Ok(None),
                false => self
                    .budget(&account, self.daily_caps.of(&account), now)
                    .await
                    .map(Some),
            }
        };
        let total_caps = Caps {
            tokens: self.daily_caps.total_tokens,
            calls: u64::MAX,
        };
        let (own, account, total) = tokio::try_join!(
            self.budget(owner, self.daily_caps.of(owner), now),
            of_account,
            self.budget(&everyone, total_caps, now)
        )?;
        Ok(Quota {
            own,
            account,
            total,
            renews_at: now + now.until_next(DAY),
        })
    }

    async fn budget(&self, owner: &Owner, caps: Caps, day: Time) -> Result<Budget> {
        let spent = self.store.spent_on(owner, day).await?;
        Ok(Budget {
            caps,
            tokens: spent.tokens(),
            calls: spent.calls,
        })
    }
}
